import { kernels } from "../tensor/active.js";
import type { SparseRows } from "../tensor/kernels.js";
import { differentiable } from "../tensor/tape.js";
import type { Tensor } from "../tensor/tensor.js";

/** The first `count` rows · weightᵀ. */
export function sparseLinear(rows: SparseRows, count: number, weight: Tensor): Tensor {
  return differentiable([weight], () => ({
    value: kernels().sparseLinear(rows, count, weight),
    gradients: (upstream) => [kernels().sparseWeightGradient(rows, upstream)],
  }));
}
