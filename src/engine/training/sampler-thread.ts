// A sampler worker: it maps the graph for itself, and answers each request with a batch.
import { parentPort, workerData } from "node:worker_threads";
import { loadAddon, memoryBytes } from "../native/addon.js";
import { nodeBatches } from "../tasks/node/batches.js";
import type { Batch, BatchRecipe, BatchRequest } from "../tasks/task.js";
import { now } from "./tallies.js";

const { data, batching, readAhead }: BatchRecipe = workerData;
const sample = nodeBatches(data, batching);
const addon = loadAddon();
const region = readAhead && addon?.mapFile({ file: readAhead.file, memoryBytes });

function buffersOf({ items, blocks }: Batch): ArrayBuffer[] {
  const arrays = blocks.flatMap(({ nodes, relations }) => [
    ...Object.values(nodes).map(({ ids }) => ids),
    ...relations.flatMap(({ offsets, sources, weights }) => [offsets, sources, weights]),
  ]);
  return [...new Set([items, ...arrays].flatMap((array) => (array?.length ? (array.buffer as ArrayBuffer) : [])))];
}

parentPort?.on("message", (request: BatchRequest) => {
  const began = now();
  const batch = sample(request);
  const rows = batch.blocks[0].nodes[batching.nodeType].ids;
  if (readAhead && region && rows) addon?.readAhead({ region, rows, rowBytes: readAhead.rowBytes });
  parentPort?.postMessage({ ...batch, seconds: now() - began }, buffersOf(batch));
});
