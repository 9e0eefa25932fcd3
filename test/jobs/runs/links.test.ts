import { beforeAll, describe, expect, it } from "vitest";
import { expandTrainPreset } from "../../../src/planning/presets.js";
import type { TrainRequest } from "../../../src/spec/job-request.js";
import { type Imported, imported } from "../../datasets/uploads.js";
import { BACKENDS } from "../../engine/backends.js";
import { Draws } from "../../engine/draws.js";
import { communities, fileBits, specOf, start, trained } from "./in-process.js";

const task = { kind: "link-prediction" } as const;
const [USERS, ITEMS, TASTES] = [120, 160, 8];

/** Each user buys within one taste. Items have a noisy feature, and users none. */
function shop(): Promise<Imported> {
  const draws = new Draws(2);
  const buys = Array.from({ length: USERS }, (_, u) =>
    [...draws.integers(10, ITEMS / TASTES)].map((i) => `u${u},i${TASTES * i + (u % TASTES)}`),
  );
  const items = Array.from({ length: ITEMS }, (_, i) => `i${i},${draws.floats(4)}`);
  return imported({
    "nodes.item": ["id,a,b,c,d", ...items].join("\n"),
    "edges.user.buys.item": ["src,dst", ...buys.flat()].join("\n"),
  });
}

let dataset: Imported;
beforeAll(async () => {
  dataset = await shop();
});

const SAMPLED = { kind: "labor", fanouts: [5, 5], batchSize: 200 } satisfies TrainRequest["sampler"];

it.each<Partial<TrainRequest>>([
  {},
  { sampler: SAMPLED, runtime: { samplerWorkers: 1 } },
  {
    task: { ...task, loss: "bce", decoder: "distmult" },
    model: { kind: "rgcn", bases: 2, hidden: 16 },
    stop: { epochs: 25 },
  },
  { task: { ...task, sharedFrom: "batch", sharedNegatives: 64, negatives: 2 }, model: { kind: "gat", hidden: 4 } },
])("beats most-popular with %j", async (request) => {
  const { result, linesOf, epochs } = await trained(dataset, {
    task,
    baselines: true,
    stop: { epochs: 10 },
    ...request,
  });
  expect(result.metrics?.test?.recall_20).toBeGreaterThan(0.5);
  expect(result.baselines?.popular.recall_20).toBeLessThan(0.25);
  expect(result.baselines?.mlp.steps).toBeGreaterThan(0);
  expect(result.evaluationNegatives).toBe(99);
  expect(epochs()[(result.best?.epoch ?? 0) - 1].metrics.val_recall_20).toBe(result.metrics?.val?.recall_20);
  expect("train_acc" in epochs()[0].metrics).toBe(request.task?.loss === "bce");
  expect(linesOf("split.csv").slice(0, 2)).toEqual(["src,dst,split", expect.stringMatching(/^u\d+,i\d+,train$/)]);
});

it.each(["sage", "gcn", "gin"] as const)("finds the links within communities with %s", async (kind) => {
  const { result } = await trained(await communities(), { task, model: { kind, hidden: 16 }, stop: { epochs: 8 } });
  expect(result.metrics?.test?.auc).toBeGreaterThan(0.65);
});

it("cannot predict random pairs, though a mirror relation repeats them", async () => {
  const draws = new Draws(9);
  const pairs = Array.from({ length: 20_000 }, () => [...draws.integers(2, 2000)]);
  const noise = await imported({
    "edges.user.buys.item": ["src,dst", ...pairs].join("\n"),
    "edges.item.bought_by.user": ["src,dst", ...pairs.slice(100).map((pair) => pair.toReversed())].join("\n"),
  });
  const { result } = await trained(noise, {
    task: { relation: ["user", "buys", "item"], sharedNegatives: 32, decoder: "neighbors" },
    stop: { epochs: 2 },
  });
  expect(Math.abs((result.metrics?.test?.auc ?? 0) - 0.5)).toBeLessThan(0.03);
});

