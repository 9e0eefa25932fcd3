// Worker threads that outlive one list for a while, so that a stream of requests loads the toolkit once.
import { Worker } from "node:worker_threads";

// This file lies as deep under src/ as under dist/, and a worker can only run the compiled form.
export const DIST = new URL("../../../dist/", import.meta.url);
const IDLE_MILLISECONDS = 5000;

/** Each with the timer that ends it. */
const idle = new Map<Worker, NodeJS.Timeout>();

export function takeThread(): Worker {
  const [worker] = idle.keys();
  if (!worker) return new Worker(new URL("engine/chemistry/map-thread.js", DIST), { execArgv: [] });
  clearTimeout(idle.get(worker));
  idle.delete(worker);
  worker.ref();
  return worker;
}

export async function endThread(worker: Worker): Promise<void> {
  idle.delete(worker);
  await worker.on("error", () => {}).terminate();
}

/** Of a thread that has no work left. It keeps no process alive. */
export function releaseThread(worker: Worker): void {
  worker.unref();
  idle.set(worker, setTimeout(endThread, IDLE_MILLISECONDS, worker).unref());
}
