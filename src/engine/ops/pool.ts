import { rowsUpTo } from "../graph/block.js";
import { kernels } from "../tensor/active.js";
import { differentiable } from "../tensor/tape.js";
import type { Tensor } from "../tensor/tensor.js";
import { linearSum } from "./linear-sum.js";

export type Pooling = "max" | "mean" | "sum";

/** One row for each run of rows that `starts` bounds. */
export function pool(rows: Tensor, starts: Int32Array, pooling: Pooling): Tensor {
  if (pooling === "max") {
    return differentiable([rows], () => ({
      value: kernels().largest(rows, starts),
      gradients: (gradient) => [kernels().largest(rows, starts, gradient)],
    }));
  }
  const sources = rowsUpTo(rows.shape[0]);
  const edges = { offsets: starts, sources, sourceCount: sources.length, mean: pooling === "mean" };
  return linearSum([[{}, { rows, count: starts.length - 1, edges }]]);
}
