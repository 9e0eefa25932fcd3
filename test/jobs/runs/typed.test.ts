// Node tasks on a graph of several types, through whole jobs.

import * as tf from "@tensorflow/tfjs-core";
import { beforeAll, expect, it } from "vitest";
import { readTensorFile } from "../../../src/engine/storage/safetensors.js";
import type { NodePredictor } from "../../../src/engine/tasks/node/predictor.js";
import { outputFile } from "../../../src/jobs/runs/context.js";
import { openPredictor } from "../../../src/jobs/runs/predict.js";
import { estimateJob, weightBytes } from "../../../src/planning/estimate.js";
import { resolveInferenceSpec } from "../../../src/planning/inference.js";
import type { TrainRequest } from "../../../src/spec/job-request.js";
import type { ModelRequest } from "../../../src/spec/requests/training.js";
import { type Imported, imported, newFolder, type Parts } from "../../datasets/uploads.js";
import { BACKENDS } from "../../engine/backends.js";
import { expectWithin } from "../../engine/closeness.js";
import { Draws } from "../../engine/draws.js";
import { LAYERED_KINDS } from "../../engine/models/specs.js";
import { refusal } from "../../planning/defaults/specs.js";
import { communities, fileBits, labelOf, specOf, start, trained } from "./in-process.js";

/** A paper's own feature is noise. Its class shows only in its authors, who have no features, and write on one topic. */
function libraryParts(): Parts {
  const draws = new Draws(2);
  const papers = Array.from({ length: 120 }, (_, v) => `p${v}`);
  const table = (header: string, rows: string[]): string => [header, ...rows].join("\n");
  return {
    "nodes.venue": "id,size,rank,city\nv0,300,1,Oslo\nv1,20,2,Lima",
    "nodes.paper": table(
      "id,label,x",
      papers.map((id) => `${id},${labelOf(id)},${draws.floats(1)}`),
    ),
    "edges.author.writes.paper": table(
      "src,dst",
      papers.flatMap((id, v) => [...draws.integers(2, 4)].map((u) => `a${3 * u + (v % 3)},${id}`)),
    ),
    "edges.paper.in.venue": table(
      "src,dst",
      papers.map((id, v) => `${id},v${v % 2}`),
    ),
  };
}

let library: Imported;
beforeAll(async () => {
  library = await imported(libraryParts());
});

const SAMPLED = { kind: "neighbor", fanouts: [3, 3], batchSize: 24 } as const;
const predictorOn = ({ folder }: Imported, modelFile: string) =>
  openPredictor({ modelFile, datasetFolder: folder, scratchFolder: newFolder() }) as NodePredictor;

it("takes the labelled type, and gives each type its own features", () => {
  const { task, features } = specOf(library, { features: { types: { author: { embedding: 8 } } } });
  expect(task.nodeType).toBe("paper");
  expect(features).toEqual({
    columns: ["x"],
    scaling: "auto",
    types: { author: { columns: [], embedding: 8 }, venue: { columns: ["size", "rank", "city"] } },
  });
});

it.each<[Partial<TrainRequest>, string, string, string]>([
  [{ features: { types: { autor: {} } } }, "unknown-node-type", "/features/types/autor", '"author"'],
  [{ features: { types: { paper: {} } } }, "inapplicable-option", "/features/types/paper", "features.columns"],
  [
    { features: { scaling: "none", types: { venue: { columns: ["city"] } } } },
    "unusable-feature",
    "/features/types/venue/columns",
    "city",
  ],
  [{ model: { kind: "mlp", skip: true } }, "inapplicable-option", "/model/skip", '"rgcn"'],
  [{ model: { bases: 2 } }, "inapplicable-option", "/model/bases", '"rgcn"'],
])("refuses %j", (request, code, pointer, words) => {
  expect(() => specOf(library, request)).toThrow(refusal(code, pointer, words));
});

