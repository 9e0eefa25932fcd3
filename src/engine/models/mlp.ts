// A perceptron that reads no edge: what a graph model has to beat.
import type { ModelSpec } from "../../spec/job-spec.js";
import { linearSum } from "../ops/linear-sum.js";
import type { Params } from "../ops/params.js";
import type { Model, ModelShape } from "./model.js";
import { type Layer, stack } from "./one-type.js";
import { needsRelations, type RelationalKind, relational } from "./relational.js";

function mlpLayer(params: Params, inputs: number, outputs: number): Layer {
  const linear = params.output(params.linear("", inputs, outputs));
  return (hop) => linearSum([[linear, hop.own(hop.h)]], hop.activation);
}

const BY_TYPE: RelationalKind = {
  prefix: "lins",
  activation: "relu",
  layer(params, { inputs, outputs, types }) {
    const selves = types.map((type) => params.output(params.linear(type, inputs[type], outputs)));
    return () => ({ selves, messages: [] });
  },
};

export const mlp = (spec: ModelSpec, shape: ModelShape, params: Params): Model => ({
  ...(needsRelations(spec, shape)
    ? relational(spec, shape, params, BY_TYPE)
    : stack(spec, shape, params, "lins", mlpLayer)),
  reach: "none",
});
