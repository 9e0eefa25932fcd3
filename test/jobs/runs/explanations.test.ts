// The oracle for an effect is a plain prediction on an upload that lacks the edge, or with the column set to a typical value.

import * as tf from "@tensorflow/tfjs-core";
import { asyncBufferFromFile, parquetReadObjects } from "hyparquet";
import { describe, expect, it } from "vitest";
import { growthRules } from "../../../src/datasets/base/growth-rules.js";
import { explain } from "../../../src/engine/serving/explain.js";
import { ensureOutput } from "../../../src/jobs/runs/output-formats.js";
import { openPredictor } from "../../../src/jobs/runs/predict.js";
import { resolveInferenceSpec } from "../../../src/planning/inference.js";
import { resolveQuestion } from "../../../src/planning/question.js";
import { newFolder } from "../../datasets/uploads.js";
import { LAYERED_KINDS } from "../../engine/models/specs.js";
import { day, random, upload, world } from "./events.js";
import { start, trained } from "./in-process.js";
import { explainedInTime } from "./sliced.js";

const SIZE = 60;
const next = random(7);
const mean = (values: number[]): number => values.reduce((a, b) => a + b, 0) / values.length;
const nodes = Array.from({ length: SIZE }, (_, v) => ({
  id: `n${v}`,
  label: `c${v % 3}`,
  x: 10 * (v % 3) + next(20),
  city: v % 4 ? "Oslo" : "=Rome",
  split: ["train", "train", "train", "val", "test"][v % 5],
}));
const edges = [
  ...Array.from({ length: 110 }, () => ({ src: `n${next(SIZE)}`, dst: `n${next(SIZE)}` })),
  ...["54", "54", "45", "44", "48"].map(([u, v]) => ({ src: `n${u}`, dst: `n${v}` })),
];
const TYPICAL = { x: mean(nodes.filter(({ split }) => split === "train").map(({ x }) => x)), city: "Oslo" };
const BRIEF = { stop: { epochs: 2 }, features: { columns: ["x", "city"] } };

function quantityOf({ score, values, probabilities }, explained: string): number {
  if (!probabilities) return score ?? values[explained];
  const others = Object.entries<number>(probabilities).filter(([label]) => label !== explained);
  return Math.log(probabilities[explained] / others.reduce((total, [, p]) => total + p, 0));
}

async function served(tables, request, options = {}) {
  const dataset = await upload(tables, options);
  const run = await trained(dataset, request);
  const rules = growthRules(dataset.source, dataset.report);
  const open = ({ folder }) =>
    openPredictor({
      modelFile: run.modelFile,
      datasetFolder: folder,
      trainedFolder: dataset.folder,
      scratchFolder: newFolder(),
      growing: true,
    });
  const model = open(dataset);
  const asked = (question) => ({ ...resolveQuestion(run.spec.task, question), rules });
  const why = async (question, more = {}) => (await explain(model, asked(question), more))[0];

  async function expectFall(explanation, { effect }, question, changed?) {
    const other = changed ? open(await upload({ ...tables, ...changed }, options)) : model;
    const [answer] = await other.predict(asked(question));
    if (changed) other.dispose();
    const { explained } = explanation;
    const whole = quantityOf(explanation, explained);
    expect(whole - quantityOf(answer, explained)).toBeCloseTo(effect, 3.5 - Math.log10(1 + Math.abs(whole) / 10));
  }

  /** Of the first edge, and the first that touches no asked node. */
  async function expectEdges(explanation, question, bothWays: boolean) {
    const ends = [question.nodes, question.pairs].flat(2);
    const far = explanation.edges.find(({ src, dst }) => !ends.includes(src) && !ends.includes(dst));
    for (const edge of [explanation.edges[0], far]) {
      const part = edge.srcType ? `edges.${edge.srcType}.${edge.relation}.${edge.dstType}` : "edges";
      const names = [`${edge.src} ${edge.dst}`, ...(bothWays ? [`${edge.dst} ${edge.src}`] : [])];
      const isKept = ({ src, dst }) => !names.includes(`${src} ${dst}`);
      const add = question.add && { ...question.add, edges: question.add.edges.filter(isKept) };
      await expectFall(explanation, edge, { ...question, add }, { [part]: tables[part].filter(isKept) });
    }
  }

  async function expectColumns(explanation, question, typical) {
    for (const feature of explanation.features.filter(({ relation }) => !relation).slice(0, 2)) {
      const add = {
        nodes: tables.nodes.map(({ id }) => ({ id, values: { [feature.column]: typical[feature.column] ?? 0 } })),
      };
      await expectFall(explanation, feature, { ...question, add });
    }
  }
  return { ...run, dataset, model, asked, why, expectFall, expectEdges, expectColumns };
}

