// LightGCN (He et al., 2020): embeddings spread over the graph, by layers that have no weights.

import type { Term } from "../ops/linear-sum.js";
import type { Params } from "../ops/params.js";
import { pointwise } from "../ops/pointwise.js";
import { allRows, joinPieces, piecesOf } from "../ops/rows.js";
import type { LayeredKind, RootSize } from "./kind.js";
import { normedSum } from "./norm.js";
import type { Root } from "./stages.js";
import { linearRoot } from "./stages.js";

/** A learned embedding of the layers' width passes as it is, and all other inputs are mapped to that width. */
function firstState(params: Params, size: RootSize): Root {
  const { inputs, outputs, type, shape } = size;
  if (shape.learnedWidths?.[type] !== outputs) return linearRoot(params.scope("", { inner: true }), size);
  const columns = inputs - outputs;
  if (columns === 0) return ({ self }) => [[{}, self]];
  const { weight } = params.linear("", columns, outputs, { bias: false });
  return ({ self: { rows, count } }): Term[] => {
    const pieces = piecesOf(rows);
    // At the rate that embeddings need, a step in all of a map's weights would drown them.
    const damped = pointwise(weight, outputs, { scale: 1 / Math.sqrt(columns) });
    return [
      [{ weight: damped }, { rows: joinPieces(pieces.slice(0, -1)), count }],
      [{}, { rows: pieces[pieces.length - 1], count }],
    ];
  };
}

/** The mean of e, Â·e, …, Âᴸ·e by Horner's rule: h₀ = e / (L + 1), and then h' = Â·h + h₀, where Â = D^−½ A D^−½. */
export const lightgcn: LayeredKind = {
  summary: "LightGCN: the mean of an embedding and its spread over each number of hops",
  reach: "degrees",
  activation: "none",
  passesEmbeddings: true,
  input(params, size, { layers, norm }) {
    const terms = firstState(params.scope("input").scope(size.name), size);
    const sum = normedSum(params.scope("norms.0").scope(size.name), norm, size.outputs);
    return (node) => [[{}, allRows(pointwise(sum(terms(node)), node.self.count, { scale: 1 / (layers + 1) }))]];
  },
  root(_params, { depth }, { layers, residual }) {
    // A residual adds e itself to the mean.
    const share = residual && depth === layers ? layers + 2 : 1;
    return (node) => [...node.hops.map((hop): Term => [{}, hop.symmetric]), [{}, node.first(share)]];
  },
  output(params, size) {
    if (size.shape.headless && size.inputs === size.outputs) return ({ self }) => [[{}, self]];
    return linearRoot(params.scope("output", { other: true }).scope(size.name), size);
  },
};
