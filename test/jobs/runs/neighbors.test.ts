import { beforeAll, expect, it } from "vitest";
import { checkModelFile } from "../../../src/engine/serving/model-check.js";
import { readTensorFile } from "../../../src/engine/storage/safetensors.js";
import { Lead } from "../../../src/engine/targets/skill.js";
import { linkTask } from "../../../src/engine/tasks/link/options.js";
import { neighborsBaselineWarnings } from "../../../src/engine/tasks/link/warnings.js";
import { loadPredictor } from "../../../src/jobs/runs/predict.js";
import type { TrainRequest } from "../../../src/spec/job-request.js";
import { sum } from "../../../src/spec/sums.js";
import { type Imported, imported, newFolder } from "../../datasets/uploads.js";
import { Draws } from "../../engine/draws.js";
import { range } from "../../engine/tasks/link/examples.js";
import { specOf, start, trained } from "./in-process.js";

const NODES = 300;
const TEAM = 6;
const task = { kind: "link-prediction" } as const;
const teamOf = (v: number) => Math.floor(v / TEAM);

/** Everybody knows all of their team. The columns are noise. */
function teams(columns = 2, weights = false): Promise<Imported> {
  const draws = new Draws(4);
  const nodes = range(NODES).map((v) => [v, ...draws.floats(columns)]);
  const edges = range(NODES).flatMap((v) => range(v % TEAM).map((i) => [v, v - 1 - i, ...(weights ? [1 + i] : [])]));
  return imported({
    nodes: [["id", ...range(columns).map((c) => `x${c}`)], ...nodes].join("\n"),
    edges: [weights ? "src,dst,weight" : "src,dst", ...edges].join("\n"),
  });
}

let dataset: Imported;
beforeAll(async () => {
  dataset = await teams();
});

const quick = { model: { hidden: 2 }, stop: { steps: 2 }, baselines: true };

it("finds team mates by their common neighbours, and serves the formula with the weight that it reports", async () => {
  const { result, modelFile } = await trained(dataset, { ...quick, task, refit: true });
  expect(result.baselines?.neighbors.recall_20).toBeGreaterThan(0.9);
  expect(result.metrics?.test?.recall_20).toBeGreaterThanOrEqual(result.baselines?.neighbors.recall_20 ?? 1);
  expect(result.baselines?.mlp.recall_20).toBeLessThan(0.3);

  const model = await loadPredictor({ modelFile, datasetFolder: dataset.folder, scratchFolder: newFolder() });
  const ids = range(NODES).map(String);
  const vectors = (await model.predict({ nodes: ids, embeddings: true })).map(({ embedding = [] }) => embedding);
  const { statistic = "", weight = 0 } = result.neighborWeight ?? {};
  const share = { commonNeighbors: 1, adamicAdar: 1 / Math.log(TEAM - 1), resourceAllocation: 1 / (TEAM - 1) }[
    statistic
  ];
  const others = range(NODES).slice(1);
  const expected = (v: number) =>
    sum(vectors[0].map((x, i) => x * vectors[v][i])) / 0.15 + (teamOf(v) ? 0 : weight * Math.sqrt((TEAM - 2) * share));
  const near = (v: number) => expect.closeTo(expected(v), 4 - Math.log10(1 + weight));
  const pairs = await model.predict({ pairs: others.map((v) => ["0", `${v}`]) });
  expect(pairs.map(({ score }) => score)).toEqual(others.map(near));
  const [{ top = [] }] = await model.predict({ nodes: ["0"], topK: 8, known: "include" });
  const best = others.toSorted((a, b) => expected(b) - expected(a)).slice(0, 8);
  expect(top.map(({ score }) => score)).toEqual(best.map(near));
  model.dispose();

  // An imported file is checked so, and would rank by dot products alone if it could lack the weight.
  const file = readTensorFile(modelFile);
  expect(() => checkModelFile(() => file)).not.toThrow();
  const { "neighbors.weight": _, ...tensors } = file.tensors;
  expect(() => checkModelFile(() => ({ ...file, tensors }))).toThrow(/neighbors\.weight/);
});

it("warns when a model does not reach the baseline", async () => {
  const spec = specOf(dataset, { ...quick, task: { ...task, decoder: "dot" } });
  const { warnings } = await start(spec, dataset).outcome;
  expect(warnings).toContainEqual(expect.stringMatching(/does not reach the .* "neighbors" baseline.*task.decoder/));
});

it("does not warn of a gap that chance could make", () => {
  // Of 100 sources, some find their link only by the baseline, and the others only by the model.
  const warningsAfter = (lost: number) => {
    const lead = new Lead();
    for (const source of range(100)) lead.add([0, Number(source < lost)], [0, Number(source >= lost)]);
    const baseline = { scores: { recall_20: lost / 100 }, lead };
    return neighborsBaselineWarnings(linkTask(specOf(dataset, { task })), { recall_20: 1 - lost / 100 }, baseline);
  };
  // A fair coin's 100 tosses deviate by 5.
  expect([55, 65].map((lost) => warningsAfter(lost).length)).toEqual([0, 1]);
});

it("reads no link that a time split hides for its blank time", async () => {
  // Only the link without a time, which may be the latest, gives a held-out pair a common neighbour.
  const edges = range(100).flatMap((t) =>
    [1, "", 2 + (t % 2)].map((time, i) => [3 * t + i, 3 * t + ((i + 1) % 3), time]),
  );
  const triangles = await imported({ edges: ["src,dst,time", ...edges].join("\n") });
  const split = { kind: "time", val: { from: 2 }, test: { from: 3 } } as const;
  const { result } = await trained(triangles, { ...quick, task: { ...task, asOf: "end" }, split });
  expect(result.baselines?.neighbors.auc).toBe(0.5);
});

it("reads no held-out link", async () => {
  // Each triangle has one link in training, so only a held-out one could make a common neighbour.
  const edges = range(100).flatMap((t) =>
    ["train", "val", "test"].map((part, i) => [3 * t + i, 3 * t + ((i + 1) % 3), part]),
  );
  const triangles = await imported({ edges: ["src,dst,split", ...edges].join("\n") });
  const { result } = await trained(triangles, { ...quick, task });
  expect(result.baselines?.neighbors.auc).toBe(0.5);
  expect(result.neighborWeight?.weight).toBe(0);
});

it("defaults to a linear model only for many inputs, and leaves what a request names", async () => {
  const wide = await teams(130);
  const chosen = (data: Imported, request: Partial<TrainRequest> = {}) => {
    const spec = specOf(data, { task, model: {}, ...request });
    expect(specOf(data, spec)).toEqual(spec);
    return [spec.model.kind, spec.task.decoder];
  };
  expect(chosen(wide)).toEqual(["lightgcn", "neighbors"]);
  expect(chosen(wide, { task: { decoder: "distmult" } })).toEqual(["lightgcn", "distmult"]);
  expect(chosen(wide, { model: { kind: "gcn" } })).toEqual(["gcn", "dot"]);
  for (const request of [{ model: { skip: true } }, { sampler: { fanouts: [3] } }, { features: { columns: ["x0"] } }])
    expect(chosen(wide, request)).toEqual(["sage", "neighbors"]);
  expect(chosen(await teams(130, true))).toEqual(["sage", "neighbors"]);
});
