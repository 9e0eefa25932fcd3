import { onHost } from "../../graph/block.js";
import { GOLDEN_RATIO, hash, mix } from "../../random.js";
import type { Dropout } from "../kernels.js";

/** Uniform below 2¹⁶. In each run of 32 columns, a hash's upper half serves column c and its lower half c + 16. */
function dropoutDraw(rowKey: number, column: number): number {
  const word = mix((rowKey + Math.imul((column >> 5) * 16 + (column & 15), GOLDEN_RATIO)) | 0);
  return ((column & 16 ? word << 16 : word) >> 16) + 2 ** 15;
}

export const keptFactor = (rate: number, rowKey: number, column: number): number =>
  dropoutDraw(rowKey, column) >= Math.floor(rate * 2 ** 16) ? 1 / (1 - rate) : 0;

/** What dropout multiplies each value by. */
export function dropoutFactors(dropout?: Dropout): (row: number, column: number) => number {
  if (!dropout) return () => 1;
  const ids = dropout.ids && onHost(dropout.ids);
  return (row, column) => keptFactor(dropout.rate, hash(dropout.key, ids ? ids[row] : row), column);
}
