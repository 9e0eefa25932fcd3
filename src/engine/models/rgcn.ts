// R-GCN (Schlichtkrull et al., 2018), with the weights of DGL's RelGraphConv, which are [inputs, outputs].

import type { ModelSpec } from "../../spec/job-spec.js";
import { linearSum } from "../ops/linear-sum.js";
import { matrixProduct } from "../ops/matrix-product.js";
import type { Params } from "../ops/params.js";
import { reshape, sliceColumns } from "../ops/pointwise.js";
import type { Tensor } from "../tensor/tensor.js";
import type { Model, ModelShape } from "./model.js";
import { type RelationalKind, relational } from "./relational.js";

/** h' = h·W_loop + b + Σ mean(neighbours in r)·W_r. With bases, W_r = Σ coeff[r, b]·W_b. */
function rgcnLayer({ bases }: ModelSpec, { relations: all }: ModelShape): RelationalKind["layer"] {
  return (params, { inputs: widths, outputs, types, relations }) => {
    const [inputs] = Object.values(widths);
    const bound = 1 / Math.sqrt(inputs);
    const stacked = params.uniform("linear_r.W", [bases ?? all.length, inputs, outputs], bound);
    const coefficients = bases ? params.glorot("linear_r.coeff", [all.length, bases]) : undefined;
    const [loop, bias] = [
      params.uniform("loop_weight", [inputs, outputs], bound),
      params.filled("h_bias", [outputs], 0),
    ];
    params.output({ weight: stacked });
    params.output({ weight: loop, bias });
    const identity = params.constant([outputs, outputs], (row, column) => Number(row === column));
    const transposed = (weight: Tensor): Tensor => linearSum([[{ weight }, { rows: identity, count: outputs }]]);
    return () => {
      const each = coefficients
        ? matrixProduct(coefficients, reshape(stacked, [stacked.shape[0], inputs * outputs]))
        : stacked;
      const sideBySide = transposed(reshape(each, [all.length * inputs, outputs]));
      const self = { weight: transposed(loop), bias };
      return {
        selves: types.map(() => self),
        messages: relations.map((relation) => ({ mean }) => [
          { weight: sliceColumns(sideBySide, all.indexOf(relation) * inputs, inputs) },
          mean,
        ]),
      };
    };
  };
}

export const rgcn = (spec: ModelSpec, shape: ModelShape, params: Params): Model =>
  relational(spec, shape, params, {
    prefix: "layers",
    activation: "relu",
    oneWidth: true,
    layer: rgcnLayer(spec, shape),
  });
