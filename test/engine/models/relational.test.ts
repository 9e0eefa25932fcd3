// Models that go relation by relation, on blocks in which some types and relations are empty.

import * as tf from "@tensorflow/tfjs-core";
import { expect, it } from "vitest";
import type { Block } from "../../../src/engine/graph/block.js";
import { createModel, readsEdges } from "../../../src/engine/models/create.js";
import { forward, selectState } from "../../../src/engine/models/forward.js";
import { takes } from "../../../src/engine/models/options.js";
import { exactBlocks, infer, wholeBlocks } from "../../../src/engine/network/layerwise.js";
import { Params } from "../../../src/engine/ops/params.js";
import { readRows } from "../../../src/engine/ops/rows.js";
import { createSampler } from "../../../src/engine/samplers/sampler.js";
import { backpropagate } from "../../../src/engine/tensor/tape.js";
import type { ModelSpec } from "../../../src/spec/job-spec.js";
import { onEveryBackend, tidily, withoutLeaks } from "../backends.js";
import { expectClose } from "../closeness.js";
import { Draws, range } from "../draws.js";
import { graphOf } from "../samplers/graphs.js";
import { LAYERED_KINDS, smallSpec } from "./specs.js";

/** On a typed graph, attention's dropout goes by a block's rows, so no two blocks share it. */
const specOf = (kind: string, wishes = {}) =>
  smallSpec(kind, { ...("heads" in smallSpec(kind) && { dropout: 0 }), ...wishes });
const SPECS: Record<string, ModelSpec> = Object.fromEntries(
  LAYERED_KINDS.flatMap((kind) => [
    [kind, specOf(kind)],
    [`${kind} with residuals`, specOf(kind, { residual: true })],
    [`${kind} with layer norms`, specOf(kind, { norm: "layer", skip: true })],
    ...(takes(kind, "skip", true) ? [[`${kind} with skips`, specOf(kind, { skip: true, bases: 2 })]] : []),
  ]),
);

const COUNTS = { user: 30, item: 20, shop: 5, review: 6 };
const SEEDS = Int32Array.of(11, 3, 27);
const targetsOf = (classes: Int32Array) => ({ kind: "cross-entropy", classes, share: 0.25 }) as const;

function setUp(spec: ModelSpec) {
  const draws = new Draws(3);
  const graph = draws.graph(COUNTS, [
    ["user", "buys", "item"],
    ["item", "bought_by", "user"],
    ["user", "follows", "user"],
    ["shop", "sells", "item"],
    ["user", "writes", "review"],
  ]);
  // No shop sells anything, so a sampled block has none.
  Object.assign(graph.relations[3], { offsets: new Float64Array(COUNTS.item + 1), sources: new Int32Array() });
  const input = {
    user: { table: draws.tensor(30, 4) },
    item: draws.sparse(20, 9),
    shop: { table: draws.tensor(5, 3) },
  };
  const params = new Params(1);
  const inputs = readsEdges(spec) ? { user: 4, item: 9, shop: 3 } : { user: 4 };
  const model = createModel(
    spec,
    { inputs, relations: graph.relations, outputs: 3, read: ["user"], learned: ["user"], graph: () => graph },
    params,
  );
  return { graph, input, params, model };
}

