import type { Tensor } from "@tensorflow/tfjs-core";
import { kernels } from "../backends/active.js";
import type { Shape } from "../backends/kernels.js";
import { rowWidth } from "./rows.js";
import { differentiable } from "./tape.js";

/** left · right, where `linearSum` would transpose `right`. It is that op's backward pass, run forwards. */
export function matrixProduct(left: Tensor, right: Tensor): Tensor {
  const upstream = { gradient: left, scale: 1 };
  return differentiable([left, right], () => ({
    value: kernels().inputGradients(upstream, [right])[0],
    gradients: (gradient) => [
      kernels().linearSum([{ table: gradient, weight: right }], left.shape as Shape, { relu: false }).output,
      kernels().weightGradients(upstream, gradient, [rowWidth(right)]).weights[0],
    ],
  }));
}
