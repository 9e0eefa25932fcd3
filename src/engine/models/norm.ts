// `model.norm`: what lies between a layer's sum and its activation.

import type { Term } from "../ops/linear-sum.js";
import { linearSum } from "../ops/linear-sum.js";
import { batchNorm, layerNorm } from "../ops/norms.js";
import type { Params } from "../ops/params.js";
import type { Activation } from "../tensor/kernels.js";
import type { Tensor } from "../tensor/tensor.js";
import type { LayerOptions } from "./kind.js";

/** activation(norm(Σ terms)) */
export type NormedSum = (terms: Term[], activation?: Activation) => Tensor;

/** Makes the norm's weights, by PyTorch's names. */
export function normedSum(params: Params, norm: LayerOptions["norm"], width: number): NormedSum {
  if (!norm || norm === "none") return linearSum;
  const weights = { weight: params.filled("weight", [width], 1), bias: params.filled("bias", [width], 0) };
  if (norm === "layer") return (terms, activation) => layerNorm(linearSum(terms), weights, activation);
  const runningMean = params.buffer("running_mean", [width], 0);
  const runningVariance = params.buffer("running_var", [width], 1);
  return (terms, activation) => batchNorm(linearSum(terms), { ...weights, runningMean, runningVariance }, activation);
}
