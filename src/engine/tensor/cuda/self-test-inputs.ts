import { type Tensor, tensor, type Variable, variable } from "@tensorflow/tfjs-core";
import { below, keyOf, normal, shuffled } from "../../random.js";
import type { Backend } from "../backend.js";
import type { Placement } from "../device.js";
import type { Aggregation, Kernels, Shape, SparseRows } from "../kernels.js";

export interface Case {
  /** What the two backends must agree on. Its tensors and variables are disposed afterwards. */
  run(backend: Backend): (Tensor | ArrayLike<number>)[];
  /** By default they may differ by rounding. */
  exact?: boolean;
  placement?: Placement;
}

/** Odd sizes that fill more than one warp, and more than one run of a column sum. */
export const [SOURCES, ROWS, INPUTS, OUTPUTS] = [301, 131, 37, 19];

/** Inputs are a function of their name alone, so both backends get the same. */
export function floats(name: string, length: number): Float32Array {
  const key = keyOf(0, name);
  return new Float32Array(length).map((_, i) => normal(key, i));
}

export function integers(name: string, length: number, bound: number): Int32Array {
  const key = keyOf(0, name);
  return new Int32Array(length).map((_, i) => below(key, i, bound));
}

const upTo = (length: number): Int32Array => new Int32Array(length).map((_, i) => i);
export const distinct = (name: string, length: number, bound: number): Int32Array =>
  shuffled(upTo(bound), keyOf(0, name)).slice(0, length);
export const matrix = (name: string, ...shape: Shape): Tensor => tensor(floats(name, shape[0] * shape[1]), shape);
export const changeable = (name: string): Variable => variable(matrix(name, ROWS, INPUTS));

/** Compressed rows of 0 to `longest` distinct entries below `bound`. */
export function lists(rows: number, longest: number, bound: number): { offsets: Float64Array; entries: Int32Array } {
  const offsets = new Float64Array(rows + 1);
  const entries: number[] = [];
  for (const [row, start] of integers("starts", rows, bound).entries()) {
    for (let j = 0; j < (7 * row) % (longest + 1); j++) entries.push((start + 3 * j) % bound);
    offsets[row + 1] = entries.length;
  }
  return { offsets, entries: Int32Array.from(entries) };
}

export function aggregation(mean: boolean): Aggregation {
  const { offsets, entries: sources } = lists(ROWS, 40, SOURCES);
  const weights = mean ? undefined : floats("edge weights", sources.length);
  return { offsets: Int32Array.from(offsets), sources, weights, sourceCount: SOURCES, mean };
}

export function sparseRows(): SparseRows {
  const { offsets, entries: indices } = lists(SOURCES, 8, INPUTS);
  const [values, ids] = [floats("values", indices.length), distinct("ids", ROWS, SOURCES)];
  return { width: INPUTS, offsets, indices, values, ids, dropout: { rate: 0.3, key: 2, ids } };
}

export const featureTable = (kernels: Kernels): Tensor =>
  kernels.table(floats("features", SOURCES * INPUTS), [SOURCES, INPUTS]);
