// An ensemble against its members' own answers, and a refit against a plain job on all the labels.
import path from "node:path";
import { describe, expect, it } from "vitest";
import { openDataset } from "../../../src/datasets/store/open.js";
import { memberFiles, storedHead } from "../../../src/engine/network/ensemble-file.js";
import { recordedParts } from "../../../src/engine/splits/record.js";
import { readTensorFile, writeTensorFile } from "../../../src/engine/storage/safetensors.js";
import { taskOf } from "../../../src/engine/tasks/table.js";
import { chooseMembers } from "../../../src/engine/training/ensemble/choose.js";
import { combine } from "../../../src/engine/training/ensemble/combine.js";
import { fitMember } from "../../../src/engine/training/ensemble/member.js";
import { inspectModel } from "../../../src/jobs/runs/predict.js";
import { resolveInferenceSpec } from "../../../src/planning/inference.js";
import { resolveInheritedSpec } from "../../../src/planning/inherited.js";
import { resolveSearchSpec } from "../../../src/planning/search/resolve.js";
import type { Prediction } from "../../../src/spec/prediction.js";
import { importSource, newFolder } from "../../datasets/uploads.js";
import { ONE_OF_EACH, onEveryBackend } from "../../engine/backends.js";
import { expectWithin } from "../../engine/closeness.js";
import { refusal } from "../../planning/defaults/specs.js";
import { ask, DAYS, day, numbersOf, random, upload, world } from "./events.js";
import { fileBits, specOf, start, trained } from "./in-process.js";

const SIZE = 160;
const next = random(3);
const nodes = Array.from({ length: SIZE }, (_, v) => ({
  id: `n${v}`,
  x: (v % 4 ? 0 : 40) + next(100),
  y: 20 * (v % 3) + next(60),
  rare: v % 4 ? "no" : "yes",
  kind: `c${v % 3}`,
  tags: ["a", "a|b", "b|c"][v % 3],
  amount: 10 * (v % 3) + next(9),
  split: ["train", "train", "train", "val", "test"][v % 5],
}));
const edges = nodes.flatMap(({ id }, v) => [0, 1, 2].map(() => ({ src: `n${3 * next(53) + (v % 3)}`, dst: id })));
const graph = await upload({ nodes, edges });
const payments = world(5);
const timed = await upload({ nodes: payments.nodes, edges: payments.edges });
const ids = nodes.map(({ id }) => id);
const tested = nodes.filter(({ split }) => split === "test");
const facts = ({ report }) => ({ id: "ds_1", name: "d", report });
const mean = (values: number[]): number => values.reduce((a, b) => a + b, 0) / values.length;
const meanOf = (lists: Float32Array[]) => lists[0].map((_, i) => mean(lists.map((list) => list[i])));

const job = (task, more = {}) => ({
  task,
  features: { columns: ["x", "y"] },
  model: { kind: "sage", hidden: 8 },
  stop: { epochs: 6 },
  optimizer: { learningRate: 0.05 },
  ...more,
});
const SUBGRAPHS = { model: { hidden: 8 }, sampler: { fanouts: [2, 2], batchSize: 64 }, stop: { steps: 3 } };
const FORECAST = { ...SUBGRAPHS, task: { forecast: { of: "count", table: "edge", path: ["src"], window: "7d" } } };
const FRAUD = { ...SUBGRAPHS, task: { target: "fraud" } };

/** The ensemble of two, and the two jobs that its members should equal. */
async function pair(dataset, request) {
  const both = await trained(dataset, { ...request, ensemble: 2 });
  const alone = [];
  for (const seed of [1, 2]) alone.push(await trained(dataset, { ...request, seed, split: both.spec.split }));
  return { both, alone };
}

async function expectResumes(dataset, spec, steps: number[], files = {}) {
  const whole = await start(spec, dataset, files).outcome;
  let from = files;
  for (const cancelAfterStep of steps) {
    const run = start(spec, dataset, { ...from, cancelAfterStep });
    await expect(run.outcome).rejects.toThrow("cancelled");
    from = { checkpointFile: run.checkpoints.at(-1).file };
  }
  const resumed = await start(spec, dataset, from).outcome;
  expect(fileBits(resumed.model.file)).toBe(fileBits(whole.model.file));
  expect(resumed.result.metrics).toEqual(whole.result.metrics);
  expect(resumed.warnings).toEqual(whole.warnings);
}

