// Edge sampling alone, by weight and with `reverse-types`: ours on one thread against DGL's and GraphBolt's on two, each
// in the fastest of its forms. They take turns, round after round.
//
// The graph is generated, with ogbn-mag's types at a tenth of its size. Each edge gets 3 negatives. The manual's figure
// is of fanouts 25,25.
import fs from "node:fs";
import path from "node:path";
import { parseArgs } from "node:util";
import { edgeCount, nodeCount } from "../dist/engine/graph/block.js";
import { pairsOf } from "../dist/engine/graph/pairs.js";
import { wholeGraph } from "../dist/engine/graph/whole.js";
import { buildAddon } from "../dist/engine/native/build.js";
import { linkBatches } from "../dist/engine/tasks/link/batches.js";
import { describeMachine, mean, median, milliseconds, ratio } from "./figures.mjs";
import { runPeer, typedGraphFolder } from "./peers.mjs";

const { values: options } = parseArgs({
  options: {
    scale: { type: "string", default: "0.1" },
    relation: { type: "string", default: "writes" },
    threads: { type: "string", default: "2" },
    rounds: { type: "string", default: "3" },
    batches: { type: "string", default: "10" },
    // For a busy machine, with --threads 1.
    "cpu-time": { type: "boolean", default: false },
    alone: { type: "boolean", default: false },
  },
});
const [NEGATIVES, WARM_UP_BATCHES] = [3, 5];
const batchCount = Number(options.batches) + WARM_UP_BATCHES;
const SETTINGS = [
  { fanouts: [4, 4], batchSize: 100 },
  { fanouts: [25, 25], batchSize: 1024 },
];

function clock() {
  if (!options["cpu-time"]) return performance.now() / 1000;
  const { user, system } = process.cpuUsage();
  return (user + system) / 1e6;
}

function readGraph(folder) {
  const { nodes, relations } = JSON.parse(fs.readFileSync(path.join(folder, "graph.json"), "utf8"));
  return {
    nodeTypes: Object.entries(nodes).map(([name, count]) => ({ name, count })),
    relations: relations.map((relation) => {
      const stored = (part, length) => ({ file: path.join(folder, `${relation.name}.${part}`), length });
      const matrix = { layout: "dense", values: stored("weights", relation.count) };
      return {
        ...relation,
        offsets: stored("offsets", nodes[relation.dst] + 1),
        sources: stored("sources", relation.count),
        numbers: [{ columns: [{ name: "w", width: 1 }], matrix }],
      };
    }),
  };
}

function ownRun(data, setting, seed) {
  const target = wholeGraph(data).relations.find(({ name }) => name === options.relation);
  const relation = [target.src, target.name, target.dst];
  const sample = linkBatches(data, {
    task: { relation, negatives: NEGATIVES, sharedNegatives: 0, exclude: "reverse-types" },
    positives: pairsOf(target),
    flips: false,
    withheld: [],
    sampler: { kind: "neighbor", prob: "w", ...setting },
    layers: setting.fanouts.length,
    seed,
  });
  const run = { seconds: [], nodes: [], edges: [] };
  for (let index = 0; index < batchCount; index++) {
    const from = (index % Math.floor(target.sources.length / setting.batchSize)) * setting.batchSize;
    const start = clock();
    const { blocks } = sample({ epoch: 1, from, to: from + setting.batchSize, index });
    run.seconds.push(clock() - start);
    run.nodes.push(nodeCount(blocks[0], "sources"));
    run.edges.push(edgeCount(blocks[0]));
  }
  return run;
}

/** A row for each library's fastest form. */
function rowsOf(byForm) {
  const forms = Object.entries(byForm).map(([name, runs]) => {
    const average = (field) => Math.round(mean(runs.flatMap((run) => run[field])));
    const seconds = median(runs.flatMap((run) => run.seconds.slice(WARM_UP_BATCHES)));
    return { name, seconds, sizes: { "input nodes": average("nodes"), "input edges": average("edges") } };
  });
  const ranked = forms.toSorted((a, b) => a.seconds - b.seconds);
  const libraries = new Set(forms.map(({ name }) => name.split(",")[0]));
  const fastest = [...libraries].map((library) => ranked.find(({ name }) => name.startsWith(library)));
  return Object.fromEntries(
    fastest.map(({ name, seconds, sizes }) => [
      name,
      { ms: milliseconds(seconds), ...sizes, ratio: ratio(seconds, forms[0].seconds) },
    ]),
  );
}

const { reason } = await buildAddon();
if (reason) throw new Error(reason);
describeMachine();
const folder = await typedGraphFolder(options.scale);
const data = readGraph(folder);
const runs = SETTINGS.map(() => ({ nodewise: [] }));
for (let round = 0; round < Number(options.rounds); round++) {
  for (const [i, setting] of SETTINGS.entries()) runs[i].nodewise.push(ownRun(data, setting, round));
  if (options.alone) continue;
  const peers = await runPeer("dgl", "edges.py", [
    ...[folder, "--relation", options.relation, "--settings", JSON.stringify(SETTINGS), "--negatives", NEGATIVES],
    ...["--batches", batchCount, "--threads", options.threads, ...(options["cpu-time"] ? ["--cpu-time"] : [])],
  ]);
  for (const [i, byForm] of peers.entries())
    for (const [name, run] of Object.entries(byForm)) runs[i][name] = [...(runs[i][name] ?? []), run];
}
for (const [i, { fanouts, batchSize }] of SETTINGS.entries()) {
  console.log(`Fanouts ${fanouts}, batch ${batchSize}`);
  console.table(rowsOf(runs[i]));
}
