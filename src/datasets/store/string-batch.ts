import { hashKey, KEY_WORDS, SHORT_BYTES, type ShortStrings } from "./short-strings.js";
import { hashBytes, type StringTable } from "./string-table.js";

/** For each length, the masks that keep that many bytes of three words. */
const MASKS = Int32Array.from({ length: 3 * (SHORT_BYTES + 1) }, (_, i) => {
  const kept = Math.min(Math.max(Math.floor(i / 3) - 4 * (i % 3), 0), 4);
  return 2 ** (8 * kept) - 1;
});
const LONG = -1;

/**
 * Strings that wait to be looked up. In a large table a lookup is mostly cache misses. Those of a batch are
 * independent, so the processor overlaps them. `short` remembers the short strings that `table` has answered for.
 */
export class StringBatch {
  count = 0;
  /** [capacity, 4]: a short string's key, or a long one's start and end in `bytes`, hash and LONG. */
  private readonly keys: Int32Array;
  private readonly keyBytes: Buffer;
  private readonly hashes: Int32Array;
  private bytes = Buffer.alloc(1 << 14);
  private used = 0;
  private source?: Uint8Array;
  private words: DataView = new DataView(new ArrayBuffer(0));

  constructor(
    private readonly table: StringTable,
    private readonly short: ShortStrings,
    capacity: number,
  ) {
    this.keys = new Int32Array(KEY_WORDS * capacity);
    this.keyBytes = Buffer.from(this.keys.buffer);
    this.hashes = new Int32Array(capacity);
  }

  add(source: Uint8Array, start: number, end: number): void {
    const at = KEY_WORDS * this.count++;
    const length = end - start;
    if (length > SHORT_BYTES || start + SHORT_BYTES > source.length) {
      this.addLong(source, start, end, at);
      return;
    }
    if (source !== this.source) {
      this.source = source;
      this.words = new DataView(source.buffer, source.byteOffset, source.length);
    }
    const { keys, words } = this;
    keys[at] = words.getInt32(start, true) & MASKS[3 * length];
    keys[at + 1] = words.getInt32(start + 4, true) & MASKS[3 * length + 1];
    keys[at + 2] = words.getInt32(start + 8, true) & MASKS[3 * length + 2];
    keys[at + 3] = length;
  }

  clear(): void {
    this.count = this.used = 0;
  }

  /** Must come between the last `add` and the lookups. */
  prefetch(): void {
    const { keys, hashes, count } = this;
    let longs = 0;
    for (let at = 0; at < KEY_WORDS * count; at += KEY_WORDS) if (keys[at + 3] === LONG) hashes[longs++] = keys[at + 2];
    this.table.prefetch(hashes, longs);
    if (longs === count) return;
    for (let i = 0; i < count; i++) hashes[i] = hashKey(keys, KEY_WORDS * i);
    this.short.prefetch(hashes, count);
  }

  /** The number of string i, or -1 if the table lacks it and is not to add it. */
  numberOf(i: number, adds: boolean): number {
    const at = KEY_WORDS * i;
    const known = this.keys[at + 3] === LONG ? -1 : this.short.find(this.keys, at, this.hashes[i]);
    return known >= 0 ? known : this.ask(at, adds);
  }

  text(i: number): string {
    const [first, second, , length] = this.keys.subarray(KEY_WORDS * i);
    const start = 4 * KEY_WORDS * i;
    return length === LONG
      ? this.bytes.toString("utf8", first, second)
      : this.keyBytes.toString("utf8", start, start + length);
  }

  private ask(at: number, adds: boolean): number {
    const { keys, table } = this;
    const isLong = keys[at + 3] === LONG;
    const bytes = isLong ? this.bytes : this.keyBytes;
    const start = isLong ? keys[at] : 4 * at;
    const end = isLong ? keys[at + 1] : start + keys[at + 3];
    const hash = isLong ? keys[at + 2] : hashBytes(bytes, start, end);
    const number = adds ? table.intern(bytes, start, end, hash) : table.find(bytes, start, end, hash);
    if (!isLong && number >= 0) this.short.add(keys, at, number);
    return number;
  }

  private addLong(source: Uint8Array, start: number, end: number, at: number): void {
    const needed = this.used + end - start;
    if (needed > this.bytes.length) this.bytes = Buffer.concat([this.bytes], 2 * needed);
    const { bytes, keys } = this;
    for (let from = start, to = this.used; from < end; ) bytes[to++] = source[from++];
    keys[at] = this.used;
    keys[at + 1] = this.used = needed;
    keys[at + 2] = hashBytes(source, start, end);
    keys[at + 3] = LONG;
  }
}
