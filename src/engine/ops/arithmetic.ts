// Sums, products and functions, value by value.

import { kernels } from "../tensor/active.js";
import type { UnaryName } from "../tensor/general-kernels.js";
import { differentiable, wantsGradient } from "../tensor/tape.js";
import { type Tensor, viewAs } from "../tensor/tensor.js";
import { linearSum } from "./linear-sum.js";
import { pointwise } from "./pointwise.js";
import { allRows } from "./rows.js";

/** A vector is one row. */
const asMatrix = (values: Tensor): Tensor => (values.rank === 2 ? values : viewAs(values, [1, values.size]));
const shapeOf = ({ rank, shape, size }: Tensor): number[] => (rank === 2 ? shape : [1, size]);

const columnSums = (gradient: Tensor): Tensor => kernels().weightGradients({ gradient, scale: 1 }, undefined, []).bias;

/** Undoes the broadcast of `operand`: sums the gradient, times any `factors`, over all that each of its values reached. */
function reduced(operand: Tensor, gradient: Tensor, factors?: Tensor): Tensor {
  const [rows, groups] = shapeOf(operand);
  let sums = gradient;
  if (groups < shapeOf(gradient)[1]) sums = kernels().groupSums(gradient, groups, factors);
  else if (factors) sums = kernels().binary("multiply", gradient, factors);
  return viewAs(rows === sums.shape[0] ? sums : columnSums(sums), operand.shape);
}

function broadcast(name: "add" | "multiply", left: Tensor, right: Tensor): Tensor {
  const [count, width] = shapeOf(left);
  const [rows, groups] = shapeOf(right);
  if ((rows !== 1 && rows !== count) || width % groups !== 0) {
    const rule = "The second needs one row or as many as the first, and a number of columns that divides the first's.";
    throw new Error(`Cannot ${name} [${left.shape}] and [${right.shape}]. ${rule}`);
  }
  const applied = (values: Tensor): Tensor => {
    const result = kernels().binary(name, asMatrix(values), asMatrix(right));
    return left.rank === 2 ? result : viewAs(result, left.shape);
  };
  return differentiable([left, right], () => ({
    value: applied(left),
    gradients: (gradient) => [
      wantsGradient(left) ? (name === "add" ? gradient.clone() : applied(gradient)) : undefined,
      wantsGradient(right)
        ? reduced(right, asMatrix(gradient), name === "add" ? undefined : asMatrix(left))
        : undefined,
    ],
  }));
}

/**
 * `right` is broadcast to `left`. It has one row for all, or a row for each; and a column for each equal group of
 * columns, so [rows, heads] suits [rows, heads · channels]. A tensor that is no matrix counts as one row.
 */
export const add = (left: Tensor, right: Tensor): Tensor => broadcast("add", left, right);

/** `right` is broadcast as in `add`. */
export const multiply = (left: Tensor, right: Tensor): Tensor => broadcast("multiply", left, right);

function unary(name: UnaryName, values: Tensor, parameter = 0): Tensor {
  return differentiable([values], () => ({
    value: kernels().unary(name, values, parameter),
    gradients: (gradient) => [kernels().unary(name, values, parameter, gradient)],
  }));
}

export const relu = (rows: Tensor): Tensor => linearSum([[{}, allRows(rows)]], { relu: true });
export const elu = (rows: Tensor): Tensor => pointwise(rows, rows.shape[0], { elu: true });
export const leakyRelu = (values: Tensor, slope = 0.2): Tensor => unary("leakyRelu", values, slope);
export const sigmoid = (values: Tensor): Tensor => unary("sigmoid", values);
export const tanh = (values: Tensor): Tensor => unary("tanh", values);
export const exp = (values: Tensor): Tensor => unary("exp", values);
export const log1p = (values: Tensor): Tensor => unary("log1p", values);
/** x·Φ(x), and not its approximation by tanh. */
export const gelu = (values: Tensor): Tensor => unary("gelu", values);

/** [1, 1] */
export function sumAll(values: Tensor): Tensor {
  const [count, width] = shapeOf(values);
  return differentiable([values], () => ({
    value: kernels().groupSums(viewAs(columnSums(asMatrix(values)), [1, width]), 1),
    gradients(gradient) {
      const zeros = kernels().joinColumns([{ from: 0, width }], count);
      return [viewAs(kernels().binary("add", zeros, gradient), values.shape)];
    },
  }));
}

/** [1, 1]. The mean of no values is 0. */
export const meanAll = (values: Tensor): Tensor => pointwise(sumAll(values), 1, { scale: 1 / (values.size || 1) });
