// A filtered top-20 among a million items, through a loaded model's whole predict call, beside PyTorch's masked topk.
// Each list is held against one that this file works out from the model's embeddings and its own copy of the columns.
// node bench/recommend.mjs [--items 1000000] [--width 64] [--k 20] [--threads 2] [--calls 40] [--checks 3] [--alone]
// With --keep FOLDER, the dataset and the model stay there for later runs of the same sizes.
//
// The scan is exact, and the times are medians without HTTP. PyTorch's is its product and topk alone, with the mask
// ready. The first `where` on a column, and the first `add`, take longer than the rest.
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { parseArgs } from "node:util";
import { growthRules } from "../dist/datasets/base/growth-rules.js";
import { importDataset } from "../dist/datasets/import.js";
import { below } from "../dist/engine/random.js";
import { useBackend } from "../dist/engine/tensor/use-backend.js";
import { openPredictor } from "../dist/jobs/runs/predict.js";
import { runJob } from "../dist/jobs/runs/run.js";
import { resolveQuestion } from "../dist/planning/question.js";
import { resolveTrainSpec } from "../dist/planning/train.js";
import { describeMachine, mean, median } from "./figures.mjs";
import { runPeer } from "./peers.mjs";

const DEFAULTS = { items: 1_000_000, width: 64, k: 20, threads: 2, calls: 40, checks: 3 };
const numbers = Object.entries(DEFAULTS).map(([name, value]) => [name, { type: "string", default: String(value) }]);
const { values } = parseArgs({
  options: { ...Object.fromEntries(numbers), alone: { type: "boolean" }, keep: { type: "string" } },
});
const [items, width, k, threads, calls, checks] = Object.keys(DEFAULTS).map((name) => Number(values[name]));
const USERS = 20_000;
const KNOWN = 50;
const EMBEDDINGS_AT_ONCE = 50_000;

const range = (length) => Array.from({ length }, (_, i) => i);
/** Three items in ten are out of stock. */
const stockOf = (item) => Math.max(0, below(1, item, 10) - 2);
const priceOf = (item) => 1 + below(2, item, 40_000) / 4;
const brandOf = (item) => `b${below(3, item, 50)}`;
const boughtBy = (user) => range(KNOWN).map((i) => below(4, user * KNOWN + i, items));
const idsOf = (rows) => rows.map((item) => `i${item}`);

/** The weights do not change the time, so one step of training will do. */
async function train(folder) {
  fs.mkdirSync(folder, { recursive: true });
  const tables = {
    "nodes.item": [
      "id,stock,price,brand",
      ...range(items).map((v) => `i${v},${stockOf(v)},${priceOf(v)},${brandOf(v)}`),
    ],
    "edges.user.buys.item": ["src,dst", ...range(USERS).flatMap((u) => boughtBy(u).map((v) => `u${u},i${v}`))],
  };
  const files = Object.entries(tables).map(([part, lines]) => {
    const name = `${part}.csv`;
    fs.writeFileSync(path.join(folder, name), lines.join("\n"));
    return { part, name, path: path.join(folder, name) };
  });
  const datasetFolder = path.join(folder, "dataset");
  const { report } = await importDataset({ files, options: {} }, datasetFolder, path.join(folder, "scratch"));
  const request = {
    dataset: "shop",
    seed: 0,
    baselines: false,
    task: { kind: "link-prediction", decoder: "dot" },
    model: { kind: "sage", hidden: width },
    split: { val: { count: 100 }, test: { count: 100 } },
    stop: { steps: 1 },
    runtime: { threads },
  };
  const { spec } = resolveTrainSpec(request, { id: "shop", name: "shop", report });
  const { model } = await runJob(spec, {
    hardware: { name: "cpu" },
    datasetFolder,
    report,
    outputFolder: folder,
    scratchFolder: folder,
    signal: new AbortController().signal,
    emit() {},
    progress() {},
    async recordCheckpoint() {},
  });
  return { modelFile: model.file, datasetFolder, report, task: spec.task };
}

/** Gives the function that asks the model. */
async function loadModel(folder) {
  const record = path.join(folder, "trained.json");
  if (!fs.existsSync(record)) fs.writeFileSync(record, JSON.stringify(await train(folder)));
  const { modelFile, datasetFolder, report, task } = JSON.parse(fs.readFileSync(record, "utf8"));
  await useBackend("cpu", { threads });
  const predictor = openPredictor({ modelFile, datasetFolder, scratchFolder: folder, growing: true });
  const rules = growthRules({}, report);
  return (question) => predictor.predict({ ...resolveQuestion(task, question), rules });
}

