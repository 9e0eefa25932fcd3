// A sampler worker: it maps the graph for itself, and answers each request with a batch.
import { parentPort, workerData } from "node:worker_threads";
import { arraysOf, onHost } from "../graph/block.js";
import { loadAddon, memoryBytes } from "../native/addon.js";
import { linkBatches } from "../tasks/link/batches.js";
import { nodeBatches } from "../tasks/node/batches.js";
import type { Batch, BatchRecipe, BatchRequest } from "../tasks/task.js";
import { now } from "./tallies.js";

const { data, batching, readAhead }: BatchRecipe = workerData;
const [sample, { nodeType }] =
  "positives" in batching ? [linkBatches(data, batching), batching.task] : [nodeBatches(data, batching), batching];
const addon = loadAddon();
const region = readAhead && addon?.mapFile({ file: readAhead.file, memoryBytes });

function buffersOf({ items, blocks, links }: Batch): ArrayBuffer[] {
  const ends: Int32Array[] = links ? Object.values(links).flatMap(Object.values) : [];
  const arrays = [items, ...ends, ...blocks.flatMap(arraysOf)].filter(({ length }) => length > 0);
  return [...new Set(arrays.flatMap((array) => (ArrayBuffer.isView(array) ? (array.buffer as ArrayBuffer) : [])))];
}

parentPort?.on("message", (request: BatchRequest) => {
  const began = now();
  const batch = sample(request);
  const rows = batch.blocks[0].nodes[nodeType].ids;
  if (readAhead && region && rows) addon?.readAhead({ region, rows: onHost(rows), rowBytes: readAhead.rowBytes });
  parentPort?.postMessage({ ...batch, seconds: now() - began }, buffersOf(batch));
});
