import { hashBytes, type StringTable } from "./string-table.js";

/**
 * Strings that wait to be looked up. In a large table a lookup is three cache misses, each waiting on the one before.
 * Those of a batch are independent, so the processor overlaps them.
 */
export class StringBatch {
  count = 0;
  private bytes = Buffer.alloc(1 << 14);
  private readonly offsets: Int32Array;
  private readonly hashes: Int32Array;

  constructor(
    private readonly table: StringTable,
    capacity: number,
  ) {
    this.offsets = new Int32Array(capacity + 1);
    this.hashes = new Int32Array(capacity);
  }

  add(source: Uint8Array, start: number, end: number): void {
    let at = this.offsets[this.count];
    const needed = at + end - start;
    if (needed > this.bytes.length) this.bytes = Buffer.concat([this.bytes], 2 * needed);
    const { bytes } = this;
    for (let i = start; i < end; i++) bytes[at++] = source[i];
    this.hashes[this.count] = hashBytes(source, start, end);
    this.offsets[++this.count] = needed;
  }

  /** Makes the lookups that follow quick. */
  prefetch(): void {
    this.table.prefetch(this.hashes, this.count);
  }

  find(i: number): number {
    return this.table.find(this.bytes, this.offsets[i], this.offsets[i + 1], this.hashes[i]);
  }

  intern(i: number): number {
    return this.table.intern(this.bytes, this.offsets[i], this.offsets[i + 1], this.hashes[i]);
  }

  text(i: number): string {
    return this.bytes.toString("utf8", this.offsets[i], this.offsets[i + 1]);
  }
}