describe.for(BACKENDS.filter(({ name }, i) => name !== BACKENDS[i - 1]?.name))("on $title", ({ name, missing }) => {
  it.skipIf(missing).each([SAMPLED, { kind: "full" as const, batchSize: 300 }])(
    "trains as js does, and resumes exactly, with %j",
    async (sampler) => {
      const request = {
        task: { ...task, sharedNegatives: 16, decoder: sampler.kind === "full" ? "neighbors" : "dot" },
        model: { hidden: 8, dropout: 0.2 },
        sampler,
        stop: { steps: 5 },
      };
      const straight = await trained(dataset, { ...request, runtime: { backend: name } });
      const stopped = start(straight.spec, dataset, { cancelAfterStep: 2 });
      await expect(stopped.outcome).rejects.toThrow("cancelled");
      const resumed = await start(straight.spec, dataset, { checkpointFile: stopped.checkpoints.at(-1)?.file }).outcome;
      expect(fileBits(resumed.model?.file ?? "")).toBe(fileBits(straight.modelFile));
      const plain = await trained(dataset, { ...request, runtime: { backend: "js" } });
      expect(straight.result.metrics?.test?.loss).toBeCloseTo(plain.result.metrics?.test?.loss ?? 0, 2);
    },
  );
});

it("fills in a spec that is itself a request for the same job", () => {
  const spec = specOf(dataset, { task, model: {}, stop: {} });
  expect(spec).toMatchObject({
    task: {
      relation: ["user", "buys", "item"],
      exclude: "pair",
      loss: "contrastive",
      sharedNegatives: ITEMS,
      negatives: 0,
      decoder: "neighbors",
    },
    model: { kind: "lightgcn", hidden: 64 },
    features: { embedding: 64, types: { item: { columns: ["a", "b", "c", "d"], embedding: 64 } } },
    sampler: { kind: "full" },
    stop: { epochs: 25, patience: 8 },
  });
  expect(specOf(dataset, { task, model: { kind: "sage" }, stop: {} })).toMatchObject({
    task: { sharedNegatives: 512, decoder: "dot" },
    model: { hidden: 64, skip: true },
    sampler: { kind: "neighbor", fanouts: [-1, -1] },
    stop: { epochs: 40, patience: 5 },
  });
  expect(specOf(dataset, spec)).toEqual(spec);
  expect(specOf(dataset, { task: { loss: "bce" } }).task).toMatchObject({ negatives: 3, sharedNegatives: 0 });
});

it.each<[Partial<TrainRequest>, RegExp]>([
  [{ task: { relation: ["user", "likes", "item"] } }, /It has \["user","buys","item"\]/],
  [{ task: { ...task, target: "a" } }, /Remove task.target/],
  [{ task: { ...task, nodeType: "item" } }, /start from "user"/],
  [{ task: { exclude: "reverse-id" } }, /"reverse-types"/],
  [{ task: { loss: "bce", temperature: 1 } }, /does not apply/],
  [{ task: { negatives: 0, sharedNegatives: 0 } }, /nothing to learn/],
  [{ task: { ...task, metric: "acc" } }, /recall_20/],
  [{ task, sampler: { kind: "gas" } }, /node tasks only/],
  [{ task: { kind: "node-regression", nodeType: "item", target: "a", negatives: 2 } }, /applies to links/],
])("refuses %j", (request, message) => {
  expect(() => specOf(dataset, request)).toThrow(message);
});

const complete = (size: number, copies = 1) =>
  imported({
    "edges.user.buys.item": [
      "src,dst",
      ...Array.from({ length: copies * size * size }, (_, e) => [e % size, Math.floor(e / size) % size]),
    ].join("\n"),
  });

it("takes no pair that the split leaves out for a negative, and finishes where there are none", async () => {
  const split = { train: { fraction: 0.3 }, val: { fraction: 0.1 }, test: { fraction: 0.1 } };
  const { result } = await trained(await complete(10), { task, split });
  expect(result).toMatchObject({
    evaluationNegatives: 0,
    metrics: { test: { auc: Number.NaN, recall_20: Number.NaN } },
  });
});

it("sizes its batches by pairs, however often they are listed", async () => {
  expect(specOf(await complete(10, 15), { task }).sampler.batchSize).toBe(10);
});

it("takes a preset's model and sampler", () => {
  const spec = specOf(dataset, expandTrainPreset({ dataset: "d", preset: "labor", task }, dataset.report));
  expect(spec).toMatchObject({ model: { layers: 3, hidden: 256 }, sampler: { kind: "labor" }, stop: { patience: 10 } });
  expect(spec.stop.target).toBeUndefined();
});
