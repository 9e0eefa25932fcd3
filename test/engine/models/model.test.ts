// One list of layers, driven by sampled blocks, by exact blocks and over the whole graph.

import type * as tf from "@tensorflow/tfjs-core";
import { describe, expect, it } from "vitest";
import { type Block, mapTypes } from "../../../src/engine/graph/block.js";
import { forward, selectState } from "../../../src/engine/models/forward.js";
import type { Model } from "../../../src/engine/models/model.js";
import { exactBlocks, infer, wholeBlocks } from "../../../src/engine/network/layerwise.js";
import type { State } from "../../../src/engine/ops/rows.js";
import { readRows } from "../../../src/engine/ops/rows.js";
import { createSampler } from "../../../src/engine/samplers/sampler.js";
import { backpropagate } from "../../../src/engine/tensor/tape.js";
import { onEveryBackend, tidily, withoutLeaks } from "../backends.js";
import { expectClose } from "../closeness.js";
import { expectGradients } from "../differences.js";
import { Draws, range } from "../draws.js";
import { initialResidual, LAYERS, PASS_THROUGH, relational } from "./examples.js";

const CLASSES = 3;
const EXAMPLES = {
  "two node types": {
    make: relational,
    counts: { user: 150, item: 110 },
    inputs: { user: 5, item: 9 },
    relations: [
      ["user", "buys", "item"],
      ["item", "bought_by", "user"],
      ["user", "follows", "user"],
    ],
  },
  "layers that read the first state": {
    make: initialResidual,
    counts: { user: 200 },
    inputs: { user: 5 },
    relations: [["user", "follows", "user"]],
  },
};
type Example = (typeof EXAMPLES)[keyof typeof EXAMPLES];

function setUp({ make, counts, inputs, relations }: Example) {
  const draws = new Draws(3);
  const graph = draws.graph(counts, relations);
  const shape = { inputs, relations: graph.relations, outputs: CLASSES };
  const input: State = mapTypes(inputs, (width, type) =>
    type === "item" ? draws.sparse(graph.nodes[type].sources, width) : { table: draws.tensor(counts.user, width) },
  );
  const weights = new Map<string, tf.Tensor>();
  const model = make(shape, (name, from, to) => {
    const [weight, bias] = [draws.tensor(to, from), draws.tensor(to)];
    weights.set(`${name}.weight`, weight).set(`${name}.bias`, bias);
    return { weight, bias };
  });
  const withWeights = (replaced: Map<string, tf.Tensor>): Model =>
    make(shape, (name) => ({ weight: replaced.get(`${name}.weight`), bias: replaced.get(`${name}.bias`) }));
  const sample = (user: Int32Array, fanout = -1): Block[] => {
    const spec = { kind: "neighbor", fanouts: Array(LAYERS).fill(fanout), batchSize: 1, dropLast: false } as const;
    return createSampler(graph, spec, 0)({ user }, 0);
  };
  const run = (blocks: Block[], key?: number, own = model) =>
    forward(own, blocks, selectState(input, blocks[0]), key).outputs.user;
  const inferred = (blocks: Block[], rows: Int32Array, own = model) =>
    withoutLeaks(() => {
      const result = infer(own, blocks, input);
      const values = readRows(result.outputs.user, rows);
      result.dispose();
      return values;
    });
  return { graph, whole: wholeBlocks(graph, LAYERS), model, weights, withWeights, sample, run, inferred };
}

const SEEDS = Int32Array.of(41, 3, 97, 12);
const targetsOf = (classes: Int32Array) => ({ kind: "cross-entropy", classes, share: 0.25 }) as const;
const LABELS = SEEDS.map((seed) => seed % CLASSES);

onEveryBackend(() => {
  describe.each(Object.entries(EXAMPLES))("a model with %s", (_, example) => {
    it(
      "gives the same outputs from sampled blocks, exact blocks and the whole graph",
      tidily(() => {
        const { graph, whole, sample, run, inferred } = setUp(example);
        const wholeLayers = new Set<number>();
        for (const count of [1, 8, 25, 40, 150]) {
          const user = range(count).map((i) => (7 * i + 3) % 150);
          const expected = inferred(whole, user);
          expectClose(run(sample(user)), expected, "sampled");
          const blocks = exactBlocks(graph, LAYERS, { user });
          expectClose(inferred(blocks, range(count)), expected, "exact");
          wholeLayers.add(blocks.filter((block) => block === graph).length);
        }
        expect(wholeLayers).toEqual(new Set([0, 1, 2]));
      }),
    );

    it(
      "has the same dropout and gradients on sampled blocks as on the whole graph",
      tidily(() => {
        const { whole, weights, sample, run } = setUp(example);
        const variables = [...weights.values()];
        const all = range(example.counts.user).map((row) => (SEEDS.includes(row) ? row % CLASSES : -1));
        const expected = backpropagate(variables, targetsOf(all), () => run(whole, 9));
        const sampled = backpropagate(variables, targetsOf(LABELS), () => run(sample(SEEDS), 9));
        expectClose(sampled.summary(), expected.summary());
        expect(sampled.gradients.map(Boolean)).toEqual(expected.gradients.map(Boolean));
        for (const [i, gradient] of expected.gradients.entries())
          if (gradient) expectClose(sampled.gradients[i], gradient);
        expect(run(whole, 9).dataSync()).not.toEqual(run(whole).dataSync());
      }),
    );

    it(
      "has the gradients that finite differences give",
      tidily(() => {
        const { weights, withWeights, sample, run } = setUp(example);
        const blocks = sample(SEEDS, 2);
        // The last layer's items are in no loss.
        const names = [...weights.keys()].filter((name) => !/^2\.(item|buys)/.test(name));
        expectGradients(
          names.map((name) => weights.get(name) as tf.Tensor),
          targetsOf(LABELS),
          (variables) =>
            run(
              blocks,
              9,
              withWeights(new Map([...weights, ...names.map((name, i) => [name, variables[i]] as const)])),
            ),
        );
      }),
    );
  });

  it(
    "keeps the first state when a layer has handed it on",
    tidily(() => {
      const { graph, whole, model, inferred } = setUp(EXAMPLES["layers that read the first state"]);
      const longer = { ...model, layers: [PASS_THROUGH, ...model.layers] };
      expectClose(inferred([graph, ...whole], SEEDS, longer), inferred(whole, SEEDS));
    }),
  );
});
