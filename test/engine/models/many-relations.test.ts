// Many relations are applied together. Relations without edges add nothing, so padding a graph with them must give
// the outputs and gradients that its few relations give one by one.

import * as tf from "@tensorflow/tfjs-core";
import { expect, it } from "vitest";
import { createModel } from "../../../src/engine/models/create.js";
import { forward } from "../../../src/engine/models/forward.js";
import { wholeBlocks } from "../../../src/engine/network/layerwise.js";
import { MANY_RELATIONS } from "../../../src/engine/ops/merged-relations.js";
import { Params } from "../../../src/engine/ops/params.js";
import { backpropagate } from "../../../src/engine/tensor/tape.js";
import { onEveryBackend, tidily } from "../backends.js";
import { expectClose } from "../closeness.js";
import { Draws, range } from "../draws.js";

const NODES = 20;

onEveryBackend(() => {
  it.each([false, true])(
    "gives sage the same loss and gradients with its relations merged, skip %s",
    tidily((skip: boolean) => {
      const draws = new Draws(3);
      const few = draws.graph(
        { node: NODES },
        ["a", "b", "c"].map((name) => ["node", name, "node"]),
      );
      const empty = Array.from({ length: MANY_RELATIONS }, (_, r) => ({
        ...few.relations[0],
        name: `empty${r}`,
        offsets: new Float64Array(NODES + 1),
        sources: new Int32Array(),
      }));
      const input = { node: { table: draws.tensor(NODES, 4) } };
      const targets = { kind: "cross-entropy", classes: range(NODES).map((v) => v % 3), share: 1 } as const;
      const [apart, merged] = [few, { ...few, relations: few.relations.toSpliced(1, 0, ...empty) }].map((graph) => {
        const params = new Params(1);
        const spec = { kind: "sage", layers: 2, hidden: 4, dropout: 0, skip } as const;
        const model = createModel(spec, { inputs: { node: 4 }, relations: graph.relations, outputs: 3 }, params);
        const run = () => forward(model, wholeBlocks(graph, 2), input, 9).outputs.node;
        return { params, variables: params.variables, run };
      });
      // Drawn anew, as an output layer may start at zero and pass no gradient back.
      for (const [name, variable] of apart.variables) {
        const values = tf.tensor(draws.floats(variable.size), variable.shape);
        variable.assign(values);
        merged.variables.get(name)?.assign(values);
      }
      const names = [...apart.variables.keys()];
      const [expected, found] = [apart, merged].map(({ variables, run }) =>
        backpropagate(
          names.flatMap((name) => variables.get(name) ?? []),
          targets,
          run,
        ),
      );
      expectClose(found.summary(), expected.summary());
      for (const [i, name] of names.entries()) {
        expectClose(found.gradients[i], expected.gradients[i] ?? expect.fail(`${name} has no gradient.`), name);
      }
      for (const { params } of [apart, merged]) params.dispose();
    }),
  );
});
