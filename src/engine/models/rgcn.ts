// R-GCN (Schlichtkrull et al., 2018), with the weights of DGL's RelGraphConv, which are [inputs, outputs].

import { Count } from "../../spec/schema.js";
import type { Linear } from "../ops/linear-sum.js";
import { linearSum } from "../ops/linear-sum.js";
import { matrixProduct } from "../ops/matrix-product.js";
import type { Params } from "../ops/params.js";
import { reshape, sliceColumns } from "../ops/pointwise.js";
import { allRows } from "../ops/rows.js";
import type { Tensor } from "../tensor/tensor.js";
import type { Pass } from "./hop.js";
import type { LayeredKind, RootSize } from "./kind.js";
import { skip } from "./kind.js";

type Options = { bases?: number; skip?: boolean };

/** A layer's weights, transposed: the relations' side by side, [outputs, relations · inputs], and the loop's. */
type Transposed = (pass: Pass) => { relations: Tensor; loop: Linear };

const layers = new WeakMap<Params, Transposed>();

/** All the types and relations of a layer share these. They are transposed once in a pass. */
function weightsOf({ layer, inputs, outputs, shape }: RootSize, bases?: number): Transposed {
  const known = layers.get(layer);
  if (known) return known;
  const count = shape.relations.length;
  const bound = 1 / Math.sqrt(inputs);
  const stacked = layer.uniform("linear_r.W", [bases ?? count, inputs, outputs], bound);
  const coefficients = bases ? layer.glorot("linear_r.coeff", [count, bases]) : undefined;
  const loop = layer.uniform("loop_weight", [inputs, outputs], bound);
  const bias = layer.filled("h_bias", [outputs], 0);
  layer.output({ weight: stacked });
  layer.output({ weight: loop, bias });
  const identity = allRows(layer.constant([outputs, outputs], (row, column) => Number(row === column)));
  const transpose = (weight: Tensor): Tensor => linearSum([[{ weight }, identity]]);

  const passes = new WeakMap<Pass, ReturnType<Transposed>>();
  const transposed: Transposed = (pass) => {
    const done = passes.get(pass);
    if (done) return done;
    const each = coefficients
      ? matrixProduct(coefficients, reshape(stacked, [bases ?? count, inputs * outputs]))
      : stacked;
    const relations = transpose(reshape(each, [count * inputs, outputs]));
    const result = { relations, loop: { weight: transpose(loop), bias } };
    passes.set(pass, result);
    return result;
  };
  layers.set(layer, transposed);
  return transposed;
}

/** h' = h·W_loop + b + Σ mean(neighbours in r)·W_r. With bases, W_r = Σ coeff[r, b]·W_b. */
export const rgcn: LayeredKind<Options> = {
  summary: "R-GCN: a matrix for each relation, which may be mixed from a few shared ones",
  options: {
    bases: Count(1, 1024, "Mix each relation's matrix from this many shared ones; by default each has its own"),
    skip,
  },
  names: { layers: "layers" },
  oneWidth: true,
  root(_, size, { bases }) {
    const weights = weightsOf(size, bases);
    return ({ pass, self }) => [[weights(pass).loop, self]];
  },
  conv(_, size, { bases }) {
    const weights = weightsOf(size, bases);
    const from = size.shape.relations.indexOf(size.relation) * size.inputs;
    return ({ pass, mean }) => [[{ weight: sliceColumns(weights(pass).relations, from, size.inputs) }, mean]];
  },
};