const N4 = { nodes: ["n4"] };

it.each(LAYERED_KINDS.filter((kind) => kind !== "mlp"))("gives the exact effects under %s", async (kind) => {
  const undirected = kind.length % 2 === 1;
  const request = { ...BRIEF, model: { kind, layers: 2, hidden: 8, ...(!undirected && { direction: "both" }) } };
  const { why, expectEdges, expectColumns } = await served({ nodes, edges }, request, { undirected });
  const live = tf.memory().numTensors;
  const explanation = await why(N4, { top: 30 });
  expect(tf.memory().numTensors).toBe(live);
  expect(explanation.features).toContainEqual({ column: "city", value: "=Rome", effect: expect.any(Number) });
  const names = explanation.edges.map(({ src, dst }) => (undirected ? [src, dst].sort() : [src, dst]).join());
  expect(new Set(names).size).toBe(names.length);
  await expectEdges(explanation, N4, undirected);
  await expectColumns(explanation, N4, TYPICAL);
});

it("explains a perceptron's binned number, vector, date and text", async () => {
  const rows = nodes.map(({ city: _, ...node }, v) => ({
    ...node,
    x: node.x ** 2,
    pair: `${v % 2};${v % 7}`,
    seen: day(v % 4),
    note: `a few words about node ${v} of kind ${v % 3}`,
  }));
  const training = [...rows.keys()].filter((v) => rows[v].split === "train");
  const meanOf = (cell: (v: number) => number): number => mean(training.map(cell));
  const features = { columns: ["x", "pair", "seen", "note"], bins: 4, degree: false };
  const request = { ...BRIEF, features, model: { kind: "mlp", hidden: 8 } };
  const { why, expectFall } = await served({ nodes: rows, edges }, request, { nodes: { types: { note: "text" } } });
  const explanation = await why(N4);
  const typical = {
    x: meanOf((v) => rows[v].x),
    pair0: [meanOf((v) => v % 2), 4],
    pair1: [0, meanOf((v) => v % 7)],
    seen: new Date(meanOf((v) => Date.parse(rows[v].seen))).toISOString(),
    note: "!!",
  };
  expect([explanation.features.length, explanation.edges]).toEqual([5, []]);
  for (const feature of explanation.features) {
    const values = { [feature.column]: typical[feature.column + (feature.index ?? "")] };
    await expectFall(explanation, feature, { ...N4, add: { nodes: [{ id: "n4", values }] } });
  }
});

it("names the types in a typed node's explanation", async () => {
  const items = Array.from({ length: 12 }, (_, i) => ({ id: `i${i}`, price: 3 * i }));
  const buys = Array.from({ length: 150 }, (_, e) => ({ src: `n${e % SIZE}`, dst: `i${(e + (e >> 4)) % 12}` }));
  const tables = { "nodes.user": nodes, "nodes.item": items, "edges.user.buys.item": buys };
  const request = { stop: { epochs: 2 }, task: { nodeType: "user", target: "label" } };
  const { why, expectEdges, expectFall } = await served(tables, request);
  const explanation = await why(N4, { top: 30 });
  await expectEdges(explanation, N4, false);
  const price = explanation.features.find(({ nodeType }) => nodeType === "item");
  const add = { nodes: items.map(({ id }) => ({ id, type: "item", values: { price: 16.5 } })) };
  await expectFall(explanation, price, { ...N4, add });
});

