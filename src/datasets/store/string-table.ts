// Distinct byte strings, numbered in order of arrival. A Map of JS strings is slow and ends at 2^24 entries.
//
//   "ab", "c"  ->  bytes a b c   offsets 0 2 3   slots: (hash, number + 1) pairs, probed linearly; 0 is empty

import { LIMITS } from "../../spec/limits.js";
import { counted, overLimit } from "../refusals.js";
import type { Draft } from "./draft.js";
import type { StoredNodes } from "./manifest.js";
import { arePlainIds } from "./plain-ids.js";

const MAX_BYTES = 2 ** 32 - 1;

export interface StringArrays {
  bytes: Uint8Array;
  offsets: Float64Array;
  slots: Int32Array;
}

/** FNV-1a with a final mix. Slots are stored, so changing this changes the folder format. */
export function hashBytes(bytes: Uint8Array, start: number, end: number): number {
  let hash = 0x811c9dc5 | 0;
  for (let i = start; i < end; i++) hash = Math.imul(hash ^ bytes[i], 0x01000193);
  hash = Math.imul(hash ^ (hash >>> 16), 0x85ebca6b);
  return hash ^ (hash >>> 13);
}

export class StringTable {
  count: number;
  private bytes: Buffer;
  private offsets: Float64Array;
  private slots: Int32Array;
  private ahead = new Uint32Array(0);

  /** Empty, or over the arrays of a stored table, which can then only be read. */
  constructor(stored?: StringArrays) {
    const bytes = stored?.bytes ?? new Uint8Array(256);
    this.bytes = Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length);
    this.offsets = stored?.offsets ?? new Float64Array(16);
    this.slots = stored?.slots ?? new Int32Array(32);
    this.count = stored ? stored.offsets.length - 1 : 0;
  }

  /** The number of the string `source[start, end)`, or -1. */
  find(source: Uint8Array, start: number, end: number, hash = hashBytes(source, start, end)): number {
    return this.slots[this.probe(hash, source, start, end) + 1] - 1;
  }

  /** Whether string `index` is `source[start, end)`. */
  holdsAt(index: number, source: Uint8Array, start: number, end: number): boolean {
    const { bytes, offsets } = this;
    let at = offsets[index];
    if (index >= this.count || offsets[index + 1] - at !== end - start) return false;
    for (let i = start; i < end; i++) if (source[i] !== bytes[at++]) return false;
    return true;
  }

  findText(text: string): number {
    const bytes = Buffer.from(text);
    const found = this.find(bytes, 0, bytes.length);
    // A lone surrogate is encoded as U+FFFD, and must not find a string that holds that character.
    return found >= 0 && this.text(found) === text ? found : -1;
  }

  /** The number of the string, which is added if it is new. */
  intern(source: Uint8Array, start: number, end: number, hash = hashBytes(source, start, end)): number {
    const slot = this.probe(hash, source, start, end);
    if (this.slots[slot + 1] !== 0) return this.slots[slot + 1] - 1;
    this.append(source, start, end);
    this.slots[slot] = hash;
    this.slots[slot + 1] = this.count;
    if (this.count * 4 > this.slots.length) this.doubleSlots();
    return this.count - 1;
  }

  /** Reads what lookups of these hashes will, one level at a time, so that the cache misses overlap. */
  prefetch(hashes: Int32Array, count: number): void {
    const { bytes, offsets, slots } = this;
    const mask = slots.length - 1;
    if (this.ahead.length < 2 * count) this.ahead = new Uint32Array(2 * count);
    const { ahead } = this;
    for (let i = 0; i < count; i++) ahead[i] = slots[((hashes[i] << 1) & mask) + 1];
    for (let i = 0; i < count; i++) {
      let slot = (hashes[i] << 1) & mask;
      while (slots[slot] !== hashes[i] && slots[slot + 1] !== 0) slot = (slot + 2) & mask;
      ahead[i] = Math.max(slots[slot + 1] - 1, 0);
    }
    for (let i = 0; i < count; i++) {
      ahead[count + i] = Math.max(offsets[ahead[i] + 1] - 1, 0);
      ahead[i] = offsets[ahead[i]];
    }
    // Each read is stored, or the compiler would drop it.
    for (let i = 0; i < 2 * count; i++) ahead[i] = bytes[ahead[i]];
  }

  text(index: number): string {
    return this.bytes.toString("utf8", this.offsets[index], this.offsets[index + 1]);
  }

  arrays(): StringArrays {
    const { bytes, offsets, slots, count } = this;
    return { bytes: bytes.subarray(0, offsets[count]), offsets: offsets.subarray(0, count + 1), slots };
  }

  /** The slot that holds the string, or the empty one where it belongs. */
  private probe(hash: number, source: Uint8Array, start: number, end: number): number {
    const { bytes, offsets, slots } = this;
    const mask = slots.length - 1;
    for (let slot = (hash << 1) & mask; ; slot = (slot + 2) & mask) {
      const entry = slots[slot + 1];
      if (entry === 0) return slot;
      if (slots[slot] !== hash) continue;
      let at = offsets[entry - 1] >>> 0;
      if (offsets[entry] - at !== end - start) continue;
      let i = start;
      while (i < end && source[i] === bytes[at++]) i++;
      if (i === end) return slot;
    }
  }

  private append(source: Uint8Array, start: number, end: number): void {
    let at = this.offsets[this.count];
    const needed = at + end - start;
    if (this.count === LIMITS.nodes || needed > MAX_BYTES) {
      const most = `${counted(LIMITS.nodes, "distinct value")}, of 4 GiB in all`;
      throw overLimit({ detail: `Node ids, or one text column, may have at most ${most}. Upload a part of the data.` });
    }
    if (needed > this.bytes.length) {
      const bytes = Buffer.alloc(Math.min(2 * needed, MAX_BYTES));
      bytes.set(this.bytes);
      this.bytes = bytes;
    }
    if (this.count + 1 === this.offsets.length) {
      const offsets = new Float64Array(2 * this.offsets.length);
      offsets.set(this.offsets);
      this.offsets = offsets;
    }
    for (let i = start; i < end; i++) this.bytes[at++] = source[i];
    this.offsets[++this.count] = needed;
  }

  private doubleSlots(): void {
    const old = this.slots;
    const slots = new Int32Array(2 * old.length);
    const mask = slots.length - 1;
    for (let from = 0; from < old.length; from += 2) {
      if (old[from + 1] === 0) continue;
      let slot = (old[from] << 1) & mask;
      while (slots[slot + 1] !== 0) slot = (slot + 2) & mask;
      slots[slot] = old[from];
      slots[slot + 1] = old[from + 1];
    }
    this.slots = slots;
  }
}

export function storeIds(draft: Draft, ids: StringTable): StoredNodes["ids"] {
  const { bytes, offsets, slots } = ids.arrays();
  return {
    bytes: draft.write<Uint8Array>("id-bytes", Uint8Array, bytes),
    offsets: draft.write<Float64Array>("id-offsets", Float64Array, offsets),
    slots: draft.write<Int32Array>("id-slots", Int32Array, slots),
    plain: arePlainIds(bytes, offsets),
  };
}
