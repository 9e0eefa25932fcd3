import * as tf from "@tensorflow/tfjs-core";
import { expect, it } from "vitest";
import { createModel } from "../../../src/engine/models/create.js";
import { forward } from "../../../src/engine/models/forward.js";
import { Params } from "../../../src/engine/ops/params.js";
import { ONE_OF_EACH, onEveryBackend, tidily } from "../backends.js";
import { expectWithin } from "../closeness.js";
import { Draws } from "../draws.js";
import { LAYERED_KINDS, smallSpec } from "./specs.js";

onEveryBackend(() => {
  it.each([
    // The sum [1, 3] becomes [−1, 1] by its own moments, and [0.5, 1.5] by running ones of 0 and 4.
    [{ norm: "layer" }, [0, 1]],
    [{ norm: "batch" }, [0.5, 1.5]],
    [{ norm: "layer", residual: true }, [2, 8]],
    [{ norm: "none" }, [1, 3]],
  ])(
    "puts %j between a layer's sum and its activation, and none after the last layer",
    tidily((options: object, expected: number[]) => {
      const graph = new Draws().graph({ a: 1 }, []);
      const params = new Params(0);
      const shape = { inputs: { a: 2 }, relations: [], outputs: 2, learned: ["a"], headless: true };
      const model = createModel({ kind: "mlp", layers: 2, hidden: 2, dropout: 0, ...options }, shape, params);
      for (const [name, variable] of params.variables) {
        if (name.startsWith("lins"))
          variable.assign(
            tf.tensor(
              variable.rank === 2
                ? [
                    [1, 0],
                    [0, 1],
                  ]
                : [0, 0],
            ),
          );
        if (name.endsWith("running_var")) variable.assign(tf.tensor([4, 4]));
      }
      expectWithin(forward(model, [graph, graph], { a: tf.tensor([[1, 3]]) }).outputs.a, expected, 1e-4);
      params.dispose();
    }),
  );

  it.each(LAYERED_KINDS)(
    "gives %s a batch norm for each node type, by PyTorch's names",
    tidily((kind: string) => {
      const graph = new Draws().graph({ a: 4, b: 4 }, [
        ["a", "r", "b"],
        ["b", "s", "a"],
      ]);
      const params = new Params(0);
      const shape = { inputs: { a: 2, b: 3 }, relations: graph.relations, outputs: 2, graph: () => graph };
      createModel(smallSpec(kind, { norm: "batch" }), shape, params);
      const named = (pattern: RegExp) => [...params.variables.keys()].filter((name) => pattern.test(name));
      const names = ["weight", "bias", "running_mean", "running_var"];
      expect(named(/^norms\.0/)).toEqual(["a", "b"].flatMap((type) => names.map((name) => `norms.0.${type}.${name}`)));
      expect(named(/^norms/).filter((name) => params.buffers.has(name))).toEqual(named(/running/));
      params.dispose();
    }),
  );
}, ONE_OF_EACH);
