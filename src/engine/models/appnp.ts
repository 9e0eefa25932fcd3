// APPNP (Gasteiger et al., 2019): a perceptron's outputs, spread by personalised PageRank.

import Type from "#typebox";
import type { Term } from "../ops/linear-sum.js";
import { allRows } from "../ops/rows.js";
import type { LayeredKind } from "./kind.js";
import { normedSum } from "./norm.js";

export const alpha = Type.Number({ minimum: 0, maximum: 1, description: "The first state's share in each layer" });

/** z = perceptron(x), and then h' = (1 − α)·Â·h + α·z. Only the perceptron has weights, and so a norm or a residual. */
export const appnp: LayeredKind<{ alpha: number }> = {
  summary: "APPNP: a perceptron's outputs, spread by personalised PageRank",
  options: { alpha },
  defaults: (_, { deepLayers, narrow }) => ({ layers: deepLayers, hidden: narrow, alpha: 0.1 }),
  reach: "degrees",
  activation: "none",
  input(params, { inputs, outputs, name }, { hidden, dropout, residual, norm }) {
    const first = params.scope("lins.0").linear(name, inputs, hidden);
    const sum = normedSum(params.scope("norms.0").scope(name), norm, hidden);
    const second = params.output(params.scope("lins.1", { other: true }).linear(name, hidden, outputs));
    const direct = residual && params.output(params.scope("residual").linear(name, inputs, outputs, { bias: false }));
    params.readout.isUneven = true;
    return (node) => {
      const inner = sum([[first, node.self]], { relu: true, dropout: node.dropout(dropout) });
      const predicted: Term = [second, allRows(inner)];
      return direct ? [predicted, [direct, node.self]] : [predicted];
    };
  },
  root: (_params, _size, spec) => (node) => [
    [{}, node.propagated(1 - spec.alpha)],
    [{}, node.first(spec.alpha)],
  ],
};
