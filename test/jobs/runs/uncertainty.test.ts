// What a job reports of coverage and thresholds, against what its model then serves.
import path from "node:path";
import { expect, it } from "vitest";
import { checkModelFile } from "../../../src/engine/serving/model-check.js";
import { readTensorFile, writeTensorFile } from "../../../src/engine/storage/safetensors.js";
import { openPredictor } from "../../../src/jobs/runs/predict.js";
import { resolveInferenceSpec } from "../../../src/planning/inference.js";
import { resolveQuestion } from "../../../src/planning/question.js";
import { imported, newFolder } from "../../datasets/uploads.js";
import { ask, random, upload } from "./events.js";
import { start, trained } from "./in-process.js";

const KEY = "nodewise.uncertainty";
const next = random(8);
const nodes = Array.from({ length: 600 }, (_, v) => {
  const x = (v % 4 ? 0 : 60) + next(100);
  const split = ["train", "val", "test"][v % 3];
  const tags = ["a", "a|b", "b|c"][Math.floor((x + next(60)) / 75)];
  return { id: `n${v}`, x, rare: v % 4 ? "no" : "yes", amount: next(x + 1), tags, split };
});
const graph = await upload({ nodes, edges: nodes.map(({ id }) => ({ src: `n${next(600)}`, dst: id })) });
const [val, test] = ["val", "test"].map((part) => nodes.filter(({ split }) => split === part));
const idsOf = (rows) => rows.map(({ id }) => id);
const mean = (values) => values.reduce((a, b) => a + Number(b), 0) / values.length;
const job = (task, more = {}) => ({
  task,
  features: { columns: ["x"] },
  model: { kind: "sage", hidden: 8 },
  stop: { epochs: 12 },
  optimizer: { learningRate: 0.05 },
  ...more,
});

it("serves an ensemble's intervals as it reported them, in calls and in files, and a refit keeps them", async () => {
  const request = job({ target: "amount", kind: "node-regression", spreadResiduals: true }, { ensemble: 2 });
  const run = await trained(graph, request);
  const answers = await ask(run, graph, { nodes: idsOf(test), coverage: 0.9 });
  const ends = answers.map(({ intervals }) => intervals.amount);
  const { reached, width } = run.result.coverage;
  expect(mean(ends.map(([low, high], i) => low <= test[i].amount && test[i].amount <= high))).toBe(reached);
  expect(mean(ends.map(([low, high]) => high - low))).toBeCloseTo(width, 2);
  expect(Math.abs(reached - 0.9)).toBeLessThan(0.08);
  expect(Math.min(...ends.flat())).toBe(0);
  expect(() => ask(run, graph, { nodes: ["n1"], coverage: 0.999 })).toThrow(
    "999 validation examples, and the model has 150",
  );
  expect(() => ask(run, graph, { nodes: ["n1"], threshold: 0.5 })).toThrow("predicts numbers");

  const asked = { type: "inference" as const, model: "m", nodes: [test[0].id], coverage: 0.9 };
  const { spec } = resolveInferenceSpec(
    asked,
    { id: "m", spec: run.spec },
    { id: "ds_1", name: "d", report: graph.report },
  );
  const inference = start(spec, graph, { modelFile: run.modelFile });
  await inference.outcome;
  const [headers, cells] = inference.linesOf("output.csv").map((line) => line.split(","));
  expect(["low_amount", "high_amount"].map((name) => Number(cells[headers.indexOf(name)]))).toEqual(ends[0]);

  const file = readTensorFile(run.modelFile);
  const refitted = await trained(graph, { ...request, refit: true });
  expect(readTensorFile(refitted.modelFile).metadata[KEY]).toBe(file.metadata[KEY]);

  const { [KEY]: kept, ...metadata } = file.metadata;
  checkModelFile(() => file);
  const forged = { ...metadata, [KEY]: kept.replace('"scores":[', '"scores":[99,') };
  expect(() => checkModelFile(() => ({ ...file, metadata: forged }))).toThrow("not in order");
  const earlier = { ...run, modelFile: path.join(newFolder(), "earlier.safetensors") };
  writeTensorFile(earlier.modelFile, { ...file, metadata });
  expect((await ask(earlier, graph, { nodes: [test[0].id] }))[0].values).toEqual(answers[0].values);
  expect(() => ask(earlier, graph, { nodes: ["n1"], coverage: 0.9 })).toThrow("Train it again");
});