describe("an ensemble", () => {
  it.each([
    ["classes", { target: "kind" }],
    ["weighted classes", { target: "kind", classWeight: { c0: 3 } }],
    ["labels", { target: "tags" }],
    ["values", { target: "amount", kind: "node-regression" }],
    ["amounts", { target: "amount", kind: "node-regression", loss: "tweedie" }],
  ])("answers with the mean of its members' %s", async (_, task) => {
    const { both, alone } = await pair(graph, job(task));
    const add = { nodes: [{ id: "new", values: { x: 5, y: 70 } }], edges: [{ src: "n1", dst: "new" }] };
    const question = { nodes: [...ids, "new"], add, embeddings: true };
    const answers = await ask(both, graph, question);
    const each = alone.map((run) => ask(run, graph, question));
    expect(numbersOf(each[0])).not.toEqual(numbersOf(each[1]));
    expectWithin(numbersOf(answers), meanOf(each.map(numbersOf)), 1e-5);
    expect(answers[0].embedding).toEqual(each.flatMap(([first]) => first.embedding));
    if (!answers[0].values) return;
    const served = numbersOf(await ask(both, graph, { nodes: tested.map(({ id }) => id) }));
    const errors = tested.map(({ amount }, i) => Math.abs(served[i] - amount));
    expect(both.result.metrics.test.mae).toBeCloseTo(mean(errors), 4);
  });

  it("chooses its threshold on the mean, and scores what it serves", async () => {
    const run = await trained(
      graph,
      job({ target: "rare", threshold: "validation" }, { ensemble: 3, baselines: true }),
    );
    const { threshold, metrics, confusion, baselines, members } = run.result;
    const answers = await ask(run, graph, { nodes: [...ids, "unknown"] });
    expect(answers.pop().error.code).toBe("unknown-node");
    const rows = nodes.map((node, v) => ({ ...node, label: answers[v].label, p: answers[v].probabilities.yes }));
    expect(rows.map(({ label }) => label)).toEqual(rows.map(({ p }) => (p >= threshold.probability ? "yes" : "no")));
    const val = rows.filter(({ split }) => split === "val");
    const f1At = (cut: number) =>
      (2 * val.filter(({ p, rare }) => p >= cut && rare === "yes").length) /
      (val.filter(({ p }) => p >= cut).length + val.filter(({ rare }) => rare === "yes").length);
    expect(f1At(threshold.probability)).toBe(Math.max(...val.map(({ p }) => f1At(p))));
    const test = rows.filter(({ split }) => split === "test");
    expect(metrics.test.loss).toBeCloseTo(mean(test.map(({ p, rare }) => -Math.log(rare === "yes" ? p : 1 - p))), 5);
    const count = (actual, predicted) =>
      test.filter(({ rare, label }) => rare === actual && label === predicted).length;
    expect(confusion.counts).toEqual(["no", "yes"].map((a) => ["no", "yes"].map((b) => count(a, b))));
    expect(baselines.majority.acc).toBe(0.75);

    expect(members.map(({ spec }) => spec.seed)).toEqual([1, 2, 3]);
    expect(run.epochs().map(({ epoch }) => epoch)).toEqual(Array.from({ length: 18 }, (_, i) => i + 1));
    expectWithin(
      run.progress.map(({ fraction }) => fraction),
      run.progress.map((_, i) => (i + 1) / 18),
      1e-6,
    );
  });

  it("averages forecasts and edges, as of any time and in inference jobs", async () => {
    const forecasts = await pair(timed, FORECAST);
    const question = { nodes: ["a1", "a2"], asOf: day(30) };
    const answers = await ask(forecasts.both, timed, question);
    const each = forecasts.alone.map((run) => ask(run, timed, question));
    expectWithin(numbersOf(answers), meanOf(each.map(numbersOf)), 1e-5);
    expect(answers[0].window).toEqual(each[0][0].window);

    const { both, alone } = await pair(timed, FRAUD);
    const outputs = [];
    let served: Prediction[] | undefined;
    for (const { spec, modelFile } of [both, ...alone]) {
      const request = { type: "inference", model: "m", embeddings: true } as const;
      const run = start(resolveInferenceSpec(request, { id: "m", spec }, facts(timed)).spec, timed, { modelFile });
      await run.outcome;
      const headers = run.linesOf("output.csv")[0].split(",");
      const rows = run.linesOf("output.jsonl").map((line) => JSON.parse(line));
      expect(headers.filter((name) => name.startsWith("embedding_"))).toHaveLength(rows[0].embedding.length);
      outputs.push(numbersOf(rows));
      served ??= rows;
    }
    expect(outputs[0]).toHaveLength(2 * payments.edges.length);
    expectWithin(outputs[0], meanOf(outputs.slice(1)), 1e-6);
    const test = both
      .linesOf("split.csv")
      .map((line) => line.split(","))
      .filter((cells) => cells[3] === "test");
    const times = new Set(test.map((cells) => cells[2]));
    const losses = served
      .filter(({ time }) => times.has(time))
      .map(({ probabilities }, i) => -Math.log(probabilities[test[i][4]]));
    expect(both.result.metrics.test.loss).toBeCloseTo(mean(losses), 5);
  });

  it("takes members of other kinds, features, samplers and losses, and gives a lone one as it is", async () => {
    const task = { target: "amount", kind: "node-regression" };
    const requests = [
      job({ ...task, loss: "tweedie" }),
      job(task, {
        model: { kind: "gcn", hidden: 4 },
        features: { columns: ["y"] },
        sampler: { kind: "gas", parts: 4 },
      }),
    ];
    const alone = [];
    for (const request of requests) alone.push(await trained(graph, request));
    const setting = { dataset: openDataset(graph.folder), scratchFolder: newFolder(), partitionFolder: newFolder() };
    const examples = await taskOf(alone[0].spec.task).prepare(alone[0].spec, setting);
    const host = { signal: new AbortController().signal, emit() {}, progress() {} };
    const members = [];
    for (const { spec } of alone) members.push(await fitMember(examples, spec, host));
    expect(Object.keys(members[0].result.metrics)).toEqual(["val"]);

    const { model, result } = await combine(examples, members, host);
    const modelFile = path.join(newFolder(), "mixed.safetensors");
    writeTensorFile(modelFile, model);
    const question = { nodes: tested.map(({ id }) => id) };
    const expected = meanOf(alone.map((run) => numbersOf(ask(run, graph, question))));
    expectWithin(numbersOf(await ask({ ...alone[0], modelFile }, graph, question)), expected, 1e-4);
    expect(result.metrics.test.mae).toBeCloseTo(mean(tested.map(({ amount }, i) => Math.abs(expected[i] - amount))), 4);
    await inspectModel(modelFile);

    const best = Number(alone[1].result.metrics.val.rmse < alone[0].result.metrics.val.rmse);
    const lone = await combine(examples, chooseMembers(examples, members, 1), host);
    expect(lone.model).toMatchObject(members[best].model);
    expect(lone.result.metrics.test.rmse).toBeCloseTo(alone[best].result.metrics.test.rmse, 5);
  });

  it("is refused for links, and as the start of another number of members", () => {
    const links = { task: { kind: "link-prediction" }, ensemble: 2 };
    expect(() => specOf(graph, links)).toThrow(refusal("inapplicable-option", "/ensemble", "links"));
    const parent = { id: "m", name: "m", version: 1, spec: specOf(graph, job({ target: "kind" }, { ensemble: 2 })) };
    expect(() => resolveInheritedSpec({ dataset: "d", ensemble: 3 }, parent, facts(graph))).toThrow(
      refusal("from-ensemble", "/ensemble", "ensemble of 2"),
    );
  });
});

