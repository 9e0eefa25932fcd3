import { tensor } from "@tensorflow/tfjs-core";
import { onHost } from "../../graph/block.js";
import type { Kernels, SparseRows } from "../kernels.js";
import { dropoutFactors } from "./dropout.js";
import { valuesOf, widthOf } from "./values.js";

function forEachEntry(
  rows: SparseRows,
  count: number,
  visit: (r: number, column: number, value: number) => void,
): void {
  const { offsets, indices, values } = rows;
  const ids = rows.ids && onHost(rows.ids);
  const factorOf = dropoutFactors(rows.dropout);
  for (let r = 0; r < count; r++) {
    const id = ids ? ids[r] : r;
    for (let e = offsets[id]; e < offsets[id + 1]; e++) visit(r, indices[e], values[e] * factorOf(r, indices[e]));
  }
}

export const sparseLinear: Kernels["sparseLinear"] = (rows, count, weight) => {
  const [weights, outputs] = [valuesOf(weight), weight.shape[0]];
  const sums = new Float32Array(count * outputs);
  forEachEntry(rows, count, (r, column, value) => {
    for (let o = 0; o < outputs; o++) sums[r * outputs + o] += value * weights[o * rows.width + column];
  });
  return tensor(sums, [count, outputs]);
};

export const sparseWeightGradient: Kernels["sparseWeightGradient"] = (rows, gradient) => {
  const [upstream, outputs] = [valuesOf(gradient), widthOf(gradient)];
  const sums = new Float32Array(outputs * rows.width);
  forEachEntry(rows, gradient.shape[0], (r, column, value) => {
    for (let o = 0; o < outputs; o++) sums[o * rows.width + column] += value * upstream[r * outputs + o];
  });
  return tensor(sums, [outputs, rows.width]);
};
