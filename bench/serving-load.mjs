// Small requests' times while another client loads a million-node graph and asks for 10,000 top-k lists; and the
// predictors' memory when 20 models, each over the budget, are asked at once. Linux only.
// node bench/serving-load.mjs [--folder DIR] [--only setup|latency|memory]. The models are kept in the folder.
//
// A small request is sent every 10 ms, and the clients share the server's cores. Memory is the sum of the predictors'
// RSS, read every 5 ms.
import assert from "node:assert/strict";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { parseArgs } from "node:util";
import { below } from "../dist/engine/random.js";
import { describeMachine } from "./figures.mjs";
import { percentile } from "./load.mjs";
import { predictorMemory } from "./process-memory.mjs";
import { withServer } from "./server.mjs";

const options = {
  folder: { type: "string", default: path.join(os.tmpdir(), "nodewise-serving-load") },
  only: { type: "string" },
};
const { folder, only } = parseArgs({ options }).values;
const MILLION = 1_000_000;
const COPIES = 20;
const PAUSE_MS = 10;

const range = (length, make) => Array.from({ length }, (_, i) => make(i));
const megabytes = (bytes) => `${Math.round(bytes / 1e6)} MB`;
const secondsSince = (began) => `${((performance.now() - began) / 1000).toFixed(1)} s`;

async function uploadGraph({ upload }, name, size) {
  const tables = {
    nodes: ["id,label,x,y", ...range(size, (v) => `n${v},${"abc"[v % 3]},${below(1, v, 999)},${below(2, v, 999)}`)],
    edges: ["src,dst", ...range(3 * size, (e) => `n${below(3, e, size)},n${e % size}`)],
  };
  const files = { nodes: path.join(folder, "nodes.csv"), edges: path.join(folder, "edges.csv") };
  for (const [part, file] of Object.entries(files)) fs.writeFileSync(file, tables[part].join("\n"));
  await upload(name, files);
  for (const file of Object.values(files)) fs.rmSync(file);
}

async function setUp(server) {
  const { url, call, run } = server;
  const brief = { seed: 0, stop: { steps: 2 } };
  await uploadGraph(server, "small", 300);
  await run({ ...brief, dataset: "small" });
  await uploadGraph(server, "large", MILLION);
  await run({
    ...brief,
    dataset: "large",
    task: { kind: "link-prediction" },
    features: { columns: ["x", "y"] },
    model: { kind: "sage", layers: 2, hidden: 64 },
    split: { val: { count: 50 }, test: { count: 50 } },
  });
  await uploadGraph(server, "wide", 54_000);
  await run({ ...brief, dataset: "wide", model: { kind: "sage", layers: 3, hidden: 256 } });
  const weights = await (await fetch(`${url}/v1/models/wide/weights`)).blob();
  for (let copy = 1; copy < COPIES; copy++) {
    const body = new FormData();
    body.set("dataset", "wide");
    body.set("file", weights, "wide.safetensors");
    await call("/v1/models", { method: "POST", body });
  }
}

/** Asks again and again until `work` is done, and describes the times. */
async function timesDuring(work, ask) {
  let isDone = false;
  const finish = () => {
    isDone = true;
  };
  work.then(finish, finish);
  const times = [];
  while (!isDone) {
    const began = performance.now();
    await ask();
    times.push(performance.now() - began);
    await sleep(PAUSE_MS);
  }
  await work;
  times.sort((a, b) => a - b);
  const [median, tail, longest] = [0.5, 0.99, 1].map((share) => percentile(times, share).toFixed(1));
  return `${times.length} requests, median ${median} ms, 99th percentile ${tail} ms, longest ${longest} ms`;
}

async function latency({ url, post }) {
  const small = () => post("/v1/models/small/predict", { nodes: ["n1"] });
  const large = (question) => post("/v1/models/large/predict", question);
  const first = performance.now();
  await small();
  console.log(`The first small request: ${secondsSince(first)}`);

  const nodes = range(10_000, (v) => `n${v}`);
  // The reply is parsed afterwards, so that this process does not hold up its own small requests.
  const lists = async () => {
    const init = { method: "POST", headers: { "content-type": "application/json" } };
    const body = JSON.stringify({ nodes, topK: 20 });
    const reply = await fetch(`${url}/v1/models/large/predict`, { ...init, body });
    if (!reply.ok) throw new Error(await reply.text());
    return reply.blob();
  };
  const cold = performance.now();
  const reply = lists();
  const ofOther = await timesDuring(reply, small);
  console.log(`Another model, during a load and 10,000 lists (${secondsSince(cold)}): ${ofOther}`);
  const warm = performance.now();
  const ofSame = await timesDuring(lists(), () => large({ pairs: [["n1", "n2"]] }));
  console.log(`A pair of the same model, during 10,000 lists (${secondsSince(warm)}): ${ofSame}`);

  const { predictions } = JSON.parse(await (await reply).text());
  for (const v of [0, 77, 5000, 9999])
    assert.deepEqual((await large({ nodes: [nodes[v]], topK: 20 })).predictions, [predictions[v]]);
}

async function memory({ url, post, pid }) {
  const ask = (model) => post(`/v1/models/${model}/predict`, { nodes: ["n1"] });
  const metric = async (name) =>
    Number(new RegExp(`^nodewise_${name} (.+)`, "m").exec(await (await fetch(`${url}/metrics`)).text())[1]);
  let peak = 0;
  const watch = setInterval(() => {
    peak = Math.max(peak, predictorMemory(pid));
  }, 5);
  const began = performance.now();
  await Promise.all(range(COPIES, (copy) => ask(`wide@${copy + 1}`))).finally(() => clearInterval(watch));
  const each = megabytes(await metric("predictor_bytes"));
  const held = `${megabytes(peak)} resident at most, and ${megabytes(predictorMemory(pid))} afterwards`;
  console.log(`${COPIES} models of ${each} at once, on a budget of 100 MB (${secondsSince(began)}): ${held}`);

  await ask("wide@1");
  await ask("small");
  const loads = await metric("predictor_loads_total");
  for (let round = 0; round < 10; round++) for (const model of ["wide@1", "small"]) await ask(model);
  console.log(`One of them in turn with a small model: ${(await metric("predictor_loads_total")) - loads} more loads`);
}

describeMachine();
const ready = path.join(folder, "ready");
if (!fs.existsSync(ready)) {
  fs.mkdirSync(folder, { recursive: true });
  assert(!fs.existsSync(path.join(folder, "data")), `${folder} holds a set-up that did not finish. Delete it.`);
  await withServer(setUp, [], folder);
  fs.writeFileSync(ready, "");
}
if (!only || only === "latency") await withServer(latency, [], folder);
if (!only || only === "memory") await withServer(memory, ["--predictor-mb=100"], folder);
