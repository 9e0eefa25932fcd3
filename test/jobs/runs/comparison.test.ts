// A job's held-out run beside a stored model, on planted signals. Expected scores come from the stored model's own answers.

import { describe, expect, it } from "vitest";
import { retrainingRequest } from "../../../src/cli/update/retraining.js";
import { storedSpec } from "../../../src/engine/network/model-file.js";
import { readTensorFile } from "../../../src/engine/storage/safetensors.js";
import { checkComparable } from "../../../src/planning/comparison.js";
import { resolveInheritedSpec } from "../../../src/planning/inherited.js";
import { resolveTrainSpec } from "../../../src/planning/train.js";
import { imported } from "../../datasets/uploads.js";
import { refusal } from "../../planning/defaults/specs.js";
import { ask, day, random, upload } from "./events.js";
import { fileBits, specOf, start, trained } from "./in-process.js";

const range = (count: number): number[] => Array.from({ length: count }, (_, i) => i);
const mean = (values: number[]): number => values.reduce((a, b) => a + b, 0) / values.length;
const SMALL = { model: { hidden: 8, layers: 1 }, stop: { steps: 30 }, optimizer: { learningRate: 0.05 } };
const FROZEN = { stop: { steps: 1 }, optimizer: { learningRate: 1e-9 } };

async function stored(dataset, request = {}) {
  return { ...(await trained(dataset, { ...SMALL, refit: true, ...request })), dataset };
}

/** A job that starts from `model`, and is compared with it. */
function further(model, dataset, request = {}, options = {}) {
  const { stop, optimizer, sampler } = model.spec;
  const asked = { dataset: "d", seed: 1, baselines: false, stop, optimizer, sampler, compare: "m", ...request };
  const parent = { id: "m", name: "d", version: 1, spec: model.spec };
  const { spec } = resolveInheritedSpec(asked, parent, { id: "ds_2", name: "d", report: dataset.report });
  const files = { modelFile: model.modelFile, trainedFolder: model.dataset.folder };
  return { spec, ...start(spec, dataset, { ...files, compared: files, ...options }) };
}

/** An update plans the model's own settings again, with its weights or without, so they cannot drift from day to day. */
function expectSameSettings({ spec }, { report }): void {
  const model = { id: "m", name: "d", version: 1, spec };
  const facts = { id: "ds_1", name: "d", report };
  const { from, ...request } = JSON.parse(JSON.stringify(retrainingRequest(model, "d", {})));
  expect(resolveInheritedSpec({ ...request, from }, model, facts).spec).toEqual({ ...spec, from, compare: "m" });
  expect(resolveTrainSpec(request, facts).spec).toEqual({ ...spec, compare: "m" });
}

async function compared(model, dataset, request = {}) {
  const run = further(model, dataset, request);
  const { result, warnings, model: made } = await run.outcome;
  const rows = run.linesOf("split.csv").map((line) => line.split(","));
  const part = (name: string): string[][] => rows.filter((cells) => cells.includes(name));
  return { ...result.comparison, result, warnings, part, spec: run.spec, modelFile: made.file, dataset };
}

/** Twenty nodes a day, whose label follows `x` by the rule of that day. */
function timedNodes(days: number, isYes: (x: number, on: number, v: number) => boolean) {
  const next = random(1);
  const nodes = range(20 * days).map((v) => {
    const x = next(100) - 50;
    const on = Math.floor(v / 20);
    return { id: `n${v}`, time: day(on), x, label: isYes(x, on, v) ? "yes" : "no" };
  });
  const edges = range(20 * days - 1).map((v) => ({ src: `n${v + 1}`, dst: `n${v >> 1}` }));
  return upload({ nodes, edges });
}

