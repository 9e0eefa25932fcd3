// The numbers of strings of up to 12 bytes, kept beside the strings themselves. A lookup is one cache miss and four
// comparisons, where a StringTable takes three misses and a loop over the bytes.
//
//   a key: three words of bytes, padded with zeros, and the length     a slot: the same, with (number + 1) << 4 added

export const SHORT_BYTES = 12;
export const KEY_WORDS = 4;
const LENGTH_BITS = 4;
const LENGTH_MASK = (1 << LENGTH_BITS) - 1;

export function hashKey(keys: Int32Array, at: number): number {
  let hash = Math.imul(keys[at], 0x9e3779b1);
  hash = Math.imul(hash ^ (hash >>> 15) ^ keys[at + 1], 0x85ebca6b);
  hash = Math.imul(hash ^ (hash >>> 15) ^ keys[at + 2], 0xc2b2ae35);
  hash = Math.imul(hash ^ (hash >>> 16), 0x9e3779b1);
  return hash ^ (hash >>> 15);
}

/** Numbers must be below 2^28, as the limit on nodes is. */
export class ShortStrings {
  /** What `prefetch` read, kept so that the compiler cannot drop the reads. */
  touched = 0;
  private slots = new Int32Array(16 * KEY_WORDS);
  private count = 0;

  prefetch(hashes: Int32Array, count: number): void {
    const { slots } = this;
    const mask = slots.length - 1;
    let touched = 0;
    for (let i = 0; i < count; i++) touched |= slots[((hashes[i] << 2) & mask) + 3];
    this.touched = touched & 1;
  }

  /** The number of the key at `keys[at]`, or -1. */
  find(keys: Int32Array, at: number, hash: number): number {
    const { slots } = this;
    const mask = slots.length - 1;
    for (let slot = (hash << 2) & mask; ; slot = (slot + KEY_WORDS) & mask) {
      const entry = slots[slot + 3];
      const bytesDiffer =
        (slots[slot] ^ keys[at]) | (slots[slot + 1] ^ keys[at + 1]) | (slots[slot + 2] ^ keys[at + 2]);
      if (entry === 0 || (bytesDiffer | ((entry & LENGTH_MASK) ^ keys[at + 3])) === 0) {
        return (entry >>> LENGTH_BITS) - 1;
      }
    }
  }

  /** For a key that `find` does not know. */
  add(keys: Int32Array, at: number, number: number): void {
    this.place(keys, at, ((number + 1) << LENGTH_BITS) | keys[at + 3]);
    if (2 * KEY_WORDS * ++this.count <= this.slots.length) return;
    const old = this.slots;
    this.slots = new Int32Array(2 * old.length);
    for (let from = 0; from < old.length; from += KEY_WORDS) {
      if (old[from + 3] !== 0) this.place(old, from, old[from + 3]);
    }
  }

  private place(keys: Int32Array, at: number, entry: number): void {
    const { slots } = this;
    const mask = slots.length - 1;
    let slot = (hashKey(keys, at) << 2) & mask;
    while (slots[slot + 3] !== 0) slot = (slot + KEY_WORDS) & mask;
    for (let word = 0; word < 3; word++) slots[slot + word] = keys[at + word];
    slots[slot + 3] = entry;
  }
}