it("explains stored edges in a job, each by its own past", async () => {
  const payments = world(1).edges.slice(0, 90);
  const task = { kind: "edge-classification" as const, target: "fraud" };
  const dataset = await upload({ edges: payments });
  const { spec, modelFile } = await trained(dataset, { task, model: { hidden: 16, layers: 1 }, stop: { steps: 1 } });
  const facts = { id: "d", name: "d", report: dataset.report };
  const job = resolveInferenceSpec({ type: "inference", model: "m", explain: true }, { id: "m", spec }, facts);
  const run = start(job.spec, dataset, { modelFile });
  await run.outcome;
  const explanations = run.linesOf("output.jsonl").map((line) => JSON.parse(line));
  expect(explanations).toHaveLength(payments.length);
  expect(explanations.some(({ edges: causes }) => causes.length > 0)).toBe(true);
  for (const { src, dst, time, features, edges: causes } of explanations) {
    const amount = features.find(({ column }) => column === "amount").value;
    expect(payments).toContainEqual(expect.objectContaining({ src, dst, time: time.slice(0, 10), amount }));
    expect(causes.filter((cause) => cause.time > time)).toEqual([]);
  }
});

it("counts degrees, edges' columns and additions", async () => {
  const tables = { nodes, edges: edges.map((edge, e) => ({ ...edge, weight: 1 + (e % 4) })) };
  const request = {
    ...BRIEF,
    features: { ...BRIEF.features, degree: true },
    model: { kind: "sage", hidden: 8, direction: "undirected" },
  };
  const { why, expectEdges } = await served(tables, request);
  const add = {
    nodes: [{ id: "new", values: { x: 31 } }],
    edges: ["n4", "n9"].map((src) => ({ src, dst: "new", values: { weight: 2 } })),
  };
  const question = { nodes: ["new"], add };
  const explanation = await why(question);
  expect(explanation.features).toContainEqual({ column: "x", value: 31, effect: expect.any(Number) });
  expect(explanation.features).toContainEqual({ column: "weight", relation: "edge", effect: expect.any(Number) });
  await expectEdges(explanation, question, true);
});

it.each(["sparse", "dense"])("screens many %s columns, and leaves the model as it was", async (layout) => {
  const noise = () => (layout === "sparse" ? Number(next(25) === 0) : next(9) / 40);
  const words = (v) => Array.from({ length: 140 }, (_, w) => [`w${w}`, w >= 137 ? Number(v % 3 === w % 3) : noise()]);
  const wide = nodes.map(({ id, label }, v) => ({ id, label, ...Object.fromEntries(words(v)) }));
  const request = {
    model: { kind: "sage", hidden: 8, norm: "batch" },
    features: { scaling: "row" },
    stop: { epochs: 15 },
    optimizer: { learningRate: 0.03 },
  };
  const { dataset, why, expectColumns } = await served({ nodes: wide, edges }, request);
  expect(dataset.nodes.numbers[0].matrix.layout).toBe(layout);
  const screened = await why(N4, { top: 3 });
  // With this many to show, every column is tried.
  const all = await why(N4, { top: 100 });
  expect(screened.features).toEqual(
    all.features.slice(0, 3).map((feature) => ({ ...feature, effect: expect.closeTo(feature.effect, 3) })),
  );
  expect(await why(N4, { top: 3 })).toEqual(screened);
  await expectColumns(screened, N4, {});
});

it("finds one flagged payer among a thousand", async () => {
  const accounts = Array.from({ length: 80 }, (_, v) => ({ id: `a${v}`, label: v % 2 ? "bad" : "good", flag: 0 }));
  const payers = accounts.map((_, v) => ({ id: `p${v}`, label: "", flag: v % 2 }));
  const tables = { nodes: [...accounts, ...payers], edges: accounts.map(({ id }, v) => ({ src: `p${v}`, dst: id })) };
  const request = {
    model: { kind: "sage", layers: 1, direction: "in" },
    features: { columns: ["flag"], degree: false },
    stop: { epochs: 10 },
  };
  const { why, expectFall } = await served(tables, request);
  const crowd = Array.from({ length: 1000 }, (_, i) => ({ id: `c${i}`, values: { flag: Number(i === 613) } }));
  const add = { nodes: crowd, edges: crowd.map(({ id }) => ({ src: id, dst: "a0" })) };
  const explanation = await why({ nodes: ["a0"], add }, { target: "bad" });
  const [first] = explanation.edges;
  expect([explanation.explained, explanation.features[0].column, first.src]).toEqual(["bad", "flag", "c613"]);
  await expectFall(explanation, first, { nodes: ["a0"], add: { ...add, edges: add.edges.toSpliced(613, 1) } });
});

