// The full-graph models against PyG.

import fs from "node:fs";
import * as tf from "@tensorflow/tfjs-core";
import { expect, it } from "vitest";
import { createModel } from "../../../src/engine/models/create.js";
import { forward } from "../../../src/engine/models/forward.js";
import { assignAll, copyAll, Params } from "../../../src/engine/ops/params.js";
import { backpropagate } from "../../../src/engine/tensor/tape.js";
import type { ModelSpec } from "../../../src/spec/job-spec.js";
import { onEveryBackend, tidily } from "../backends.js";
import { expectWithin } from "../closeness.js";
import { graphOf } from "../samplers/graphs.js";

type Recorded = { shape: number[]; data: number[] };
const SIZES = { layers: 2, hidden: 8, dropout: 0.5 };

const MODELS: Record<string, ModelSpec> = {
  gcn: { ...SIZES, kind: "gcn" },
  gat: { ...SIZES, kind: "gat", hidden: 4, heads: 2, outputHeads: 3 },
  appnp: { ...SIZES, kind: "appnp", layers: 4, alpha: 0.1 },
  gcn2: { ...SIZES, kind: "gcnii", alpha: 0.1, theta: 0.5, sharedWeights: true },
  gin: { ...SIZES, kind: "gin" },
  pna: { ...SIZES, kind: "pna" },
};

onEveryBackend(() => {
  it.each(Object.entries(MODELS))(
    "repeats %s's layer outputs, loss and gradients",
    tidily((name: string, spec: ModelSpec) => {
      const golden = JSON.parse(fs.readFileSync(new URL(`../../golden/${name}.json`, import.meta.url), "utf8"));
      const { src, dst }: Record<string, number[]> = golden.graph;
      const graph = graphOf(
        golden.labels.map((_: number, v: number) => src.filter((_, e) => dst[e] === v)),
        golden.labels.length,
      );
      const [params, shape] = [
        new Params(0),
        { inputs: { a: 5 }, relations: graph.relations, outputs: 3, graph: () => graph },
      ];
      const model = createModel(spec, shape, params);
      // In the file, only GCNII's first layer shares its weights.
      const unshared = new Params(0);
      if (spec.kind === "gcnii") {
        model.layers[1] = createModel({ ...spec, sharedWeights: false }, shape, unshared).layers[1];
        params.variables.get("convs.1.weight1")?.dispose();
        for (const [own, variable] of unshared.variables)
          if (own.startsWith("convs.1")) params.variables.set(own, variable);
      }
      const names = [...params.variables.keys()].filter((own) => !own.startsWith("nodewise."));
      expect(names.toSorted()).toEqual(Object.keys(golden.weights).sort());
      const stored = Object.entries<Recorded>(golden.weights).map(([own, { shape, data }]) => [
        own,
        { shape, values: Float32Array.from(data) },
      ]);
      assignAll(params.variables, { ...copyAll(params.variables), ...Object.fromEntries(stored) });
      const [x, blocks] = [tf.tensor(golden.x.data, golden.x.shape), model.layers.map(() => graph)];

      // The files list the maps' outputs too, and of APPNP's rounds only the last.
      const listed: Recorded[] = golden.layer_outputs;
      const layerOutputs = spec.kind === "appnp" ? [] : spec.kind === "gcnii" ? listed.slice(1, -1) : listed;
      for (const [i, { data }] of layerOutputs.entries()) {
        const layers = [...model.layers.slice(0, i), { ...model.layers[i], activation: undefined }];
        expectWithin(forward({ input: model.input, layers }, blocks, { a: x }).outputs.a, data, 1e-5, `layer ${i}`);
      }
      expectWithin(forward(model, blocks, { a: x }).outputs.a, golden.output.data, 1e-5, "output");
      const classes = Int32Array.from(golden.labels, (label: number, v) => (golden.train.includes(v) ? label : -1));
      const { summary, gradients } = backpropagate(
        [x, ...names.map((own) => params.variables.get(own) as tf.Tensor)],
        { kind: "cross-entropy", classes, share: 1 / golden.train.length },
        () => forward(model, blocks, { a: x }).outputs.a,
      );
      expectWithin([summary()[0]], [golden.loss], 1e-5, "loss");
      const expected: Record<string, Recorded> = { ...golden.input_gradients, ...golden.gradients };
      for (const [i, own] of ["x", ...names].entries())
        expectWithin(gradients[i], tf.tensor(expected[own].data, expected[own].shape), 1e-5, own);
      for (const own of [params, unshared]) own.dispose();
    }),
  );
});
