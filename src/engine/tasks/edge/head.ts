// From an edge's two nodes and its own inputs to its outputs.

import { multiply } from "../../ops/arithmetic.js";
import { linearSum } from "../../ops/linear-sum.js";
import { pickRows } from "../../ops/pairs.js";
import { allRows } from "../../ops/rows.js";
import { keyOf } from "../../random.js";
import { tensor } from "../../tensor/tensor.js";
import type { HeadMaker } from "../subgraph/task.js";
/** A perceptron of [h_u ‖ h_v ‖ h_u ⊙ h_v ‖ x]. */
export const edgeHead: HeadMaker = ({ outputs: width, exampleInputs }, { spec, head }, params) => {
  const [src, , dst] = spec.task.relation ?? [];
  const scope = params.scope("head");
  const ofEdge = scope.linear("edge", exampleInputs, width);
  const [ofSource, ofDestination, ofProduct] = ["src", "dst", "product"].map((name) =>
    scope.linear(name, width, width, { bias: false }),
  );
  const second = scope.linear("hidden", width, width);
  const last = params.output(scope.scope("", { other: true }).linear("output", width, head?.names.length ?? 0));
  const rate = Number(spec.model.dropout);

  return ({ outputs }, { seedRows, examples = new Float32Array() }, dropoutKey) => {
    const source = pickRows(outputs[src], seedRows[0]);
    const destination = pickRows(outputs[dst], seedRows[1]);
    const count = seedRows[0].length;
    const dropout = dropoutKey === undefined || rate === 0 ? undefined : { rate, key: keyOf(dropoutKey, "head") };
    const joined = linearSum(
      [
        [ofEdge, { rows: { table: tensor(examples, [count, exampleInputs]) }, count }],
        [ofSource, allRows(source)],
        [ofDestination, allRows(destination)],
        [ofProduct, allRows(multiply(source, destination))],
      ],
      { relu: true, dropout },
    );
    const hidden = linearSum([[second, allRows(joined)]], { relu: true });
    return { outputs: linearSum([[last, allRows(hidden)]]), embeddings: () => hidden };
  };
};