it("reaches a wanted precision or recall, and draws the curves of what it serves", async () => {
  const run = await trained(graph, job({ target: "rare", threshold: { precision: 0.9 } }));
  const ratesOf = (rows, threshold?) => {
    const answers = ask(run, graph, { nodes: idsOf(rows), threshold });
    const alarms = rows.filter((_, i) => answers[i].label === "yes");
    const hits = alarms.filter(({ rare }) => rare === "yes").length;
    return { precision: hits / alarms.length, recall: hits / 50 };
  };
  const { threshold, curves, coverage } = run.result;
  expect(ratesOf(val)).toEqual(threshold.validation);
  expect(threshold.validation.precision).toBeGreaterThanOrEqual(0.9);
  expect(threshold.validation.recall).toBeLessThan(0.95);
  expect(ratesOf(val, { recall: 0.95 }).recall).toBeGreaterThanOrEqual(0.95);
  const point = curves.precisionRecall.at(-3);
  expect(ratesOf(test, point.threshold)).toEqual({
    precision: expect.closeTo(point.precision, 6),
    recall: point.recall,
  });

  const answers = ask(run, graph, { nodes: idsOf(test), coverage: 0.9 });
  const unlikely = test.flatMap(({ rare }, i) => (answers[i].probabilities.yes < 0.1 ? { ...answers[i], rare } : []));
  expect(curves.reliability[0]).toEqual({
    probability: expect.closeTo(mean(unlikely.map(({ probabilities }) => probabilities.yes)), 5),
    frequency: expect.closeTo(mean(unlikely.map(({ rare }) => rare === "yes")), 5),
    count: unlikely.length,
  });
  expect(mean(answers.map(({ set }, i) => set.includes(test[i].rare)))).toBe(coverage.reached);
  expect(mean(answers.map(({ set }) => set.length))).toBe(coverage.size);
});

it("gives sets that hold all of an item's labels", async () => {
  const run = await trained(graph, job({ target: "tags" }));
  const [answers, strict] = ask(run, graph, [
    { nodes: idsOf(test), coverage: 0.9 },
    { nodes: idsOf(test), threshold: 0.9 },
  ]);
  const reached = mean(answers.map(({ set }, i) => test[i].tags.split("|").every((tag) => set.includes(tag))));
  expect(reached).toBe(run.result.coverage.reached);
  expect(Math.abs(reached - 0.9)).toBeLessThan(0.08);
  for (const { labels, probabilities } of strict)
    expect(labels).toEqual(["a", "b", "c"].filter((tag) => probabilities[tag] >= 0.9));
});

it("covers molecules with logarithms and per-atom offsets", async () => {
  const rows = Array.from({ length: 90 }, (_, i) => {
    const carbons = 1 + (i % 30);
    const smiles = `${"C".repeat(carbons)}${["O", "N", "F"][Math.floor(i / 30)]}`;
    return { smiles, dose: 10 ** (carbons / 6 + next(100) / 100), energy: -40 * carbons + next(100) / 100 };
  });
  const molecules = await imported({
    molecules: ["smiles,dose,energy", ...rows.map((row) => Object.values(row).join())].join("\n"),
  });
  const run = await trained(molecules, {
    task: { target: ["dose", "energy"], transform: { dose: "log", energy: "none" } },
    split: { kind: "random", val: { count: 20 }, test: { count: 20 } },
    model: { kind: "gin", hidden: 8, layers: 1 },
    stop: { epochs: 1 },
  });
  const tested = rows.filter(({ smiles }) => run.linesOf("split.csv").includes(`${smiles},test`));
  const model = openPredictor({ modelFile: run.modelFile, scratchFolder: newFolder() });
  const answers = await model.predict({ smiles: tested.map(({ smiles }) => smiles), coverage: 0.9 });
  model.dispose();
  for (const name of ["dose", "energy"]) {
    const ends = answers.map(({ intervals }) => intervals[name]);
    const { reached, width } = run.result.coverage.targets[name];
    expect(mean(ends.map(([low, high], i) => low <= tested[i][name] && tested[i][name] <= high))).toBe(reached);
    expect(mean(ends.map(([low, high]) => high - low)) / width).toBeCloseTo(1, 3);
    expect(reached).toBeGreaterThanOrEqual(0.7);
  }
  const [{ intervals, values }] = answers;
  expect(Math.sqrt(intervals.dose[0] * intervals.dose[1]) / values.dose).toBeCloseTo(1, 5);
});

it("refuses both options for a model that ranks", () => {
  const task = { kind: "link-prediction", nodeType: "node", metric: "auc" };
  for (const option of [{ coverage: 0.9 }, { threshold: 0.5 }])
    expect(() => resolveQuestion(task, { pairs: [["a", "b"]], ...option })).toThrow("not probabilities");
});