describe("a refit", () => {
  const everyLabel = upload({ nodes: nodes.map((node) => ({ ...node, split: "train" })), edges });

  it("stores the model of a job on all the labels, as long as the best epoch", async () => {
    const request = job(
      { target: "amount", kind: "node-regression" },
      { sampler: { kind: "neighbor", batchSize: 32 } },
    );
    const heldOut = await trained(graph, { ...request, stop: { epochs: 40, patience: 2 } });
    const run = await trained(graph, { ...heldOut.spec, refit: true });
    const epochs = heldOut.result.best.epoch;
    expect(epochs).toBeLessThan(heldOut.result.epochs);
    expect(run.result).toMatchObject({ metrics: heldOut.result.metrics, refit: { examples: SIZE, steps: 5 * epochs } });
    expect(run.linesOf("split.csv")).toEqual(heldOut.linesOf("split.csv"));
    const plain = await trained(await everyLabel, { ...heldOut.spec, stop: { epochs } });
    expect(readTensorFile(run.modelFile).tensors).toEqual(readTensorFile(plain.modelFile).tensors);

    const parent = { id: "m", name: "m", version: 1, spec: run.spec };
    const asked = { dataset: "d", split: { kind: "random" }, stop: { epochs: 1 }, baselines: false } as const;
    const later = start(resolveInheritedSpec(asked, parent, facts(graph)).spec, graph, { modelFile: run.modelFile });
    expect(Object.keys((await later.outcome).result.metrics)).toEqual(["train"]);
  });

  it("keeps the held-out run's temperature and threshold", async () => {
    const task = { target: "rare", threshold: "validation", classWeight: "none" };
    const logOdds = (run, dataset) =>
      ask(run, dataset, { nodes: ids }).map(({ probabilities }) => Math.log(probabilities.yes / probabilities.no));
    const slope = (a: number[], b: number[]) => (Math.max(...a) - Math.min(...a)) / (Math.max(...b) - Math.min(...b));
    const request = (more, others = {}) => job({ ...task, ...more }, { checkpoint: { keep: "last" }, ...others });
    const heldOut = await trained(graph, request({}));
    const scale = slope(logOdds(heldOut, graph), logOdds(await trained(graph, request({ calibrate: false })), graph));
    expect(Math.abs(scale - 1)).toBeGreaterThan(0.05);
    const run = await trained(graph, request({}, { refit: true }));
    const raw = await trained(graph, request({ calibrate: false }, { refit: true }));
    expect(slope(logOdds(run, graph), logOdds(raw, graph))).toBeCloseTo(scale, 3);
    expect(storedHead(readTensorFile(run.modelFile))).toEqual(storedHead(readTensorFile(heldOut.modelFile)));

    const both = readTensorFile((await trained(graph, request({}, { ensemble: 2 }))).modelFile);
    const refitted = readTensorFile((await trained(graph, request({}, { ensemble: 2, refit: true }))).modelFile);
    expect(storedHead(refitted)).toEqual(storedHead(both));
    expect(readTensorFile(run.modelFile).tensors).toMatchObject(memberFiles(refitted)[0].tensors);
  });

  it("trains a forecast on every window, the latest too", async () => {
    const run = await trained(timed, { ...FORECAST, refit: true });
    const { identity } = taskOf(run.spec.task);
    const count = identity.count(openDataset(timed.folder), run.spec.task);
    expect([...recordedParts(readTensorFile(run.modelFile), count)]).toEqual(Array(count).fill(1));
    const starts = Array.from({ length: count }, (_, k) => day(DAYS - 1 - 7 * (k + 1)));
    const existing = starts.flatMap((time) => payments.nodes.filter((node) => node.time <= time));
    expect(run.result.refit.examples).toBe(existing.length);
  });

  it.each([
    ["edges", async () => timed, FRAUD],
    ["links", async () => graph, { ...SUBGRAPHS, task: { kind: "link-prediction" } }],
    ["timed links", async () => timed, { ...SUBGRAPHS, task: { kind: "link-prediction" } }],
    [
      "molecules",
      () => importSource({ catalog: "demo-molecules" }),
      { model: { kind: "gin", hidden: 4, layers: 1 }, stop: { steps: 2 } },
    ],
  ])("takes all the %s", async (_, open, request) => {
    const run = await trained(await open(), { ...request, refit: true });
    expect(run.result.metrics.test).toBeDefined();
    expect(run.result.refit.examples).toBe(run.linesOf("split.csv").length - 1);
    await inspectModel(run.modelFile);
  });
});