describe("of links", () => {
  const request = (relation?) => ({
    task: { kind: "link-prediction", relation, decoder: "neighbors" },
    model: { hidden: 8 },
    split: { val: { count: 0 } },
    stop: { epochs: 1 },
  });

  it("counts common neighbours, and explains a list by its first partner", async () => {
    const { why, expectEdges } = await served({ nodes, edges }, request(), { undirected: true });
    const pair = { pairs: [["n5", "n8"]] };
    const explanation = await why(pair, { top: 40 });
    expect([explanation.edges[0].src, explanation.edges[0].effect > 0]).toEqual(["n4", true]);
    await expectEdges(explanation, pair, true);
    const list = await why({ nodes: ["n5"] });
    expect(list.explained).toBe(list.top[0].id);
    expect(list.edges).toEqual((await why({ pairs: [["n5", list.explained]] })).edges);
  });

  it("names the uploaded relation of a typed graph", async () => {
    const buys = Array.from({ length: 90 }, (_, e) => ({ src: `n${e % 30}`, dst: `i${next(12)}` }));
    const tables = { "nodes.user": nodes.slice(0, 30), "edges.user.buys.item": buys };
    const { why, expectEdges } = await served(tables, request(["user", "buys", "item"]));
    const pair = { pairs: [["n1", "i3"]] };
    const explanation = await why(pair, { top: 30 });
    expect(new Set(explanation.edges.map(({ srcType, relation }) => `${srcType} ${relation}`))).toEqual(
      new Set(["user buys"]),
    );
    await expectEdges(explanation, pair, false);
  });
});

it("explains an ensemble's mean, in calls and in jobs", async () => {
  const request = {
    ...BRIEF,
    task: { target: "x", kind: "node-regression" },
    features: { columns: ["city"] },
    ensemble: 2,
  };
  const run = await served({ nodes, edges }, request, { undirected: true });
  const { why, model, asked, dataset, modelFile } = run;
  const explanation = await why(N4, { top: 20 });
  await run.expectEdges(explanation, N4, true);
  await run.expectColumns(explanation, N4, TYPICAL);
  await expect(why(N4, { target: "y" })).rejects.toThrow('It predicts "x"');
  const late = await explainedInTime(model, asked({ nodes: ["n4", "n5", "nobody"], explain: {} }), 0);
  expect(late.map(({ error }) => error?.code)).toEqual([undefined, "out-of-time", "unknown-node"]);
  expect(() => asked({ nodes: Array(101).fill("n4"), explain: {} })).toThrow("100 nodes");

  const job = { type: "inference" as const, model: "m", nodes: ["n4", "nobody"], explain: true, top: 1 };
  const { spec } = resolveInferenceSpec(
    job,
    { id: "m", spec: run.spec },
    { id: "d", name: "d", report: dataset.report },
  );
  const inference = start(spec, dataset, { modelFile });
  await inference.outcome;
  const {
    features,
    edges: [edge],
  } = await why(N4, { top: 1 });
  expect(JSON.parse(inference.linesOf("output.jsonl")[0])).toMatchObject({ features, edges: [edge] });
  const [header, row] = inference.linesOf("output.csv");
  expect(header).toContain(
    "explained,feature_1,feature_effect_1,edge_src_1,edge_dst_1,edge_relation_1,edge_effect_1,error",
  );
  expect(row).toContain(`x,city,${features[0].effect},${edge.src},${edge.dst},edge,${edge.effect},`);
  await ensureOutput(inference.outputFolder, "parquet");
  const [first] = await parquetReadObjects({
    file: await asyncBufferFromFile(`${inference.outputFolder}/output.parquet`),
  });
  expect(first).toMatchObject({ feature_1: "city", edge_src_1: edge.src, edge_effect_1: edge.effect });
});
