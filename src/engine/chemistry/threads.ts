// Maps a function over a list, in worker threads when the list is long enough to pay for starting them.
import { once } from "node:events";
import os from "node:os";
import { setImmediate } from "node:timers/promises";
import { Worker } from "node:worker_threads";

// This file lies as deep under src/ as under dist/, and a worker can only run the compiled form.
const DIST = new URL("../../../dist/", import.meta.url);
/** A thread takes about half of this to load and compile the toolkit. */
const MILLISECONDS_PER_THREAD = 1500;
const MILLISECONDS_PER_CHUNK = 50;
/** Each holds a toolkit, of some 100 MB. */
const MOST_THREADS = 8;

export interface Mapping<In, Out> {
  /** The path under dist/ of the module that exports `run`, as `name`. */
  module: string;
  name: string;
  run(item: In): Out | Promise<Out>;
  /** A rough guess. */
  millisecondsEach: number;
}

export interface MapOptions {
  threads?: number;
  signal?: AbortSignal;
  onProgress?(done: number, total: number): void;
}

export async function mapInTurn<In, Out>(run: Mapping<In, Out>["run"], items: In[]): Promise<Out[]> {
  const results: Out[] = [];
  for (const item of items) results.push(await run(item));
  return results;
}

/** Posting a view would copy all of the array behind it, which may be a whole dataset's. */
function detached(value: unknown): unknown {
  if (ArrayBuffer.isView(value)) return (value as Uint8Array).slice();
  if (value?.constructor !== Object) return value;
  return Object.fromEntries(Object.entries(value).map(([key, field]) => [key, detached(field)]));
}

export async function mapInThreads<In, Out>(
  { module, name, run, millisecondsEach }: Mapping<In, Out>,
  items: In[],
  { threads = os.availableParallelism(), signal, onProgress }: MapOptions = {},
): Promise<Out[]> {
  const size = Math.ceil(MILLISECONDS_PER_CHUNK / millisecondsEach);
  const results = new Array<Out>(items.length);
  let next = 0;
  let done = 0;
  const drain = async (map: (chunk: In[]) => Promise<Out[]>): Promise<void> => {
    while (next < items.length) {
      signal?.throwIfAborted();
      const start = next;
      next += size;
      const mapped = await map(items.slice(start, start + size));
      for (const [i, result] of mapped.entries()) results[start + i] = result;
      done += mapped.length;
      onProgress?.(done, items.length);
    }
  };
  const here = async (chunk: In[]): Promise<Out[]> => {
    // Timers and messages, a cancellation among them, get their turn between chunks.
    if (done > 0) await setImmediate();
    return mapInTurn(run, chunk);
  };
  const worthwhile = Math.floor((items.length * millisecondsEach) / MILLISECONDS_PER_THREAD);
  const count = Math.min(threads, worthwhile, MOST_THREADS);
  const workerData = { module: new URL(module, DIST).href, name };
  const entry = new URL("engine/chemistry/map-thread.js", DIST);
  const workers = Array.from({ length: count > 1 ? count : 0 }, () => new Worker(entry, { workerData, execArgv: [] }));
  const inWorker = (worker: Worker) => async (chunk: In[]) => {
    worker.postMessage(chunk.map(detached));
    const [mapped] = await once(worker, "message", { signal });
    return mapped as Out[];
  };
  try {
    await Promise.all((workers.length > 0 ? workers.map(inWorker) : [here]).map(drain));
    return results;
  } catch (error) {
    signal?.throwIfAborted();
    throw error;
  } finally {
    next = items.length;
    await Promise.all(workers.map((worker) => worker.on("error", () => {}).terminate()));
  }
}