it.each<ModelRequest>([
  ...LAYERED_KINDS.map((kind) => ({ kind })),
  { kind: "sage", skip: true, hidden: 64 },
  { kind: "gat", heads: 2, outputHeads: 2, residual: true },
  { kind: "rgcn", bases: 2, skip: true },
])("trains %j, with the weights that were estimated", async (model) => {
  const before = tf.engine().state.numTensors;
  const request = { model: { hidden: 16, dropout: 0.1, ...model }, sampler: SAMPLED, stop: { steps: 24 } };
  const { result, spec, modelFile } = await trained(library, request);
  expect((result.metrics?.test?.acc ?? 0) > 0.9).toBe(model.kind !== "mlp");
  expect(tf.engine().state.numTensors).toBe(before);
  const weights = Object.entries(readTensorFile(modelFile).tensors).filter(
    ([name]) => !/^nodewise\.(input|split)/.test(name),
  );
  expect(weightBytes(spec, library.report) / 4).toBe(weights.reduce((sum, [, { values }]) => sum + values.length, 0));
  expect(estimateJob(spec, library).peakMemoryBytes).toBeLessThan(2e8);
});

it("resumes exactly, and answers through predictions and inference jobs", async () => {
  const request = { model: { kind: "gat", hidden: 8, heads: 2 }, sampler: SAMPLED, stop: { steps: 24 } } as const;
  const { spec, modelFile } = await trained(library, request);
  const cancelled = start(spec, library, { cancelAfterStep: 6 });
  await expect(cancelled.outcome).rejects.toThrow("cancelled");
  const resumed = await trained(library, request, { checkpointFile: cancelled.checkpoints.at(-1)?.file });
  expect(fileBits(resumed.modelFile)).toBe(fileBits(modelFile));

  const predictor = predictorOn(library, modelFile);
  const answers = predictor.predict({ nodes: ["p0", "p4", "a0"], embeddings: true });
  predictor.dispose();
  expect(answers).toMatchObject([{ label: "c0" }, { label: "c1" }, { error: { code: "unknown-node" } }]);
  const facts = { id: "ds_1", name: "d", report: library.report };
  const inference = resolveInferenceSpec({ type: "inference", model: "m", embeddings: true }, { id: "m", spec }, facts);
  const run = start(inference.spec, library, { modelFile });
  expect((await run.outcome).result.rows).toBe(120);
  expect(JSON.parse(run.linesOf(outputFile("jsonl"))[4])).toEqual(answers[1]);
});

it("trains alike on every backend, behind a cache too", async () => {
  const losses = async (runtime: TrainRequest["runtime"]) => {
    const model = { kind: "rgcn", hidden: 8, bases: 2, skip: true } as const;
    const features = { types: { author: { embedding: 2 } } };
    const { events } = await trained(library, {
      model,
      features,
      sampler: SAMPLED,
      stop: { steps: 3 },
      logEvery: 1,
      runtime,
    });
    return events.flatMap((event) => (event.type === "step" ? [event.metrics.train_loss] : []));
  };
  const expected = await losses({ backend: "js" });
  for (const backend of new Set(BACKENDS.flatMap(({ name, missing }) => (missing ? [] : [name])))) {
    const placement = backend === "cuda" ? "host" : undefined;
    expectWithin(await losses({ backend, placement, cacheSize: 16 }), expected, 1e-3, backend);
  }
}, 30_000);

it("matches another dataset's relations by name, and refuses other ones", async () => {
  const { "edges.author.writes.paper": _, ...parts } = libraryParts();
  const cites = { "edges.paper.cites.paper": "src,dst\np0,p3\np1,p4" };
  const { modelFile } = await trained(await imported({ ...parts, ...cites }), { model: { kind: "rgcn", hidden: 8 } });
  const answers = async (own: Parts) => {
    const predictor = predictorOn(await imported(own), modelFile);
    const [{ probabilities = {} }] = predictor.predict({ nodes: ["p3"] });
    predictor.dispose();
    return Object.values(probabilities);
  };
  expectWithin(await answers({ ...cites, ...parts }), await answers({ ...parts, ...cites }), 1e-6, "reordered");
  await expect(answers(parts)).rejects.toThrow(refusal("relation-mismatch", "/dataset", "paper.cites.paper"));
});

it.each<ModelRequest>([{ kind: "rgcn" }, { kind: "sage", skip: true }])(
  "trains %j on one type, under gas",
  async (model) => {
    const sampler = { kind: "gas", parts: 6, batchSize: 2 } as const;
    const request = { model: { hidden: 16, layers: 3, dropout: 0.1, ...model }, sampler, stop: { steps: 45 } };
    expect((await trained(await communities(), request)).result.metrics?.test?.acc).toBeGreaterThan(0.8);
  },
);
