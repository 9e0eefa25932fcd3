// GCN (Kipf and Welling, 2017), with the weights of PyG's GCNConv.
import type { ModelSpec } from "../../spec/job-spec.js";
import { linearSum } from "../ops/linear-sum.js";
import type { Params } from "../ops/params.js";
import type { Model, ModelShape } from "./model.js";
import { type Layer, stack } from "./one-type.js";

/** h' = W·Â·h + b */
function gcnLayer(params: Params, inputs: number, outputs: number): Layer {
  const linear = params.output({
    weight: params.glorot("lin.weight", [outputs, inputs]),
    bias: params.filled("bias", [outputs], 0),
  });
  return (hop) => linearSum([[linear, hop.propagated(hop.h)]], hop.activation);
}

export const gcn = (spec: ModelSpec, shape: ModelShape, params: Params): Model => ({
  ...stack(spec, shape, params, "convs", gcnLayer),
  reach: "degrees",
});
