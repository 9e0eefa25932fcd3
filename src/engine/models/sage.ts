// GraphSAGE (Hamilton et al., 2017), with the weights named and laid out as in DGL's SAGEConv.
import type { ModelSpec } from "../../spec/job-spec.js";
import { linearSum } from "../ops/linear-sum.js";
import type { Params } from "../ops/params.js";
import type { Model, ModelShape } from "./model.js";
import { type Layer, stack } from "./one-type.js";
import { needsRelations, type RelationalKind, relational } from "./relational.js";

/** h' = W_self·h + b + W_neigh·mean(neighbours) */
function sageLayer(params: Params, inputs: number, outputs: number): Layer {
  const self = params.output(params.linear("fc_self", inputs, outputs));
  const neighbours = params.output(params.linear("fc_neigh", inputs, outputs, { bias: false }));
  return (hop) =>
    linearSum(
      [
        [self, hop.own(hop.h)],
        [neighbours, hop.mean(hop.h)],
      ],
      hop.activation,
    );
}

/** h' = W_type·h + b_type + Σ W_relation·mean(neighbours in that relation) */
const BY_RELATION: RelationalKind = {
  prefix: "layers",
  activation: "relu",
  layer(params, { inputs, outputs, types, relations, nameOf }) {
    const selves = types.map((type) => params.output(params.linear(`fc_self.${type}`, inputs[type], outputs)));
    const linears = relations.map((relation) =>
      params.output(params.linear(`fc_neigh.${nameOf(relation)}`, inputs[relation.src], outputs, { bias: false })),
    );
    return () => ({
      selves,
      messages: linears.map((linear) => ({ mean }) => [linear, mean]),
      weights: linears.flatMap(({ weight }) => weight ?? []),
    });
  },
};

export const sage = (spec: ModelSpec, shape: ModelShape, params: Params): Model =>
  needsRelations(spec, shape)
    ? relational(spec, shape, params, BY_RELATION)
    : stack(spec, shape, params, "layers", sageLayer);
