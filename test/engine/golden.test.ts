// The model, the losses and the optimizer against DGL and PyTorch.

import fs from "node:fs";
import * as tf from "@tensorflow/tfjs-core";
import { expect, it } from "vitest";
import type { Block } from "../../src/engine/graph/block.js";
import { createModel } from "../../src/engine/models/create.js";
import { forward } from "../../src/engine/models/forward.js";
import { assignAll, Params, variableOf } from "../../src/engine/ops/params.js";
import { kernels } from "../../src/engine/tensor/active.js";
import { backpropagate } from "../../src/engine/tensor/tape.js";
import { Gradients } from "../../src/engine/training/gradients.js";
import { learningRateAt } from "../../src/engine/training/learning-rate.js";
import { Optimizer } from "../../src/engine/training/optimizer.js";
import { lossMetrics, lossTally } from "../../src/engine/training/tallies.js";
import { onEveryBackend, tidily } from "./backends.js";
import { expectWithin } from "./closeness.js";

type Recorded = { shape: number[]; data: number[] };

const [sage, losses, adam, adamw] = ["sage", "losses", "adam", "adamw"].map((name) =>
  JSON.parse(fs.readFileSync(new URL(`../golden/${name}.json`, import.meta.url), "utf8")),
);
const TOLERANCE = 1e-5;

const tensorOf = ({ data, shape }: Recorded) => tf.tensor(data, shape);
const hostTensors = (named: Record<string, Recorded>) =>
  Object.fromEntries(
    Object.entries(named).map(([name, { shape, data }]) => [name, { shape, values: Float32Array.from(data) }]),
  );

function blockOf(given: { src_nodes: number[]; num_dst: number; src: number[]; dst: number[] }): Block {
  const { src_nodes: ids, num_dst: destinations, src, dst } = given;
  const offsets = Int32Array.from({ length: destinations + 1 }, (_, v) => dst.filter((end) => end < v).length);
  const sources = Int32Array.from(
    [...src.keys()].sort((a, b) => dst[a] - dst[b]),
    (e) => src[e],
  );
  return {
    nodes: { node: { ids: Int32Array.from(ids), sources: ids.length, destinations } },
    relations: [{ src: "node", name: "edge", dst: "node", offsets, sources }],
  };
}

onEveryBackend(() => {
  it(
    "repeats GraphSAGE's layer outputs, loss and gradients",
    tidily(() => {
      const blocks: Block[] = sage.blocks.map(blockOf);
      const params = new Params(0);
      const shape = { inputs: { node: 5 }, relations: blocks[0].relations, outputs: 3 };
      const model = createModel({ kind: "sage", layers: 3, hidden: 8, dropout: 0.5 }, shape, params);
      const names = [...params.variables.keys()];
      expect(names.toSorted()).toEqual(Object.keys(sage.weights).sort());
      assignAll(params.variables, hostTensors(sage.weights));
      const x = tensorOf(sage.x);

      model.layers.forEach((layer, i) => {
        const layers = [...model.layers.slice(0, i), { ...layer, activation: undefined }];
        const { outputs } = forward({ layers }, blocks, { node: x });
        expectWithin(outputs.node, tensorOf(sage.layer_outputs[i]), TOLERANCE, `layer ${i}`);
      });
      const { summary, gradients } = backpropagate(
        [x, ...params.variables.values()],
        { kind: "cross-entropy", classes: Int32Array.from(sage.labels), share: 1 / sage.labels.length },
        () => forward(model, blocks, { node: x }).outputs.node,
      );
      expectWithin([summary()[0]], [sage.loss], TOLERANCE, "loss");
      const expected = { ...sage.input_gradients, ...sage.gradients };
      for (const [i, name] of ["x", ...names].entries())
        expectWithin(gradients[i], tensorOf(expected[name]), TOLERANCE, name);
      params.dispose();
    }),
  );

  const { cross_entropy: single, bce_with_logits: several } = losses;
  it.each([
    { kind: "cross-entropy", classes: Int32Array.from(single.labels), share: 1 / 12, expected: single },
    { kind: "binary-cross-entropy", values: Float32Array.from(several.labels.data), share: 1 / 60, expected: several },
  ] as const)("repeats the $kind loss, its gradient and micro-F1", ({ expected, ...targets }) => {
    tf.tidy(() => {
      const { summary, gradient } = kernels().loss(tensorOf(losses.logits), targets);
      const { train_loss, train_acc } = lossMetrics(lossTally(summary.dataSync<"float32">(), 12));
      expectWithin([train_loss, train_acc], [expected.loss, expected.micro_f1], TOLERANCE);
      expectWithin(gradient, tensorOf(expected.gradient), TOLERANCE);
    });
  });

  it.each([
    ["adam", adam],
    ["adamw", adamw],
  ] as const)(
    "repeats five steps of %s with clipping and decay",
    tidily((kind, { config, steps, weights: start }) => {
      const variables = new Map(Object.entries(hostTensors(start)).map(([name, own]) => [name, variableOf(own)]));
      const others = new Set([...variables.keys()].filter((name) => name.startsWith("convs.1")));
      const spec = {
        kind,
        learningRate: config.lr,
        weightDecay: config.weight_decay["convs.0"],
        otherWeightDecay: config.weight_decay["convs.1"],
        clipGradNorm: config.max_norm,
        schedule: config.cosine ? "cosine" : "constant",
        accumulate: 1,
      } as const;
      const optimizer = new Optimizer(new Params(0, variables, others), spec);
      for (const [i, step] of steps.entries()) {
        const gradients = new Gradients(optimizer.layout);
        gradients.add(new Map([...variables.keys()].map((name) => [name, { values: tensorOf(step.gradients[name]) }])));
        const norm = gradients.normLater()();
        const learningRate = learningRateAt(spec, { epochs: 5, patience: null }, { epochs: i, steps: 9 * i });
        expectWithin([norm, learningRate], [step.grad_norm, step.lr], 0, "norm and rate");
        optimizer.apply({ step: i + 1, learningRate, norm }, gradients);
        gradients.dispose();
        for (const [name, weight] of variables) expectWithin(weight, tensorOf(step.weights[name]), 1e-7, name);
      }
      optimizer.dispose();
      tf.dispose([...variables.values()]);
    }),
  );
});
