// GraphSAGE (Hamilton et al., 2017), with the weights named and laid out as in DGL's SAGEConv.
import type { ModelSpec } from "../../spec/job-spec.js";
import { linearSum } from "../ops/linear-sum.js";
import { aggregate, destinations } from "../ops/rows.js";
import type { Model, ModelShape, Stage } from "./model.js";
import type { Params } from "./params.js";

/** h' = W_self·h + b + W_neigh·mean(neighbours) */
function sageLayer(params: Params, inputs: number, outputs: number): Stage["apply"] {
  const self = params.linear("fc_self", inputs, outputs);
  const neighbours = params.linear("fc_neigh", inputs, outputs, { bias: false });
  return (block, state, { activation }) => {
    const [relation] = block.relations;
    const type = relation.dst;
    const own = destinations(block, type, state[type]);
    const mean = aggregate(block, relation, state[type], "mean");
    return {
      [type]: linearSum(
        [
          [self, own],
          [neighbours, mean],
        ],
        activation(type),
      ),
    };
  };
}

export function sage({ layers, hidden, dropout }: ModelSpec, shape: ModelShape, params: Params): Model {
  const [inputs] = Object.values(shape.inputs);
  return {
    layers: Array.from({ length: layers }, (_, i) => {
      const last = i === layers - 1;
      const apply = sageLayer(
        params.scope(`layers.${i}`, { other: last }),
        i === 0 ? inputs : hidden,
        last ? shape.outputs : hidden,
      );
      return { apply, relu: !last, dropout: last ? 0 : dropout };
    }),
  };
}
