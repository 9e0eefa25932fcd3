// A sampler worker: it maps the graph for itself, and answers each request with a batch.
import { parentPort, workerData } from "node:worker_threads";
import { arraysOf, onHost } from "../graph/block.js";
import { loadAddon, memoryBytes } from "../native/addon.js";
import type { Batch, BatchRecipe, BatchRequest } from "../tasks/task.js";
import { now } from "./tallies.js";

const { data, maker, batching, readAhead }: BatchRecipe = workerData;
// Only this task's batches are loaded, which starts the thread sooner than the whole table would.
const batches = await import(`../tasks/${maker.file}`);
const sample: (request: BatchRequest) => Batch = batches[maker.name](data, batching);
const addon = loadAddon();
const region = readAhead && addon?.mapFile({ file: readAhead.file, memoryBytes });

const isPlain = (value: unknown): value is object => value?.constructor === Object;
const arraysIn = (value: unknown): Int32Array[] =>
  value instanceof Int32Array ? [value] : isPlain(value) ? Object.values(value).flatMap(arraysIn) : [];

function buffersOf({ blocks, ...examples }: Batch): ArrayBuffer[] {
  const arrays = [...arraysIn(examples), ...blocks.flatMap(arraysOf)].filter(({ length }) => length > 0);
  return [...new Set(arrays.flatMap((array) => (ArrayBuffer.isView(array) ? (array.buffer as ArrayBuffer) : [])))];
}

parentPort?.on("message", (request: BatchRequest) => {
  const began = now();
  const batch = sample(request);
  const rows = readAhead && batch.blocks[0].nodes[readAhead.nodeType].ids;
  if (readAhead && region && rows) addon?.readAhead({ region, rows: onHost(rows), rowBytes: readAhead.rowBytes });
  parentPort?.postMessage({ ...batch, seconds: now() - began }, buffersOf(batch));
});
