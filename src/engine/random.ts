// Randomness is a hash of (seed, purpose, step, id): no generator state, so threads and restarts cannot change a draw.
// native/shared/hash.h repeats `mix` and `hash` bit for bit.

export const GOLDEN_RATIO = 0x9e3779b9;

/** A bijection on 32-bit words in which every input bit affects every output bit. */
export function mix(word: number): number {
  let x = Math.imul(word ^ (word >>> 16), 0x21f0aaad);
  x = Math.imul(x ^ (x >>> 15), 0x735a2d97);
  return x ^ (x >>> 15);
}

/** The `index`th word of the stream `key`, as a signed 32-bit integer. It serves as a key in turn. */
export function hash(key: number, index: number): number {
  return mix(key ^ mix((index + GOLDEN_RATIO) | 0));
}

/** The key for a purpose under a seed, such as `keyOf(seed, "dropout", step)`. Numbers may be as large as 2^53. */
export function keyOf(seed: number, ...path: (string | number)[]): number {
  let key = 0;
  for (const part of [seed, ...path]) {
    if (typeof part === "number") key = hash(hash(key, part | 0), Math.floor(part / 2 ** 32));
    else for (let i = 0; i < part.length; i++) key = hash(key, part.charCodeAt(i));
  }
  return key;
}

/** Uniform in (0, 1). */
export function uniform(key: number, index: number): number {
  return ((hash(key, index) >>> 0) + 0.5) / 2 ** 32;
}

/** A uniform integer in [0, bound). */
export function below(key: number, index: number, bound: number): number {
  return Math.floor((hash(key, index) >>> 0) * 2 ** -32 * bound);
}

export function normal(key: number, index: number): number {
  const pair = hash(key, index);
  return Math.sqrt(-2 * Math.log(uniform(pair, 0))) * Math.cos(2 * Math.PI * uniform(pair, 1));
}

export function shuffled(items: Int32Array, key: number): Int32Array {
  const result = items.slice();
  for (let i = result.length - 1; i > 0; i--) {
    const j = below(key, i, i + 1);
    const item = result[j];
    result[j] = result[i];
    result[i] = item;
  }
  return result;
}
