// PNA (Corso et al., 2020) with one tower, with the weights of PyG's PNAConv.

import { hostEdges } from "../graph/block.js";
import { inDegrees } from "../graph/degrees.js";
import type { Linear } from "../ops/linear-sum.js";
import { linearSum } from "../ops/linear-sum.js";
import { summarize } from "../ops/neighbourhood.js";
import { sliceColumns } from "../ops/pointwise.js";
import { allRows, rowWidth } from "../ops/rows.js";
import type { Tensor } from "../tensor/tensor.js";
import { relationIn } from "./hop.js";
import type { ConvSize, LayeredKind } from "./kind.js";

/** A layer has about seven times the weights of GraphSAGE's. */
const WIDEST = 128;

/** A linear map of two inputs side by side, as one map for each. */
function halves({ weight, bias }: Linear & { weight: Tensor }, firstWidth: number): [Linear, Linear] {
  const rest = rowWidth(weight) - firstWidth;
  return [{ weight: sliceColumns(weight, 0, firstWidth), bias }, { weight: sliceColumns(weight, firstWidth, rest) }];
}

/** It is stored with the weights, so that the model scales another graph as it did the one that it was trained on. */
function meanLogDegreeOf({ model, name, shape, relation }: ConvSize): Tensor {
  const key = name ? `nodewise.avg_deg_log.${name}` : "nodewise.avg_deg_log";
  const known = model.variables.get(key);
  if (known) return known;
  const degrees = shape.graph ? inDegrees(hostEdges(relationIn(shape.graph(), relation))) : new Float32Array();
  const mean = degrees.reduce((sum, degree) => sum + Math.log1p(degree), 0) / degrees.length;
  return model.buffer(key, [1], mean || 1);
}

/** h' = lin(post([h ‖ scalers ⊗ aggregators of pre([h ‖ neighbour])])) */
export const pna: LayeredKind = {
  summary: "PNA: the neighbours' mean, minimum, maximum and deviation, each scaled by the degree",
  defaults: (_, { narrow }) => ({ hidden: Math.min(narrow, WIDEST) }),
  oneWidth: true,
  conv(params, size) {
    const { inputs, outputs } = size;
    const meanLogDegree = meanLogDegreeOf(size);
    const pre = params.linear("pre_nns.0.0", 2 * inputs, inputs);
    const post = params.linear("post_nns.0.0", 13 * inputs, outputs);
    const last = params.output(params.linear("lin", outputs, outputs));

    return (hop) => {
      const [ofReceiver, ofSender] = halves(pre, inputs);
      const [ofSelf, ofSummary] = halves(post, inputs);
      const { sources: sent, self } = hop.mapped(ofSender, ofReceiver);
      const { ids, degrees } = hop;
      const summary = summarize({ own: self.rows, sent, edges: hop.mean.edges, ids, degrees, meanLogDegree });
      const joined = linearSum([
        [ofSelf, hop.self],
        [ofSummary, allRows(summary)],
      ]);
      return [[last, allRows(joined)]];
    };
  },
};
