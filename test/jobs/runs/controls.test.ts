// The training controls, through whole jobs.
import { beforeAll, expect, it } from "vitest";
import { readTensorFile } from "../../../src/engine/storage/safetensors.js";
import { adaptBatchSize, addSample, NO_MOMENTS } from "../../../src/engine/training/vertex-limit.js";
import type { TrainRequest } from "../../../src/spec/job-request.js";
import { type Imported, imported, lines } from "../../datasets/uploads.js";
import { expectWithin } from "../../engine/closeness.js";
import { communities, specOf, start, trained } from "./in-process.js";

let graph: Imported;
beforeAll(async () => {
  graph = await communities();
});

type Run = Awaited<ReturnType<typeof trained>>;
const weightsOf = ({ modelFile }: Pick<Run, "modelFile">) => readTensorFile(modelFile).tensors;
const series = ({ events }: Run, name: string) =>
  events.flatMap((event) => (event.type === "step" ? [event.metrics[name]] : []));
const EMBEDDINGS = "nodewise.embeddings.node";
const base = {
  logEvery: 1,
  sampler: { fanouts: [3, 3], batchSize: 16 },
  checkpoint: { keep: "last" },
} satisfies Partial<TrainRequest>;

it("O1: sampler workers and a feature cache change no bit", async () => {
  const plain = await trained(graph, { ...base, runtime: { samplerWorkers: 0 } });
  const busy = await trained(graph, { ...base, runtime: { samplerWorkers: 2, cacheSize: 100 } });
  expect(weightsOf(busy)).toEqual(weightsOf(plain));
  const [first, ...later] = series(busy, "cache_miss");
  expect([first, Math.max(...later) < 1, Math.min(...later) > 0]).toEqual([1, true, true]);
});

it.each<[string, Partial<TrainRequest>]>([
  ["embeddings, AdamW and a cosine", { features: { columns: [] }, optimizer: { kind: "adamw", schedule: "cosine" } }],
  ["accumulated SGD", { optimizer: { kind: "sgd", accumulate: 2 } }],
  [
    "a vertex limit, with workers",
    { sampler: { fanouts: [3, 3], batchSize: 2, vertexLimit: 60 }, runtime: { samplerWorkers: 1 } },
  ],
])("O2: resumes exactly with %s", async (_, settings) => {
  const request = { ...base, stop: { epochs: 4 }, ...settings };
  const straight = await trained(graph, request);
  const cut = start(specOf(graph, request), graph, { cancelAfterStep: (straight.result.steps ?? 0) - 7 });
  await expect(cut.outcome).rejects.toThrow("cancelled");
  const resumed = await trained(graph, request, { checkpointFile: cut.checkpoints.at(-1)?.file });
  expect(weightsOf(resumed)).toEqual(weightsOf(straight));
  expect(series(resumed, "train_loss")).toEqual(series(straight, "train_loss").slice(-7));
});

it.each([undefined, []])("accumulates small batches to one large one, with the columns %j", async (columns) => {
  const request = (batchSize: number, accumulate: number) => ({
    ...base,
    features: { columns },
    model: { hidden: 16, dropout: 0 },
    sampler: { fanouts: [-1, -1], batchSize },
    optimizer: { kind: "sgd" as const, accumulate },
  });
  const [large, small] = [await trained(graph, request(40, 1)), await trained(graph, request(10, 4))];
  expectWithin(series(small, "train_loss"), series(large, "train_loss"), 1e-5);
  for (const [name, { values }] of Object.entries(weightsOf(large)))
    expectWithin(weightsOf(small)[name].values, values, 1e-5, name);
});

