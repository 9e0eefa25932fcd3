// What the portable kernels are called with, in the form that each addon takes.
import type { Tensor } from "@tensorflow/tfjs-core";
import type { Edges, Floats, Indices } from "../graph/block.js";
import type { Matrix } from "../native/binding.js";
import type { Aggregation, Dropout } from "../native/operands.js";

/** How an addon holds its kernels' operands. What `array` and `reversed` return is valid for the next call. */
export interface Operands {
  create(shape: number[]): Tensor;
  matrix(tensor: Tensor): Matrix;
  /** A table that kernels can read: itself, or a copy for the surrounding `tidy` to free. */
  reachable(table: Tensor): Tensor;
  array(array: Indices | Floats | Float64Array): object;
  reversed(edges: Aggregation): object;
  /** Edges that `fill` writes, once for each `traits`, and that last as long as `key`. */
  derivedEdges(
    key: object,
    traits: unknown[],
    destinations: number,
    count: number,
    fill: (edges: Edges) => void,
  ): Edges;
}

export const sameTraits = (a: unknown[], b: unknown[]): boolean =>
  a.length === b.length && a.every((trait, i) => trait === b[i]);

export const edgesOperand = (
  { array }: Operands,
  { offsets, sources, weights, sourceCount, mean }: Aggregation,
): object => ({
  sourceCount,
  mean,
  offsets: array(offsets),
  sources: array(sources),
  weights: weights && array(weights),
});

export const dropoutOperand = ({ array }: Operands, dropout?: Dropout): object | undefined =>
  dropout && { ...dropout, ids: dropout.ids && array(dropout.ids) };

export const matrixOperands = (
  { matrix }: Operands,
  tensors: Record<string, Tensor | undefined>,
): Record<string, unknown> =>
  Object.fromEntries(Object.entries(tensors).map(([name, tensor]) => [name, tensor && matrix(tensor)]));
