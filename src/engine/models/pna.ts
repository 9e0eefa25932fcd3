// PNA (Corso et al., 2020) with one tower, with the weights of PyG's PNAConv.

import type { ModelSpec } from "../../spec/job-spec.js";
import { inDegrees } from "../graph/degrees.js";
import { type Linear, linearSum } from "../ops/linear-sum.js";
import { summarize } from "../ops/neighbourhood.js";
import type { Params } from "../ops/params.js";
import { sliceColumns } from "../ops/pointwise.js";
import { rowWidth } from "../ops/rows.js";
import type { Tensor } from "../tensor/tensor.js";
import type { Model, ModelShape } from "./model.js";
import { type Layer, stack } from "./one-type.js";

/** A linear map of two inputs side by side, as one map for each. */
function halves({ weight, bias }: Linear & { weight: Tensor }, firstWidth: number): [Linear, Linear] {
  const rest = rowWidth(weight) - firstWidth;
  return [{ weight: sliceColumns(weight, 0, firstWidth), bias }, { weight: sliceColumns(weight, firstWidth, rest) }];
}

/** h' = lin(post([h ‖ scalers ⊗ aggregators of pre([h ‖ neighbour])])) */
function pnaLayer(params: Params, inputs: number, outputs: number, meanLogDegree: Tensor): Layer {
  const pre = params.linear("pre_nns.0.0", 2 * inputs, inputs);
  const post = params.linear("post_nns.0.0", 13 * inputs, outputs);
  const last = params.output(params.linear("lin", outputs, outputs));
  return (hop) => {
    const [[receiver, sender], [self, neighbours]] = [halves(pre, inputs), halves(post, inputs)];
    const [own, sent] = [linearSum([[receiver, hop.own(hop.h)]]), linearSum([[sender, hop.all(hop.h)]])];
    const summary = summarize({
      own,
      sent,
      edges: hop.mean(sent).edges,
      ids: hop.ids,
      degrees: hop.degrees,
      meanLogDegree,
    });
    const joined = linearSum([
      [self, hop.own(hop.h)],
      [neighbours, hop.own(summary)],
    ]);
    return linearSum([[last, hop.own(joined)]], hop.activation);
  };
}

export function pna(spec: ModelSpec, shape: ModelShape, params: Params): Model {
  const degrees = shape.graph ? inDegrees(shape.graph.relations[0]) : new Float32Array();
  const mean = degrees.reduce((sum, degree) => sum + Math.log1p(degree), 0) / degrees.length;
  // It is stored with the weights, so that the model scales another graph as it did the one that it was trained on.
  const meanLogDegree = params.filled("nodewise.avg_deg_log", [1], mean || 1);
  return stack(spec, shape, params, "convs", (own, inputs, outputs) => pnaLayer(own, inputs, outputs, meanLogDegree));
}
