// Relational encoders and their link scores against DGL.

import fs from "node:fs";
import * as tf from "@tensorflow/tfjs-core";
import { expect, it } from "vitest";
import { mapTypes } from "../../../src/engine/graph/block.js";
import type { Graph } from "../../../src/engine/graph/whole.js";
import { createModel } from "../../../src/engine/models/create.js";
import { forward } from "../../../src/engine/models/forward.js";
import type { LayeredKind } from "../../../src/engine/models/kind.js";
import type { Model } from "../../../src/engine/models/model.js";
import { stack } from "../../../src/engine/models/stack.js";
import { multiply } from "../../../src/engine/ops/arithmetic.js";
import { linearSum } from "../../../src/engine/ops/linear-sum.js";
import { pairScores, pickRows } from "../../../src/engine/ops/pairs.js";
import { assignAll, Params } from "../../../src/engine/ops/params.js";
import { concat } from "../../../src/engine/ops/pointwise.js";
import { allRows } from "../../../src/engine/ops/rows.js";
import { backpropagate } from "../../../src/engine/tensor/tape.js";
import { onEveryBackend, tidily } from "../backends.js";
import { expectWithin } from "../closeness.js";
import { graphOf } from "../samplers/graphs.js";

type Recorded = { shape: number[]; data: number[] };
type Tensors = Record<string, tf.Tensor>;
type EdgeList = { src: number[]; dst: number[] };
type Scored = EdgeList & { etype: number[]; scores: Recorded };

interface Golden {
  positive: Scored;
  negative: Scored;
  weights: Record<string, Recorded>;
  loss: number;
  gradients: Record<string, Recorded>;
}

interface Case {
  graph: Graph;
  model: Model;
  variables: Map<string, tf.Variable>;
  /** By node type. */
  x: Record<string, Recorded>;
  layerOutputs: Record<string, Recorded>[];
  inputGradients: Record<string, Recorded>;
  score(outputs: Tensors, source: number, destination: number, relation: number): tf.Tensor;
}

const SPEC = { kind: "rgcn", layers: 2, hidden: 8, dropout: 0 } as const;
const read = (name: string) =>
  JSON.parse(fs.readFileSync(new URL(`../../golden/${name}.json`, import.meta.url), "utf8"));
const pairOf = (u: number, v: number) => ({ sources: Int32Array.of(u), destinations: Int32Array.of(v) });

function relationOf([src, name, dst]: string[], edges: EdgeList, count: number, keep = (_: number) => true) {
  const rows = Array.from({ length: count }, (_, v) => edges.src.filter((_, e) => edges.dst[e] === v && keep(e)));
  return { ...graphOf(rows, count).relations[0], src, name, dst };
}

function expectGolden(golden: Golden, { graph, model, variables, score, ...recorded }: Case): void {
  expect([...variables.keys()].sort()).toEqual(Object.keys(golden.weights).sort());
  assignAll(
    variables,
    mapTypes(golden.weights, ({ shape, data }) => ({ shape, values: Float32Array.from(data) })),
  );
  const [x, blocks] = [mapTypes(recorded.x, ({ data, shape }) => tf.tensor(data, shape)), [graph, graph]];
  for (const [i, expected] of recorded.layerOutputs.entries()) {
    const layers = [...model.layers.slice(0, i), { ...model.layers[i], activation: undefined }];
    const { outputs } = forward({ layers }, blocks, x);
    for (const [type, { data }] of Object.entries(expected))
      expectWithin(outputs[type], data, 1e-5, `${type}, layer ${i}`);
  }

  const { positive, negative } = golden;
  const scores = (): tf.Tensor => {
    const { outputs } = forward(model, blocks, x);
    return concat(
      [positive, negative].flatMap(({ src, dst, etype }) => src.map((u, i) => score(outputs, u, dst[i], etype?.[i]))),
    );
  };
  expectWithin(scores(), [...positive.scores.data, ...negative.scores.data], 1e-5, "scores");
  const values = Float32Array.from([...positive.src.map(() => 1), ...negative.src.map(() => 0)]);
  const wanted = { ...x, ...Object.fromEntries(variables) };
  const targets = { kind: "binary-cross-entropy", values, share: 1 / values.length } as const;
  const { summary, gradients } = backpropagate(Object.values(wanted), targets, scores);
  expectWithin([summary()[0]], [golden.loss], 1e-5, "loss");
  const expected = { ...recorded.inputGradients, ...golden.gradients };
  for (const [i, name] of Object.keys(wanted).entries())
    expectWithin(gradients[i], tf.tensor(expected[name].data, expected[name].shape), 1e-5, name);
}

/** DGL's GraphConv for each relation: a bias each, weights of [inputs, outputs], and no self term. */
const GRAPH_CONV: LayeredKind = {
  summary: "",
  root: () => () => [],
  conv(_, { model, depth, sources, outputs, relation }) {
    const params = model.scope(`layers.${depth - 1}.mods.${relation.name}`);
    const identity = allRows(params.constant([outputs, outputs], (i, j) => Number(i === j)));
    const weight = params.glorot("weight", [sources, outputs]);
    const bias = params.filled("bias", [outputs], 0);
    return ({ mean }) => [[{ weight: linearSum([[{ weight }, identity]]), bias }, mean]];
  },
};

onEveryBackend(() => {
  it(
    "repeats R-GCN with DistMult",
    tidily(() => {
      const golden = read("rgcn_link");
      const relations = [0, 1, 2].map((r) =>
        relationOf(["a", `r${r}`, "a"], golden.graph, 12, (e) => golden.graph.etype[e] === r),
      );
      const shape = { inputs: { a: 5 }, relations, outputs: 3 };
      // In the file, only the second layer has bases.
      const each = [new Params(0), new Params(0)];
      const layers = [undefined, 2].map((bases, i) => createModel({ ...SPEC, bases }, shape, each[i]).layers[i]);
      const variables = new Map(
        each.flatMap((own, i) => [...own.variables].filter(([name]) => name.startsWith(`layers.${i}`))),
      );
      const factors = each[0].filled("relation.weight", [3, 3], 0);
      expectGolden(golden, {
        graph: { nodes: { a: { sources: 12, destinations: 12 } }, relations },
        model: { layers },
        variables: variables.set("relation.weight", factors),
        x: { a: golden.x },
        layerOutputs: golden.layer_outputs.map((a: Recorded) => ({ a })),
        inputGradients: { a: golden.input_gradients.x },
        score: ({ a }, u, v, r) => pairScores(multiply(a, pickRows(factors, Int32Array.of(r))), a, pairOf(u, v)),
      });
      for (const own of each) own.dispose();
    }),
  );

  it(
    "repeats a convolution for each relation, with dot products",
    tidily(() => {
      const golden = read("hetero_link");
      const counts: Record<string, number> = golden.graph.num_nodes;
      const relations = golden.graph.edges.map((edges: EdgeList & { type: string[] }) =>
        relationOf(edges.type, edges, counts[edges.type[2]]),
      );
      const params = new Params(0);
      expectGolden(golden, {
        graph: { nodes: mapTypes(counts, (count) => ({ sources: count, destinations: count })), relations },
        model: stack(GRAPH_CONV, SPEC, { inputs: { author: 5, paper: 5 }, relations, outputs: 3 }, params),
        variables: params.variables,
        x: golden.x,
        layerOutputs: golden.layer_outputs,
        inputGradients: golden.input_gradients,
        score: ({ author, paper }, u, v) => pairScores(author, paper, pairOf(u, v)),
      });
      params.dispose();
    }),
  );
});
