// Under sampling, each model estimates its value on the whole graph.

import type * as tf from "@tensorflow/tfjs-core";
import { describe, it } from "vitest";
import { createModel } from "../../../src/engine/models/create.js";
import { forward, selectState } from "../../../src/engine/models/forward.js";
import { Params } from "../../../src/engine/ops/params.js";
import { readRows } from "../../../src/engine/ops/rows.js";
import { createSampler } from "../../../src/engine/samplers/sampler.js";
import type { ModelSpec } from "../../../src/spec/job-spec.js";
import { CPU_BACKENDS, onEveryBackend, tidily } from "../backends.js";
import { expectClose, expectWithin } from "../closeness.js";
import { expectGradients } from "../differences.js";
import { Draws } from "../draws.js";
import { specFor } from "../samplers/graphs.js";
import { MODEL_SPECS } from "./specs.js";

const SEEDS = Int32Array.of(0, 17, 5);

function setUp(spec: ModelSpec, params = new Params(1)) {
  const draws = new Draws(4);
  const graph = draws.graph({ a: 30 }, [["a", "aa", "a"]], { degree: 9, hub: 20 });
  const x = draws.tensor(30, 4);
  const model = createModel(
    spec,
    { inputs: { a: 4 }, relations: graph.relations, outputs: 2, graph: () => graph },
    params,
  );
  const exact = readRows(forward(model, Array(spec.layers).fill(graph), { a: x }).outputs.a, SEEDS);
  const sampler = (fanout: number) =>
    createSampler(graph, specFor({ kind: "neighbor", fanouts: Array(spec.layers).fill(fanout) }), 1);
  return { x, model, params, exact, sampler };
}

onEveryBackend(
  () => {
    describe.each(MODEL_SPECS)("$kind", (spec) => {
      it(
        "is exact when every edge is drawn",
        tidily(() => {
          const { x, model, params, exact, sampler } = setUp(spec);
          const blocks = sampler(-1)({ a: SEEDS }, 0);
          expectClose(forward(model, blocks, selectState({ a: x }, blocks[0])).outputs.a, exact);
          params.dispose();
        }),
      );

      it(
        "has the gradient that finite differences give, under dropout",
        tidily(() => {
          const { model, params, sampler } = setUp({ ...spec, layers: 2 });
          const blocks = sampler(3)({ a: SEEDS }, 0);
          const targets = { kind: "squared", values: new Draws().floats(6), share: 1 } as const;
          const input = new Draws(6).tensor(blocks[0].nodes.a.sources, 4);
          expectGradients([input], targets, ([a]: tf.Tensor[]) => forward(model, blocks, { a }, 3).outputs.a);
          params.dispose();
        }),
      );
    });

    it.each(MODEL_SPECS.filter(({ kind }) => ["sage", "gcn", "appnp", "lightgcn"].includes(kind)))(
      "has the exact mean over many draws in one layer of $kind",
      tidily((spec: ModelSpec) => {
        const { x, model, params, exact, sampler } = setUp({ ...spec, layers: 1 });
        const [sample, mean] = [sampler(3), new Float32Array(exact.length)];
        for (let index = 0; index < 1000; index++) {
          const blocks = sample({ a: SEEDS }, index);
          const outputs = forward(model, blocks, selectState({ a: x }, blocks[0])).outputs.a.dataSync();
          for (const [i, value] of outputs.entries()) mean[i] += value / 1000;
        }
        expectWithin(mean, exact, 0.05);
        params.dispose();
      }),
    );
  },
  CPU_BACKENDS.slice(0, 1),
);