onEveryBackend(() => {
  it.each(Object.entries(SPECS))(
    "gives %s the same outputs and gradients on blocks as on the whole graph",
    tidily((_: string, spec: ModelSpec) => {
      const { graph, input, params, model } = setUp(spec);
      const whole = wholeBlocks(graph, spec.layers);
      const sampler = {
        kind: "neighbor",
        fanouts: Array(spec.layers).fill(-1),
        batchSize: 1,
        dropLast: false,
      } as const;
      const sampled = createSampler(graph, sampler, 0)({ user: SEEDS }, 0);
      const inferred = (blocks: Block[], rows: Int32Array) =>
        withoutLeaks(() => {
          const result = infer(model, blocks, input);
          expect(Object.keys(result.outputs)).toEqual(["user"]);
          const values = readRows(result.outputs.user, rows);
          result.dispose();
          return values;
        });
      for (const blocks of [sampled, exactBlocks(graph, spec.layers, { user: SEEDS })])
        expectClose(inferred(blocks, range(SEEDS.length)), inferred(whole, SEEDS));

      const gradientsOf = (blocks: Block[], classes: Int32Array) =>
        backpropagate(
          [...params.variables.values()],
          targetsOf(classes),
          () => forward(model, blocks, selectState(input, blocks[0]), 9).outputs.user,
        ).gradients;
      const expected = gradientsOf(
        whole,
        range(COUNTS.user).map((row) => (SEEDS.includes(row) ? row % 3 : -1)),
      );
      const found = gradientsOf(
        sampled,
        SEEDS.map((row) => row % 3),
      );
      for (const [i, name] of [...params.variables.keys()].entries()) {
        expect(name).not.toContain("review");
        if (name.startsWith("nodewise.")) continue;
        expectClose(found[i], expected[i] ?? expect.fail(`${name} has no gradient.`), name);
      }
      params.dispose();
    }),
  );

  it(
    "adds a layer's input outside the activation, under residual",
    tidily(() => {
      const graph = graphOf([[1, 2], [0]], 3);
      const params = new Params(0);
      const shape = { inputs: { a: 1 }, relations: graph.relations, outputs: 1, learned: ["a"], headless: true };
      const model = createModel({ kind: "sage", layers: 2, hidden: 1, dropout: 0, residual: true }, shape, params);
      for (const [name, weight] of params.variables)
        weight.assign(tf.tensor([name.endsWith("bias") ? -2 : Number(name.includes("neigh"))], weight.shape));
      // h + relu(mean − 2): [1, 2, 4] → [2, 2, 4]. Then h + mean − 2.
      const { outputs } = forward(model, [graph, graph], { a: tf.tensor([1, 2, 4], [3, 1]) });
      expectClose(outputs.a, Float32Array.of(3, 2, 2));
      params.dispose();
    }),
  );

  it(
    "sums over all of another type's neighbours in GIN, from a sample of them",
    tidily(() => {
      // Three destinations, and two sources that are equal, so that any sample gives the exact sum.
      const relation = {
        src: "b",
        name: "r",
        dst: "a",
        offsets: Float64Array.of(0, 2, 3, 3),
        sources: Int32Array.of(0, 1, 0),
      };
      const nodes = { a: { sources: 3, destinations: 3 }, b: { sources: 2, destinations: 2 } };
      const graph = { nodes, relations: [relation] };
      const params = new Params(0);
      const shape = { inputs: { a: 1, b: 1 }, relations: graph.relations, outputs: 1, read: ["a"], graph: () => graph };
      const model = createModel({ kind: "gin", layers: 1, hidden: 1, dropout: 0 }, shape, params);
      for (const [name, weight] of params.variables)
        weight.assign(tf.tensor([Number(/nn.*weight/.test(name))], weight.shape));
      const input = { a: { table: tf.tensor([1, 2, 3], [3, 1]) }, b: { table: tf.tensor([10, 10], [2, 1]) } };
      const blocks = createSampler(graph, { kind: "neighbor", fanouts: [1] }, 0)({ a: range(3) }, 0);
      expectClose(forward(model, blocks, selectState(input, blocks[0])).outputs.a, Float32Array.of(21, 12, 3));
      params.dispose();
    }),
  );

  it(
    "adds a layer's input and its neighbours' mean, outside the activation",
    tidily(() => {
      const graph = graphOf([[1, 2], [0]], 3);
      const params = new Params(0);
      const shape = { inputs: { a: 1 }, relations: graph.relations, outputs: 1, learned: ["a"], headless: true };
      const model = createModel({ kind: "sage", layers: 2, hidden: 1, dropout: 0, skip: true }, shape, params);
      for (const [name, own] of params.variables) own.assign(tf.tensor([name.endsWith("bias") ? -1 : 0], own.shape));
      // The first layer's −1 is cut off: [1, 2, 4] → [4, 3, 4] → [7.5, 7, 4] − 1.
      expectClose(
        forward(model, [graph, graph], { a: tf.tensor([1, 2, 4], [3, 1]) }).outputs.a,
        Float32Array.of(6.5, 6, 3),
      );
      params.dispose();
    }),
  );
});
