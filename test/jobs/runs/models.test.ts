// Every model under every sampler, and what is particular to gas, through whole jobs.

import * as tf from "@tensorflow/tfjs-core";
import { beforeAll, describe, expect, it } from "vitest";
import { readTensorFile } from "../../../src/engine/storage/safetensors.js";
import type { NodePredictor } from "../../../src/engine/tasks/node/predictor.js";
import { openPredictor } from "../../../src/jobs/runs/predict.js";
import { resolveProfileSpec } from "../../../src/planning/profile.js";
import type { TrainRequest } from "../../../src/spec/job-request.js";
import type { SamplerRequest } from "../../../src/spec/requests/sampler.js";
import { type Imported, imported, newFolder } from "../../datasets/uploads.js";
import { BACKENDS, CUDA_BACKENDS } from "../../engine/backends.js";
import { expectWithin } from "../../engine/closeness.js";
import { MODEL_SPECS } from "../../engine/models/specs.js";
import { communities, specOf, start, trained } from "./in-process.js";

let graph: Imported;
beforeAll(async () => {
  graph = await communities();
});

type Run = Awaited<ReturnType<typeof trained>>;
const series = ({ events }: Run, name: string) =>
  events.flatMap((event) => (event.type === "step" ? [event.metrics[name]] : []));
const GAS = { kind: "gas", parts: 6, batchSize: 2 } as const;
const SAMPLERS: SamplerRequest[] = [
  { kind: "neighbor", fanouts: [4, 4], batchSize: 30 },
  { kind: "labor", fanouts: [4, 4], batchSize: 30, importanceSampling: 1 },
  { kind: "ladies", budgets: [100, 80], batchSize: 30 },
  { kind: "poisson-ladies", budgets: [100, 80], batchSize: 30 },
  GAS,
  { kind: "full" },
];

describe.each(MODEL_SPECS)("$kind", ({ kind }) => {
  const model = { kind, layers: 2, hidden: kind === "gat" ? 4 : 16, dropout: 0.1, dropInput: true };

  it.each(SAMPLERS)("learns under $kind, and frees its tensors", async (sampler) => {
    const before = tf.engine().state.numTensors;
    const { result } = await trained(graph, { model, sampler, stop: { steps: 45, patience: null } });
    // The features alone are a noisy hint.
    expect(result.metrics?.test?.acc).toBeGreaterThan(kind === "mlp" ? 0.5 : 0.8);
    expect(tf.engine().state.numTensors).toBe(before);
  });

  it.skipIf(CUDA_BACKENDS[0].missing)("trains on cuda as on the cpu", async () => {
    for (const [sampler, placement] of [
      [SAMPLERS[0], "device"],
      [GAS, "pinned"],
      [GAS, "host"],
      [SAMPLERS[5], "host"],
    ] as const) {
      const request = { model, sampler, stop: { steps: 4 }, logEvery: 1 };
      const [wanted, got] = [
        await trained(graph, request),
        await trained(graph, { ...request, runtime: { backend: "cuda", placement } }),
      ];
      expectWithin(series(got, "train_loss"), series(wanted, "train_loss"), 1e-3, `${sampler.kind}, ${placement}`);
    }
  });
});

const base = {
  model: { kind: "gcn", layers: 3, hidden: 8 },
  sampler: GAS,
  logEvery: 1,
} satisfies Partial<TrainRequest>;

for (const { name, missing } of new Map(BACKENDS.map((own) => [own.name, own])).values()) {
  it.skipIf(missing)(`resumes gas exactly on ${name}, from the last epoch's end`, async () => {
    const request = { ...base, runtime: { backend: name, threads: 2 }, checkpoint: { keep: "last" as const } };
    const straight = await trained(graph, request);
    for (const [cancelAfterStep, saved] of [
      [2, 0],
      [5, 3],
    ]) {
      const cut = start(specOf(graph, request), graph, { cancelAfterStep });
      await expect(cut.outcome).rejects.toThrow("cancelled");
      expect(cut.checkpoints.map(({ step }) => step)).toEqual([saved]);
      const resumed = await trained(graph, request, { checkpointFile: cut.checkpoints[0].file });
      expect(readTensorFile(resumed.modelFile).tensors).toEqual(readTensorFile(straight.modelFile).tensors);
      expect(series(resumed, "history_staleness")).toEqual(series(straight, "history_staleness").slice(saved));
    }
  });
}

