// Sampling alone: our samplers on one thread against DGL's and GraphBolt's on two. They take turns, round after round.
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { parseArgs } from "node:util";
import { buildAddon } from "../dist/engine/native/build.js";
import { viewArray } from "../dist/engine/storage/arrays.js";
import { nodeBatches } from "../dist/engine/tasks/node/batches.js";
import { describeMachine, mean, median, milliseconds, ratio } from "./figures.mjs";
import { graphFolder, runPeer } from "./peers.mjs";

const { values: options } = parseArgs({
  options: {
    graph: { type: "string", default: "products-tenth" },
    threads: { type: "string", default: "2" },
    rounds: { type: "string", default: "3" },
    batches: { type: "string", default: "10" },
    // Each side's fastest batch in place of its median, for a busy machine.
    fastest: { type: "boolean", default: false },
    alone: { type: "boolean", default: false },
  },
});
const [BATCH_SIZE, WARM_UP_BATCHES] = [1024, 2];
const batchCount = Number(options.batches) + WARM_UP_BATCHES;

const fanouts = [10, 10, 10];
const budgets = [16_000, 11_000, 5000];
const labor = { kind: "labor", fanouts, importanceSampling: 0, layerDependency: false, batchDependency: 1 };
const SAMPLERS = {
  neighbor: { kind: "neighbor", fanouts },
  "LABOR-0": labor,
  "LABOR-1": { ...labor, importanceSampling: 1 },
  "LABOR-0, dependent": { ...labor, batchDependency: 256 },
  LADIES: { kind: "ladies", budgets },
  "Poisson LADIES": { kind: "poisson-ladies", budgets },
};

function ownRun(data, trainRows, sampler, seed) {
  const sample = nodeBatches(data, { nodeType: "node", trainRows, sampler, layers: fanouts.length, seed });
  const run = { seconds: [], nodes: [] };
  for (let index = 0; index < batchCount; index++) {
    const from = (index % Math.floor(trainRows.length / BATCH_SIZE)) * BATCH_SIZE;
    const start = performance.now();
    const { blocks } = sample({ epoch: 1, from, to: from + BATCH_SIZE, index });
    run.seconds.push((performance.now() - start) / 1000);
    run.nodes.push(blocks[0].nodes.node.sources);
  }
  return run;
}

function rowOf(byPeer) {
  const summary = ([name, runs]) => {
    const seconds = runs.flatMap((run) => run.seconds.slice(WARM_UP_BATCHES));
    const nodes = Math.round(mean(runs.flatMap((run) => run.nodes)));
    return { name, nodes, seconds: options.fastest ? Math.min(...seconds) : median(seconds) };
  };
  const [own, ...peers] = Object.entries(byPeer).map(summary);
  const [best] = peers.toSorted((a, b) => a.seconds - b.seconds);
  return {
    ms: milliseconds(own.seconds),
    "input nodes": own.nodes,
    ...(best && {
      "fastest peer": best.name,
      "its ms": milliseconds(best.seconds),
      "its input nodes": best.nodes,
      ratio: ratio(best.seconds, own.seconds),
    }),
  };
}

const { reason } = await buildAddon();
if (reason) throw new Error(reason);
describeMachine();
const arrays = fs.mkdtempSync(path.join(os.tmpdir(), "nodewise-sampling-"));
try {
  const peer = (...args) => runPeer("dgl", "sampling.py", ["--arrays", arrays, ...args]);
  const { nodes, edges, train } = await peer("--export", await graphFolder(options.graph));
  const stored = (name, length) => ({ file: path.join(arrays, name), length });
  const csc = { offsets: stored("offsets", nodes + 1), sources: stored("sources", edges) };
  const data = {
    nodeTypes: [{ name: "node", count: nodes }],
    relations: [{ src: "node", name: "edge", dst: "node", ...csc }],
  };
  const trainRows = viewArray(stored("train", train), Int32Array);

  const runs = Object.fromEntries(Object.keys(SAMPLERS).map((name) => [name, { nodewise: [] }]));
  for (let round = 0; round < Number(options.rounds); round++) {
    for (const [name, sampler] of Object.entries(SAMPLERS))
      runs[name].nodewise.push(ownRun(data, trainRows, sampler, round));
    if (options.alone) continue;
    const settings = ["--threads", options.threads, "--fanouts", fanouts, "--batch-size", BATCH_SIZE];
    for (const [name, byPeer] of Object.entries(await peer(...settings, "--batches", batchCount)))
      for (const [library, run] of Object.entries(byPeer)) runs[name][library] = [...(runs[name][library] ?? []), run];
  }
  console.table(Object.fromEntries(Object.entries(runs).map(([name, byPeer]) => [name, rowOf(byPeer)])));
} finally {
  fs.rmSync(arrays, { recursive: true });
}