describe("timed nodes", async () => {
  const turning = (x: number, on: number): boolean => x > 0 === on < 10;
  const old = await stored(await timedNodes(10, turning), { task: { metric: "acc" } });
  const grown = await timedNodes(28, turning);

  it("finds the model better that has learned the new rule, by the stored model's own answers", async () => {
    const found = await compared(old, grown, {
      split: { val: { fraction: 0.4 }, test: { fraction: 0.3 } },
      stop: { steps: 90 },
    });
    expect([found.part("val")[0][1], found.part("test")[0][1]]).toEqual(
      [day(16), day(22)].map((on) => expect.stringContaining(on)),
    );
    const tested = found.part("test");
    const answers = ask(old, grown, { nodes: tested.map(([id]) => id) }, old.dataset);
    expect(found.comparedScore).toBeCloseTo(mean(answers.map(({ label }, i) => Number(label === tested[i][3]))), 6);
    expect(found).toMatchObject({
      verdict: "no-worse",
      examples: 120,
      metric: "acc",
      score: found.result.metrics.test.acc,
    });
    expect(found.score).toBeGreaterThan(found.comparedScore);
  });

  it("finds a model worse that was spoilt, and scores the same after a resume within its refit", async () => {
    const steady = await timedNodes(28, (x) => x > 0);
    const request = { optimizer: { learningRate: 0.5 }, stop: { steps: 2 }, task: { metric: "loss" }, refit: true };
    const found = await compared(old, steady, request);
    expect(found).toMatchObject({ verdict: "worse", metric: "loss" });
    expect(found.score).toBeCloseTo(found.result.metrics.test.loss, 3);
    const cut = further(old, steady, request, { cancelAfterStep: 3 });
    await expect(cut.outcome).rejects.toThrow("cancelled");
    const { result, model } = await start(cut.spec, steady, { checkpointFile: cut.checkpoints.at(-1).file }).outcome;
    expect([result.comparison, fileBits(model.file)]).toEqual([found.result.comparison, fileBits(found.modelFile)]);
  });

  it("has too few of a small day, or of a rare class, and holds out nothing that was trained on", async () => {
    const small = await compared(old, await timedNodes(13, turning), FROZEN);
    expect(small).toMatchObject({
      verdict: "too-few",
      examples: 20,
      detail: expect.stringContaining(`later than ${day(11)}`),
    });
    expect(small.score).toBeUndefined();
    expect(small.warnings.join()).not.toContain("too good");
    const lone = await compared(old, await timedNodes(11, turning), FROZEN);
    expect([lone.examples, lone.part("val").length, lone.part("test").length]).toEqual([0, 20, 0]);
    expect(lone.warnings.join()).toContain("no test part");
    const rare = await compared(old, await timedNodes(28, (x, on, v) => (on < 10 ? x > 0 : v % 20 === 0)), FROZEN);
    expect(rare).toMatchObject({ verdict: "too-few", detail: expect.stringContaining("commonest class") });
  });

  it("cannot tell of a model that came without its dataset", async () => {
    const compare = { compared: { modelFile: old.modelFile } };
    const other = await upload({
      nodes: range(40).map((v) => ({ id: `m${v}`, time: day(v), x: v, label: v % 2 ? "yes" : "no" })),
      edges: range(39).map((v) => ({ src: `m${v + 1}`, dst: `m${v}` })),
    });
    const { result } = await further(old, other, FROZEN, compare).outcome;
    expect(result.comparison).toMatchObject({ verdict: "unknown", examples: 0 });
  });

  it("refuses a model of another question", () => {
    const model = { name: "d", version: 1, spec: old.spec };
    for (const task of [{ target: "x" }, { asOf: "end" }, { labelDelay: "1d" }])
      expect(() => checkComparable(specOf(grown, { task }), model)).toThrow(
        refusal("not-comparable", "/compare", "d@1"),
      );
  });
});

it("gives a model nothing for having memorised its rows, although the test part holds them", async () => {
  // The labels are noise, which a vector for each node learns by heart.
  const coin = (v: number): string => "ab"[random(v + 7)(2)];
  const graph = (count: number) =>
    upload({
      nodes: range(count).map((v) => ({
        id: `n${v}`,
        label: coin(v),
        split: v % 10 === 0 ? "val" : v % 2 ? "test" : "train",
      })),
      edges: range(count - 1).map((v) => ({ src: `n${v + 1}`, dst: `n${v}` })),
    });
  const request = {
    model: { kind: "mlp" },
    features: { embedding: 8 },
    stop: { steps: 60, patience: null },
    checkpoint: { keep: "last" },
  };
  const old = await stored(await graph(1000), { ...request, task: { metric: "acc" } });
  const found = await compared(old, await graph(1300), FROZEN);
  expect(found.result.metrics.test.acc).toBeGreaterThan(0.8);
  expect(found.examples).toBe(150);
  expect(found.comparedScore).toBeLessThan(0.62);
});

/** Forty users who each buy twice a day, mostly of their own four of forty items. */
function purchases(days: number) {
  const next = random(2);
  return range(80 * days).map((e) => {
    const user = e % 40;
    const amount = next(100);
    const item = next(4) ? (user + 10 * next(4)) % 40 : next(40);
    return { src: `u${user}`, dst: `i${item}`, time: day(Math.floor(e / 80)), amount, large: Number(amount > 60) };
  });
}
const shop = (days: number) => upload({ "edges.user.buys.item": purchases(days) });
const labelled = (days: number) =>
  upload({
    edges: purchases(days).map(({ src, dst, time }) => ({ src, dst, time })),
    labels: purchases(days)
      .map(({ src, time, amount }) => ({ id: src, time, amount }))
      .filter((_, i) => i % 80 < 40),
  });
