// GIN (Xu et al., 2019), with the weights of PyG's GINConv.
import type { ModelSpec } from "../../spec/job-spec.js";
import { linearSum } from "../ops/linear-sum.js";
import type { Params } from "../ops/params.js";
import { reshape, scaleColumns } from "../ops/pointwise.js";
import type { Model, ModelShape } from "./model.js";
import { type Layer, stack } from "./one-type.js";

/** h' = nn((1 + ε)·h + Σ neighbours). The first linear map is applied before the sum, so sparse input stays sparse. */
function ginLayer(params: Params, inputs: number, outputs: number, hidden: number): Layer {
  const epsilon = params.filled("eps", [1], 0);
  const [{ weight, bias }, second] = [
    params.linear("nn.0", inputs, hidden),
    params.output(params.linear("nn.2", hidden, outputs)),
  ];
  const ones = params.constant([hidden, 1], () => 1);
  return (hop) => {
    const mapped = linearSum([[{ weight }, hop.all(hop.h)]]);
    const factors = linearSum([[{ weight: ones }, { rows: reshape(epsilon, [1, 1]), count: 1 }]]);
    const extra = scaleColumns(linearSum([[{}, hop.own(mapped)]]), factors);
    const inner = linearSum(
      [
        [{ bias }, hop.own(mapped)],
        [{}, hop.own(extra)],
        [{}, hop.sum(mapped)],
      ],
      { relu: true },
    );
    return linearSum([[second, hop.own(inner)]], hop.activation);
  };
}

export const gin = (spec: ModelSpec, shape: ModelShape, params: Params): Model =>
  stack(spec, shape, params, "convs", (own, inputs, outputs) => ginLayer(own, inputs, outputs, spec.hidden));
