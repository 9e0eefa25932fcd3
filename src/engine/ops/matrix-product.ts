import { kernels } from "../tensor/active.js";
import type { Shape } from "../tensor/kernels.js";
import { differentiable } from "../tensor/tape.js";
import type { Tensor } from "../tensor/tensor.js";
import { rowWidth } from "./rows.js";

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