const FORECAST = { table: "buys", window: "1d" };
const untimedLinks = (count: number) =>
  upload({ edges: range(count).map((e) => ({ src: `n${e % 90}`, dst: `n${(e + 1 + Math.floor(e / 90)) % 90}` })) });
const molecules = (count: number) =>
  imported({
    molecules: range(count)
      .map((i) => `3\nid=m${i} energy=${3 * i + Math.sin(i)}\nO 0 0 0.1\nH ${0.9 + i / 900} 0 0.1\nH -0.24 0.93 0.2\n`)
      .join(""),
  });

// A job that leaves the weights as they are must tie with their model, and its score is the one that training reports.
it.each([
  ["edges", shop, 20, 26, { task: { target: "large", metric: "auc" } }, 160],
  ["an ensemble's edges", shop, 20, 26, { task: { kind: "edge-regression", target: "amount" }, ensemble: 2 }, 160],
  ["a table of labels", labelled, 20, 32, { task: { kind: "node-regression", target: "amount", after: "1d" } }, 160],
  [
    "a forecast",
    shop,
    20,
    29,
    { task: { nodeType: "user", forecast: { ...FORECAST, of: "sum", column: "amount" } } },
    120,
  ],
  ["lists", shop, 20, 29, { task: { nodeType: "user", forecast: { ...FORECAST, of: "list", column: "dst" } } }, 120],
  ["links that recur", shop, 20, 26, { task: { kind: "link-prediction", metric: "ndcg_20" } }, undefined],
  [
    "molecules",
    molecules,
    400,
    620,
    { task: { target: "energy" }, model: { kind: "gin", hidden: 8 }, split: { kind: "random" } },
    110,
  ],
])("compares %s", async (_, data, before, now, request, examples) => {
  const old = await stored(await data(before), { stop: { steps: 3 }, ...request });
  const found = await compared(old, await data(now), FROZEN);
  expectSameSettings(old, found.dataset);
  expect(found.metric, found.detail).toBe(old.spec.task.metric);
  if (examples) expect(found.examples).toBe(examples);
  expect(found.score / found.comparedScore, found.detail).toBeCloseTo(1, 3);
  expect(found.score / found.result.metrics.test[found.metric]).toBeCloseTo(1, 3);
  expect(found.warnings.join()).not.toContain("too good");
});

it("leaves out the examples within task.labelDelay of the last validated one", async () => {
  const old = await stored(await shop(20), { task: { target: "large", labelDelay: "2d" }, stop: { steps: 2 } });
  const found = await compared(old, await shop(28), FROZEN);
  expect(found.part("val").at(-1)[2] < day(24)).toBe(true);
  expect(found).toMatchObject({ examples: 160, after: expect.stringContaining(day(25)) });
});

it("compares links without times on the graph that lacks them", async () => {
  const old = await stored(await untimedLinks(900), {
    task: { kind: "link-prediction", metric: "recall_20" },
    stop: { steps: 3 },
  });
  const grown = await untimedLinks(1170);
  const found = await compared(old, grown, FROZEN);
  expect(found.examples, found.detail).toBe(found.part("test").length);
  expectSameSettings(old, grown);
  const tested = found.part("test");
  const sources = [...new Set(tested.map(([source]) => source))];
  const recalls = ask(old, old.dataset, { nodes: sources, topK: 20 }).map(({ id, top }) =>
    mean(
      tested.filter(([source]) => source === id).map(([, wanted]) => Number(top.some((item) => item.id === wanted))),
    ),
  );
  expect(found.comparedScore).toBeGreaterThan(0);
  expect(found.comparedScore).toBeCloseTo(mean(recalls), 6);
});

it("trains each member of a search's ensemble further with its own settings", async () => {
  const search = { trials: 4, space: { "model.hidden": [4, 6, 10, 12] } };
  const old = await stored(await shop(10), {
    task: { target: "amount" },
    model: { layers: 1 },
    stop: { steps: 3 },
    search,
    ensemble: 3,
  });
  const spec = storedSpec(readTensorFile(old.modelFile));
  const widths = ({ members }) => members.map((member) => member.spec.model.hidden);
  expect(new Set(widths(old.result)).size).toBeGreaterThan(1);
  const found = await compared({ ...old, spec }, await shop(16), { refit: true });
  expect([widths(found.result), found.examples]).toEqual([widths(old.result), 160]);
});
