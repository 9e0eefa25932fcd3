// Time-aware sampling against pyg-lib's, in turns, and then one new edge at a time scored over HTTP on the same graph.
// node bench/temporal.mjs [--edges 10000000] [--only sampling|serving]
//
// The graph is a year of payments, where the node of rank r has a share of the edges in proportion to 1/√r. A batch is
// 1,024 random edges' destinations, each at its edge's time and with its own subgraph, at fanouts 10,10. Both sides get
// the same sorted graph, seeds, times and two threads, for three rounds of 20 batches. The peer is the bare op
// torch.ops.pyg.neighbor_sample, on whichever of 32-bit and 64-bit indices is faster.
//
// Its strategies `last` and `uniform` meet our `recent` and `uniform`. Under `last`, both must reach the same number of
// nodes. We draw more edges, since each layer draws its destinations again. Our `uniform` spreads a node's edges evenly
// over its past from one random start, where PyG draws a random subset.
//
// Serving trains the default edge model for five steps, and asks it for 5 s, on the embedded database and without keys.
import assert from "node:assert/strict";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { parseArgs } from "node:util";
import { newEntries, Timeline } from "../dist/engine/graph/timeline.js";
import { loadAddon } from "../dist/engine/native/addon.js";
import { buildAddon } from "../dist/engine/native/build.js";
import { below, uniform } from "../dist/engine/random.js";
import { sampleSubgraph } from "../dist/engine/samplers/subgraph.js";
import { describeMachine, mean, median, milliseconds, ratio } from "./figures.mjs";
import { load, percentile } from "./load.mjs";
import { runPeer } from "./peers.mjs";
import { withServer } from "./server.mjs";

const { values: options } = parseArgs({
  options: {
    edges: { type: "string", default: "10000000" },
    fanout: { type: "string", default: "10" },
    layers: { type: "string", default: "2" },
    threads: { type: "string", default: "2" },
    rounds: { type: "string", default: "3" },
    batches: { type: "string", default: "20" },
    seconds: { type: "string", default: "5" },
    only: { type: "string" },
  },
});
const BATCH_SIZE = 1024;
const WARM_UP_BATCHES = 5;
/** The last edges are for validation and testing: few, since scoring them is not what is measured. */
const HELD_OUT = 2000;
const START = 1_700_000_000;
const YEAR = 31_536_000;
const edgeCount = Number(options.edges);
const nodeCount = Math.ceil(edgeCount / 20);
const fanouts = Array(Number(options.layers)).fill(Number(options.fanout));

const secondsSince = (began) => `${((performance.now() - began) / 1000).toFixed(1)} s`;

/** The node of rank r has a share of the edges in proportion to 1/√r. A prime stride scatters the ranks. */
const skewedNode = (key, draw) => (Math.floor(nodeCount * uniform(key, draw) ** 2) * 1_000_003) % nodeCount;

/** A year of payments, in order of time. */
function generate() {
  const edges = newEntries(edgeCount);
  for (let e = 0; e < edgeCount; e++) {
    edges.sources[e] = skewedNode(1, e);
    edges.destinations[e] = skewedNode(2, e);
    edges.rows[e] = e;
    edges.times[e] = START + Math.floor((YEAR * e) / edgeCount);
  }
  return edges;
}

function sampleBatches(timeline, seeds, seedTimes, strategy) {
  const relations = [{ src: "node", name: "edge", dst: "node", timeline }];
  const groups = new Int32Array(BATCH_SIZE).map((_, i) => i);
  return Array.from({ length: seeds.length / BATCH_SIZE }, (_, batch) => {
    const from = batch * BATCH_SIZE;
    const usage = process.cpuUsage();
    const began = performance.now();
    const { rows, entries } = sampleSubgraph(["node"], relations, {
      seeds: [{ type: "node", nodes: seeds.subarray(from, from + BATCH_SIZE), groups }],
      times: seedTimes.subarray(from, from + BATCH_SIZE),
      fanouts,
      uniform: strategy === "uniform" ? { key: batch, nodeKey: (_type, node) => node } : undefined,
    });
    const seconds = (performance.now() - began) / 1000;
    const { user, system } = process.cpuUsage(usage);
    const edges = entries.reduce((sum, [{ length }]) => sum + length, 0);
    return { seconds, cpu: (user + system) / 1e6, nodes: rows.node.nodes.length, edges };
  });
}

function rowOf(bySampler) {
  const [ours, ...peers] = Object.entries(bySampler).map(([name, batches]) => ({
    name,
    seconds: median(batches.map(({ seconds }) => seconds)),
    cpu: mean(batches.map(({ cpu }) => cpu)),
    edges: Math.round(mean(batches.map(({ edges }) => edges))),
  }));
  const [best] = peers.toSorted((a, b) => a.seconds - b.seconds);
  return {
    ms: milliseconds(ours.seconds),
    "CPU ms": milliseconds(ours.cpu),
    edges: ours.edges,
    "fastest peer": best.name,
    "its ms": milliseconds(best.seconds),
    "its CPU ms": milliseconds(best.cpu),
    "its edges": best.edges,
    ratio: ratio(best.seconds, ours.seconds),
  };
}