it("trains with one part as with the whole graph, and draws the same in a worker", async () => {
  const losses = async (request: Partial<TrainRequest>) =>
    series(
      await trained(graph, { ...base, model: { ...base.model, direction: "undirected" }, ...request }),
      "train_loss",
    );
  expectWithin(await losses({ sampler: { kind: "gas", parts: 1 } }), await losses({ sampler: { kind: "full" } }), 1e-5);
  expect(await losses({ runtime: { samplerWorkers: 1 } })).toEqual(await losses({}));
});

it("names the partition, computes it once, and reports the histories' age", async () => {
  const request = { ...base, sampler: { kind: "gas", parts: 2, batchSize: 1 } } as const;
  const [first, second] = [await trained(graph, request), await trained(graph, request)];
  expect(first.result.partition).toMatchObject({
    parts: 2,
    reused: false,
    partitioner: expect.stringMatching(/metis|built-in/),
  });
  expect(second.result.partition).toEqual({ ...first.result.partition, reused: true });
  expect(series(first, "history_staleness")).toEqual([0, 1, 0, 1, 0, 1]);
});

const name = (v: number) => `n${String((37 * v) % 60).padStart(2, "0")}`;
/** Four rings of 15, joined by one edge each, of which only the first two have training nodes. */
function rings(): Promise<Imported> {
  const rows = Array.from({ length: 60 }, (_, v) => v);
  const nodes = rows.map((v) => `${name(v)},c${v % 2},${v < 30 ? "train" : "test"},${Math.sin(v)}`);
  const edges = rows.flatMap((v) =>
    [1, 2, ...(v % 15 ? [] : [0])].map(
      (hop) => `${name(v)},${name(hop ? v - (v % 15) + ((v + hop) % 15) : (v + 15) % 60)}`,
    ),
  );
  return imported({ nodes: ["id,label,split,x", ...nodes].join("\n"), edges: ["src,dst", ...edges].join("\n") });
}

it("skips the batches that have no training node", async () => {
  const run = await trained(await rings(), {
    ...base,
    sampler: { kind: "gas", parts: 4, batchSize: 1 },
    stop: { epochs: 8 },
  });
  expect([run.result.steps, run.epochs().length, series(run, "train_loss").every(Number.isFinite)]).toEqual([
    16,
    8,
    true,
  ]);
});

it("R5: answers by the user's ids, in their order, as mini-inference scored them", async () => {
  const dataset = await rings();
  const run = await trained(dataset, { ...base, sampler: { kind: "gas", parts: 4 } });
  const predictor = openPredictor({
    modelFile: run.modelFile,
    datasetFolder: dataset.folder,
    scratchFolder: newFolder(),
  }) as NodePredictor;
  const answers = predictor.predict({ nodes: ["n41", "n03", "n41", "nope"] });
  const tested = predictor.predict({ nodes: Array.from({ length: 30 }, (_, i) => name(30 + i)) });
  predictor.dispose();
  expect(answers.map(({ id, error }) => [id, error?.code])).toEqual([
    ["n41", undefined],
    ["n03", undefined],
    ["n41", undefined],
    ["nope", "unknown-node"],
  ]);
  expect(answers[2]).toEqual(answers[0]);
  const loss = tested.reduce((sum, { probabilities = {} }, i) => sum - Math.log(probabilities[`c${i % 2}`]) / 30, 0);
  expect(loss).toBeCloseTo(run.result.metrics?.test?.loss ?? Number.NaN, 5);
});

it("profiles and checks gas batches", async () => {
  const request = { type: "profile", dataset: "d", sampler: GAS, check: true, dump: 1, stop: { epochs: 2 } } as const;
  const { result } = await start(
    resolveProfileSpec(request, { id: "ds_1", name: "d", report: graph.report }).spec,
    graph,
  ).outcome;
  expect(result).toMatchObject({ steps: 6, partition: { parts: 6 }, sampled: { nodes: { 2: 50 } } });
});
