import * as tf from "@tensorflow/tfjs-core";
import { onHost } from "../../graph/block.js";
import type { Kernels, SparseRows } from "../kernels.js";
import { dropoutFactors } from "../reference/dropout.js";
import type { Ops } from "./ops.js";
import { type Runs, sumRuns, transposed } from "./runs.js";

/** The first `count` rows, as sums over a table with a row for each of their columns. */
function storedRuns(sparse: SparseRows, count: number): Runs {
  const { offsets, indices, values } = sparse;
  if (!sparse.ids) return { offsets: offsets.subarray(0, count + 1), rows: indices, weights: values };
  const ids = onHost(sparse.ids);
  const starts = new Float64Array(count + 1);
  for (let r = 0; r < count; r++) starts[r + 1] = starts[r] + offsets[ids[r] + 1] - offsets[ids[r]];
  const [rows, weights] = [new Int32Array(starts[count]), new Float32Array(starts[count])];
  for (let r = 0; r < count; r++) {
    const [first, end] = [offsets[ids[r]], offsets[ids[r] + 1]];
    rows.set(indices.subarray(first, end), starts[r]);
    weights.set(values.subarray(first, end), starts[r]);
  }
  return { offsets: starts, rows, weights };
}

function runsOf(sparse: SparseRows, count: number): Runs {
  const runs = storedRuns(sparse, count);
  if (!sparse.dropout) return runs;
  const [weights, factorOf] = [new Float32Array(runs.weights ?? []), dropoutFactors(sparse.dropout)];
  for (let r = 0; r < count; r++)
    for (let e = runs.offsets[r]; e < runs.offsets[r + 1]; e++) weights[e] *= factorOf(r, runs.rows[e]);
  return { ...runs, weights };
}

export const sparseKernels = (ops: Ops): Pick<Kernels, "sparseLinear" | "sparseWeightGradient"> => ({
  sparseLinear: (rows, count, weight) => tf.tidy(() => sumRuns(ops, ops.transpose(weight), runsOf(rows, count))),
  sparseWeightGradient: (rows, gradient) =>
    tf.tidy(() => ops.transpose(sumRuns(ops, gradient, transposed(runsOf(rows, gradient.shape[0]), rows.width)))),
});
