import type { Tensor } from "@tensorflow/tfjs-core";
import { kernels } from "../backends/active.js";
import type { SparseRows } from "../backends/kernels.js";
import { differentiable } from "./tape.js";

/** The first `count` rows · weightᵀ. */
export function sparseLinear(rows: SparseRows, count: number, weight: Tensor): Tensor {
  return differentiable([weight], () => ({
    value: kernels().sparseLinear(rows, count, weight),
    gradients: (upstream) => [kernels().sparseWeightGradient(rows, upstream)],
  }));
}
