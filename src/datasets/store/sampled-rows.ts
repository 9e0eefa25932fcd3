/** Multiples of this spread evenly over [0, 1), and fall into step with no period in the rows. */
const GOLDEN_RATIO = (Math.sqrt(5) - 1) / 2;

/** All of `count` rows if they are at most `size`, and otherwise that many from all over. They rise. */
export const sampledRows = (count: number, size: number): number[] =>
  Array.from({ length: Math.min(count, size) }, (_, i) =>
    count <= size ? i : Math.floor(((i * GOLDEN_RATIO) % 1) * count),
  ).sort((a, b) => a - b);
