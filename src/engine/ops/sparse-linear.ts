import { kernels } from "../tensor/active.js";
import type { SparseRows } from "../tensor/kernels.js";
import { differentiable } from "../tensor/tape.js";
import { type Tensor, viewAs } from "../tensor/tensor.js";

export interface GatedRows extends SparseRows {
  /** [1, width], all ones: a factor for each column, through which rows that take no gradient can still tell of theirs. */
  gates?: Tensor;
}

/** The first `count` rows · weightᵀ. */
export function sparseLinear(rows: GatedRows, count: number, weight: Tensor): Tensor {
  const { gates } = rows;
  return differentiable(gates ? [weight, gates] : [weight], () => ({
    value: kernels().sparseLinear(rows, count, weight),
    gradients(upstream) {
      const ofWeight = kernels().sparseWeightGradient(rows, upstream);
      if (!gates) return [ofWeight];
      const gradient = kernels().binary("multiply", ofWeight, weight);
      const columnSums = kernels().weightGradients({ gradient, scale: 1 }, undefined, []).bias;
      return [ofWeight, viewAs(columnSums, gates.shape)];
    },
  }));
}