async function raceSamplers(edges, folder) {
  const addon = loadAddon();
  addon.configure({ threads: Number(options.threads), instructionSet: addon.instructionSets[0] });
  const began = performance.now();
  const timeline = new Timeline(nodeCount, edges);
  console.log(`Indexed ${edgeCount} edges among ${nodeCount} nodes by time in ${secondsSince(began)}`);

  // A seed is a random edge's destination, at that edge's time.
  const seedCount = BATCH_SIZE * (Number(options.batches) + WARM_UP_BATCHES);
  const examples = Array.from({ length: seedCount }, (_, i) => below(3, i, edgeCount));
  const arrays = {
    offsets: Int32Array.from([...timeline.starts, edgeCount]),
    sources: timeline.sources.subarray(0, edgeCount),
    times: timeline.times.subarray(0, edgeCount),
    seeds: Int32Array.from(examples, (e) => edges.destinations[e]),
    seedTimes: Float64Array.from(examples, (e) => edges.times[e]),
  };
  for (const [name, array] of Object.entries(arrays)) fs.writeFileSync(path.join(folder, name), array);

  const runs = { last: {}, uniform: {} };
  const keep = (strategy, name, batches) => {
    runs[strategy][name] = [...(runs[strategy][name] ?? []), ...batches.slice(WARM_UP_BATCHES)];
  };
  const settings = ["--arrays", folder, "--threads", options.threads, "--fanouts", fanouts, "--batch-size", BATCH_SIZE];
  for (let round = 0; round < Number(options.rounds); round++) {
    for (const strategy of Object.keys(runs))
      keep(strategy, "nodewise", sampleBatches(timeline, arrays.seeds, arrays.seedTimes, strategy));
    for (const [strategy, byPeer] of Object.entries(await runPeer("pyg", "temporal.py", settings)))
      for (const [name, batches] of Object.entries(byPeer)) keep(strategy, name, batches);
  }
  // A node that we draw again gets the same last edges, so both sides must reach the same nodes.
  const [reached, ...byPeers] = Object.values(runs.last).map((batches) => batches.map(({ nodes }) => nodes));
  for (const counts of byPeers) assert.deepEqual(reached, counts, "The samplers reached different numbers of nodes.");
  console.table(Object.fromEntries(Object.entries(runs).map(([strategy, bySampler]) => [strategy, rowOf(bySampler)])));
}

const amountOf = (draw) => Math.ceil(1000 * uniform(4, draw) ** 3);

function writeTable({ sources, destinations, times }, file) {
  const partOf = (e) => (e < edgeCount - HELD_OUT ? "train" : e < edgeCount - HELD_OUT / 2 ? "val" : "test");
  fs.writeFileSync(file, "src,dst,time,amount,fraud,split\n");
  for (let from = 0; from < edgeCount; from += 10_000) {
    let lines = "";
    for (let e = from; e < Math.min(edgeCount, from + 10_000); e++) {
      const fraud = Number(uniform(5, e) < amountOf(e) / 2000);
      lines += `${sources[e]},${destinations[e]},${times[e]},${amountOf(e)},${fraud},${partOf(e)}\n`;
    }
    fs.appendFileSync(file, lines);
  }
}

async function scoreNewEdges(edges, folder) {
  const file = path.join(folder, "payments.csv");
  writeTable(edges, file);
  await withServer(async ({ url, upload, run, post }) => {
    let began = performance.now();
    const { id } = await upload("payments", { edges: file });
    console.log(`Uploaded and imported in ${secondsSince(began)}`);
    began = performance.now();
    await run({ dataset: id, task: { target: "fraud", labelDelay: "1d" }, stop: { steps: 5 } });
    console.log(`Set up, trained for 5 steps and scored in ${secondsSince(began)}`);

    const route = "/v1/models/payments/predict";
    let draws = 0;
    const body = () => {
      const ends = { src: String(skewedNode(6, ++draws)), dst: String(skewedNode(7, draws)) };
      return { edges: [{ ...ends, time: START + YEAR + draws, values: { amount: amountOf(draws) } }] };
    };
    began = performance.now();
    await post(route, body());
    console.log(`Loaded the model and gave a first answer in ${secondsSince(began)}`);
    await load(url, route, { body, seconds: 2 });
    const { times } = await load(url, route, { body, seconds: Number(options.seconds) });
    const [middle, tail] = [0.5, 0.99].map((share) => percentile(times, share).toFixed(2));
    console.log(`A new edge over HTTP: median ${middle} ms, 99th percentile ${tail} ms, of ${times.length} requests`);
  });
}

const { reason } = await buildAddon();
if (reason) throw new Error(reason);
describeMachine();
const folder = fs.mkdtempSync(path.join(os.tmpdir(), "nodewise-temporal-"));
try {
  const edges = generate();
  if (options.only !== "serving") await raceSamplers(edges, folder);
  if (options.only !== "sampling") await scoreNewEdges(edges, folder);
} finally {
  fs.rmSync(folder, { recursive: true });
}
