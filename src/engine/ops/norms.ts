// PyTorch's LayerNorm and BatchNorm1d, with its constants. Each can apply the activation that follows it.

import { kernels } from "../tensor/active.js";
import type { Standardization } from "../tensor/general-kernels.js";
import type { Activation } from "../tensor/kernels.js";
import { differentiable, isTraining } from "../tensor/tape.js";
import type { Tensor, Variable } from "../tensor/tensor.js";
import { NO_ACTIVATION, upstreamOf } from "./linear-sum.js";

const EPSILON = 1e-5;
const MOMENTUM = 0.1;

/** Each has a value for each column. */
export interface NormWeights {
  weight: Tensor;
  bias: Tensor;
}

export interface BatchNormWeights extends NormWeights {
  runningMean: Variable;
  runningVariance: Variable;
}

type Moments = Pick<Standardization, "byRow" | "measured" | "mean"> & { variance: Tensor };

function standardized(
  rows: Tensor,
  { weight, bias }: NormWeights,
  activation: Activation,
  moments: () => Moments,
): Tensor {
  return differentiable([rows, weight, bias], () => {
    const { variance, ...rest } = moments();
    const norm = { ...rest, rows, weight, bias, inverse: kernels().unary("rsqrt", variance, EPSILON) };
    const value = kernels().standardize(norm, activation);
    return {
      value,
      saved: norm.measured ? [norm.inverse, norm.mean, variance] : [norm.inverse],
      gradients(gradient) {
        const before = activation.relu
          ? kernels().activationGradient(upstreamOf(gradient, value, activation))
          : gradient;
        return kernels().standardizeGradient(norm, before);
      },
    };
  });
}

/** Gives each row a mean of 0 and a variance of 1, and then applies the weight and the bias. */
export function layerNorm(rows: Tensor, weights: NormWeights, activation = NO_ACTIVATION): Tensor {
  return standardized(rows, weights, activation, () => ({
    ...kernels().moments(rows, true),
    byRow: true,
    measured: true,
  }));
}

/**
 * The same for each column. In training it takes the moments of these rows, and moves the running ones towards them.
 * Otherwise it takes the running ones, so a node's answer does not depend on the others; and so does a lone row.
 */
export function batchNorm(rows: Tensor, weights: BatchNormWeights, activation = NO_ACTIVATION): Tensor {
  const { runningMean, runningVariance } = weights;
  const [count] = rows.shape;
  return standardized(rows, weights, activation, () => {
    if (!isTraining() || count < 2)
      return { mean: runningMean, variance: runningVariance, byRow: false, measured: false };
    const { mean, variance } = kernels().moments(rows, false);
    kernels().addScaled(runningMean, 1 - MOMENTUM, mean, MOMENTUM);
    kernels().addScaled(runningVariance, 1 - MOMENTUM, variance, (MOMENTUM * count) / (count - 1));
    return { mean, variance, byRow: false, measured: true };
  });
}
