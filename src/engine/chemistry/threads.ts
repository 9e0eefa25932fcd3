// Maps a function over a list, with the help of worker threads when the list is long enough to pay for them.
import { once, setMaxListeners } from "node:events";
import os from "node:os";
import { setImmediate } from "node:timers/promises";
import { MessageChannel, type Worker } from "node:worker_threads";
import { DIST, endThread, releaseThread, takeThread } from "./thread-pool.js";

/** A new thread takes about this long to load the toolkit. */
const MILLISECONDS_PER_THREAD = 300;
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
  const workers = Array.from({ length: Math.min(threads, worthwhile, MOST_THREADS) - 1 }, takeThread);
  const failure = new AbortController();
  const fail = (error: Error): void => failure.abort(error);
  const stopped = AbortSignal.any([failure.signal, ...(signal ? [signal] : [])]);
  setMaxListeners(2 * MOST_THREADS, stopped);
  const inWorker = (worker: Worker) => async (chunk: In[]) => {
    const { port1, port2: port } = new MessageChannel();
    worker.postMessage({ module: new URL(module, DIST).href, name, items: chunk.map(detached), port }, [port]);
    const [mapped] = await once(port1, "message", { signal: stopped }).finally(() => port1.close());
    return mapped as Out[];
  };
  // A worker holds two chunks, so that it does not wait while this thread is busy with its own.
  const lanes = workers.flatMap((worker) => [inWorker(worker.on("error", fail)), inWorker(worker)]);
  try {
    await Promise.all([...lanes, here].map(drain));
  } catch (error) {
    next = items.length;
    const cause = stopped.aborted ? stopped.reason : error;
    failure.abort();
    await Promise.all(workers.map(endThread));
    throw cause;
  }
  for (const worker of workers) releaseThread(worker.off("error", fail));
  return results;
}