it("learns embeddings where there are no features, changing only the rows that a batch reads", async () => {
  const bare = await communities(["id", "label"]);
  expect((await trained(bare, { stop: { epochs: 40 } })).result.metrics?.test?.acc).toBeGreaterThan(0.8);
  const request = (steps: number) => ({ ...base, sampler: { fanouts: [2], batchSize: 4 }, stop: { steps } });
  const [one, two] = [await trained(bare, request(1)), await trained(bare, request(2))];
  const [before, after] = [weightsOf(one)[EMBEDDINGS], weightsOf(two)[EMBEDDINGS]];
  const changed = new Set(
    [...before.values.keys()]
      .filter((i) => before.values[i] !== after.values[i])
      .map((i) => Math.floor(i / before.shape[1])),
  );
  expect(changed.size).toBe(series(two, "num_nodes/0")[1]);
});

it("moves the batch size towards the vertex limit, once the mean is clearly off it", async () => {
  const seen = (...values: number[]) => values.reduce(addSample, NO_MOMENTS);
  expect(adaptBatchSize(seen(90, 110), 250, 10, 1000)).toBe(25);
  expect(adaptBatchSize(seen(90, 110), 250, 10, 12)).toBe(12);
  expect(adaptBatchSize(seen(90, 110), 1, 10, 1000)).toBe(1);
  expect(adaptBatchSize(seen(90, 110), 120, 10, 1000)).toBeUndefined();
  expect(adaptBatchSize(seen(100), 250, 10, 1000)).toBeUndefined();
  const run = await trained(graph, {
    ...base,
    model: { ...base.model, direction: "in" },
    sampler: { fanouts: [3, 3], batchSize: 2, vertexLimit: 70 },
    stop: { epochs: 8 },
  });
  expectWithin(
    [
      series(run, "num_nodes/0")
        .slice(-10)
        .reduce((sum, value) => sum + value) / 10,
    ],
    [70],
    8,
  );
});

it("trains on the whole graph as on every neighbour of every training node", async () => {
  const model = { hidden: 16, dropout: 0.5 };
  const sampled = await trained(graph, { ...base, model, sampler: { fanouts: [-1, -1], batchSize: 1000 } });
  const full = await trained(graph, { ...base, model, sampler: { kind: "full" } });
  expectWithin(series(full, "train_loss"), series(sampled, "train_loss"), 1e-5);
});

it("starts embeddings alike within a community, also on a graph of fewer nodes than columns", async () => {
  const request = { optimizer: { learningRate: 1e-9 }, stop: { steps: 1 } };
  const { values } = weightsOf(
    await trained(await communities(["id", "label"]), { ...request, features: { embedding: 3 } }),
  )[EMBEDDINGS];
  const cosine = (u: number, v: number) =>
    [0, 1, 2].reduce((sum, c) => sum + values[3 * u + c] * values[3 * v + c], 0) / 3;
  expect(Math.min(cosine(0, 3), cosine(1, 4), cosine(2, 5))).toBeGreaterThan(0.8);
  expect(Math.max(cosine(0, 1), cosine(1, 2), cosine(0, 2))).toBeLessThan(0.5);
  const tiny = await imported({ nodes: lines("id,label / a,x / b,y / c,x"), edges: lines("src,dst / a,b") });
  expect(weightsOf(await trained(tiny, request))[EMBEDDINGS].values.every(Number.isFinite)).toBe(true);
});

it("warns of a cache that it cannot use", async () => {
  const { events } = await trained(graph, { sampler: { kind: "full" }, runtime: { cacheSize: 10 } });
  expect(events[0]).toMatchObject({ level: "warning", message: expect.stringContaining("cacheSize has no effect") });
});

// A worker waits for a cancelled job only between the one and the other.
it("says when it has steps or trials to save, and has none while it scores and trains its baselines", async () => {
  const plain = start(specOf(graph, { baselines: true }), graph);
  await plain.outcome;
  expect(plain.states).toEqual(["unsaved", "saved"]);
  const search = start(specOf(graph, { search: { trials: 3 }, runtime: { threads: 1 } }), graph, {
    cancelAfterTrials: 2,
  });
  await expect(search.outcome).rejects.toThrow("cancelled");
  expect(search.states).toEqual(["unsaved", "saved", "unsaved", "saved"]);
});