/** Each gives a call's question, and which items its list may hold. */
const inStock = { stock: { above: 0 } };
const CASES = {
  "no filter": () => ({ question: {}, passes: () => true }),
  "the same where, 70% pass": () => ({ question: { where: inStock }, passes: (v) => stockOf(v) > 0 }),
  "a where on three columns, with a new price limit each call": (call) => ({
    question: { where: { ...inStock, price: { below: 9000 + call }, brand: { not: "b7" } } },
    passes: (v) => stockOf(v) > 0 && priceOf(v) < 9000 + call && brandOf(v) !== "b7",
  }),
  "a where on three columns, all new each call": (call) => ({
    question: {
      where: { stock: { above: 1 / (2 + call) }, price: { below: 8000 + call }, brand: { not: `b${call % 50}` } },
    },
    passes: (v) => stockOf(v) > 0 && priceOf(v) < 8000 + call && brandOf(v) !== `b${call % 50}`,
  }),
  "1,000 candidates and a where": (call) => {
    const chosen = new Set(range(1000).map((i) => below(5, 1000 * call + i, items)));
    return {
      question: { candidates: idsOf([...chosen]), where: inStock },
      passes: (v) => chosen.has(v) && stockOf(v) > 0,
    };
  },
  "an unknown user and a where": () => ({ question: { nodes: ["visitor"], unknown: "popular", where: inStock } }),
  "a new user with five links in add, and a where": (call) => {
    const edges = idsOf(boughtBy(USERS + call).slice(0, 5)).map((dst) => ({ src: "visitor", dst }));
    return { question: { nodes: ["visitor"], where: inStock, add: { nodes: [{ id: "visitor" }], edges } } };
  },
};

function catalogueOf(ask) {
  const catalogue = new Float32Array(items * width);
  for (let from = 0; from < items; from += EMBEDDINGS_AT_ONCE) {
    const nodes = idsOf(range(Math.min(EMBEDDINGS_AT_ONCE, items - from)).map((i) => from + i));
    for (const [i, { embedding }] of ask({ nodes, nodeType: "item", embeddings: true }).entries())
      catalogue.set(embedding, (from + i) * width);
  }
  return catalogue;
}

function exactList(ask, catalogue, user, passes) {
  const [{ embedding }] = ask({ nodes: [`u${user}`], embeddings: true });
  const bought = new Set(boughtBy(user));
  const offered = range(items).filter((v) => passes(v) && !bought.has(v));
  const scores = new Float64Array(offered.length);
  for (const [i, v] of offered.entries())
    for (let c = 0; c < width; c++) scores[i] += embedding[c] * catalogue[v * width + c];
  const least = scores.toSorted().at(-k);
  return idsOf(offered.filter((_, i) => scores[i] >= least));
}

describeMachine();
const folder = values.keep
  ? path.resolve(values.keep, `${items}x${width}`)
  : fs.mkdtempSync(path.join(os.tmpdir(), "nodewise-recommend-"));
try {
  const ask = await loadModel(folder);
  const timed = Object.entries(CASES).map(([name, caseOf]) => {
    const answers = range(calls).map((call) => {
      const { question, passes } = caseOf(call);
      const began = performance.now();
      const [{ top }] = ask({ nodes: [`u${call}`], topK: k, ...question });
      return { milliseconds: performance.now() - began, listed: top.map(({ id }) => id), passes };
    });
    return { name, answers };
  });
  const catalogue = checks > 0 ? catalogueOf(ask) : undefined;
  console.log(`Top-${k} of ${items} items at width ${width}, on ${threads} threads:`);
  for (const { name, answers } of timed) {
    const times = answers.map(({ milliseconds }) => milliseconds);
    const shares = answers.slice(0, answers[0].passes ? checks : 0).map(({ listed, passes }, user) => {
      const exact = exactList(ask, catalogue, user, passes);
      return listed.filter((id) => exact.includes(id)).length / k;
    });
    const found = shares.length > 0 ? `, ${(100 * mean(shares)).toFixed(1)}% of the exact list` : "";
    console.log(`${name}: median ${median(times).toFixed(1)} ms, first call ${times[0].toFixed(0)} ms${found}`);
  }
} finally {
  if (!values.keep) fs.rmSync(folder, { recursive: true });
}
if (!values.alone) {
  const sizes = { items, width, k, known: KNOWN, users: 1, calls, threads, allowed: 0.7 };
  const flags = Object.entries(sizes).flatMap(([name, value]) => [`--${name}`, value]);
  const peer = await runPeer("pyg", "top_k.py", flags);
  console.log(
    `PyTorch's product and topk alone, with a ready mask that 70% pass: median ${peer.ms_per_user.toFixed(1)} ms`,
  );
}
