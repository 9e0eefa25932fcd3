// GraphSAGE (Hamilton et al., 2017), with the weights named and laid out as in DGL's SAGEConv.
import type { ModelSpec } from "../../spec/job-spec.js";
import { linearSum } from "../ops/linear-sum.js";
import type { Model, ModelShape } from "./model.js";
import { type Layer, stack } from "./one-type.js";
import type { Params } from "./params.js";

/** h' = W_self·h + b + W_neigh·mean(neighbours) */
function sageLayer(params: Params, inputs: number, outputs: number): Layer {
  const self = params.linear("fc_self", inputs, outputs);
  const neighbours = params.linear("fc_neigh", inputs, outputs, { bias: false });
  return (hop) =>
    linearSum(
      [
        [self, hop.own(hop.h)],
        [neighbours, hop.mean(hop.h)],
      ],
      hop.activation,
    );
}

export const sage = (spec: ModelSpec, shape: ModelShape, params: Params): Model =>
  stack(spec, shape, params, "layers", sageLayer);