describe("an ensemble with a refit", () => {
  const BOTH = { ensemble: 2, refit: true, checkpoint: { keep: "last" }, stop: { epochs: 2 } };

  onEveryBackend(({ name: backend }) => {
    it("resumes exactly from every step", async () => {
      const spec = specOf(graph, job({ target: "rare" }, { ...BOTH, sampler: { kind: "full" }, runtime: { backend } }));
      await expectResumes(graph, spec, [1, 2, 3, 4, 5, 6, 7]);
    });
  }, ONE_OF_EACH);

  it("resumes exactly under gas, and from a stored model that is gone", async () => {
    const sampler = { kind: "gas", parts: 2, batchSize: 1 };
    await expectResumes(graph, specOf(graph, job({ target: "kind" }, { ...BOTH, sampler })), [1, 5, 7, 9, 13]);
    const first = await trained(graph, job({ target: "kind" }, { split: { kind: "random" } }));
    const parent = { id: "m", name: "m", version: 1, spec: first.spec };
    const { spec } = resolveInheritedSpec({ dataset: "d", seed: 5, baselines: false, ...BOTH }, parent, facts(graph));
    await expectResumes(graph, spec, [1, 3, 5], { modelFile: first.modelFile });
  });
});

it.each([1, 3])("refits what a search for %i members chose", async (ensemble) => {
  const request = {
    ...job({ target: "kind" }),
    dataset: "d",
    seed: 1,
    baselines: false,
    search: { trials: 3 },
    ensemble,
  };
  const outcomeOf = (refit: boolean) =>
    start(resolveSearchSpec({ ...request, refit }, facts(graph)).spec, graph).outcome;
  const heldOut = await outcomeOf(false);
  const { result, model } = await outcomeOf(true);
  expect(result).toMatchObject({ metrics: heldOut.result.metrics, refit: { examples: SIZE } });
  expect(model.spec.refit).toBe(true);
  expect(memberFiles(readTensorFile(model.file))).toHaveLength(model.spec.ensemble ?? 1);
  await inspectModel(model.file);
});
