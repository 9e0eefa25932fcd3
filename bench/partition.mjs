// The built-in partitioner against METIS: cut, time and the sizes of the parts.
// A graph is the name of a generated one, or a CSV file (gzipped or not) of edges between nodes numbered from zero.
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { parseArgs } from "node:util";
import { gunzipSync } from "node:zlib";
import { findMetis } from "../dist/engine/graph/partition/metis.js";
import { partitionGraph } from "../dist/engine/graph/partition/partition.js";
import { wholeGraph } from "../dist/engine/graph/whole.js";
import { buildAddon } from "../dist/engine/native/build.js";
import { describeMachine, megabytes, milliseconds, ratio } from "./figures.mjs";
import { graphFolder, runPeer } from "./peers.mjs";

const { values: options, positionals } = parseArgs({
  allowPositionals: true,
  options: {
    parts: { type: "string", default: "2,40,150" },
    // The built-in partitioner only, so that the peak memory is its own.
    alone: { type: "boolean", default: false },
  },
});

const graphOf = (count, csc) =>
  wholeGraph({ nodeTypes: [{ name: "node", count }], relations: [{ src: "node", name: "edge", dst: "node", ...csc }] });

function readEdges(file) {
  const bytes = fs.readFileSync(file);
  const [, ...lines] = String(file.endsWith(".gz") ? gunzipSync(bytes) : bytes)
    .trim()
    .split("\n");
  const edges = lines.map((line) => line.split(",").map(Number)).sort((a, b) => a[1] - b[1] || a[0] - b[0]);
  const nodes = 1 + edges.reduce((most, [source, destination]) => Math.max(most, source, destination), 0);
  const offsets = new Float64Array(nodes + 1);
  for (const [, destination] of edges) offsets[destination + 1]++;
  for (let node = 0; node < nodes; node++) offsets[node + 1] += offsets[node];
  return graphOf(nodes, { offsets, sources: Int32Array.from(edges, ([source]) => source) });
}

async function readGenerated(name) {
  const arrays = fs.mkdtempSync(path.join(os.tmpdir(), "nodewise-partition-"));
  try {
    const args = ["--arrays", arrays, "--export", await graphFolder(name)];
    const { nodes, edges } = await runPeer("dgl", "sampling.py", args);
    const stored = (file, length) => ({ file: path.join(arrays, file), length });
    return graphOf(nodes, { offsets: stored("offsets", nodes + 1), sources: stored("sources", edges) });
  } finally {
    fs.rmSync(arrays, { recursive: true });
  }
}

function measure(graph, parts, library) {
  process.env.NODEWISE_METIS = library;
  const start = performance.now();
  const { partOf, cut } = partitionGraph(graph, parts);
  const ms = milliseconds((performance.now() - start) / 1000);
  const sizes = new Int32Array(parts);
  for (const part of partOf) sizes[part]++;
  sizes.sort();
  return { cut, ms, sizes: `${sizes[0]}-${sizes.at(-1)}` };
}

const { reason } = await buildAddon();
if (reason) throw new Error(reason);
const metis = options.alone ? undefined : findMetis();
if (!metis && !options.alone) throw new Error("METIS was not found. Install it (Debian: libmetis5), or pass --alone.");
describeMachine();
for (const name of positionals.length ? positionals : ["products-tenth"]) {
  const graph = /\.csv(\.gz)?$/.test(name) ? readEdges(name) : await readGenerated(name);
  const rows = options.parts.split(",").map((parts) => {
    const own = measure(graph, Number(parts), "none");
    if (!metis) return [parts, own];
    const { cut, ms, sizes } = measure(graph, Number(parts), metis);
    return [parts, { ...own, "METIS cut": cut, "its ms": ms, "its sizes": sizes, "cut ratio": ratio(own.cut, cut) }];
  });
  console.log(`${name}: ${graph.nodes.node.sources} nodes, ${graph.relations[0].sources.length} edges`);
  console.table(Object.fromEntries(rows));
}
console.log(`Peak memory: ${megabytes(process.resourceUsage().maxRSS * 1024)} MB`);
