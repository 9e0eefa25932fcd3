import fs from "node:fs";
import os from "node:os";
import { Worker } from "node:worker_threads";
import { Problem, type ProblemBody } from "../../spec/problem.js";
import type { MemoryWatch } from "./memory-watch.js";

/** The rest of a machine's memory is for the server, its database and the system. */
const MACHINE_SHARE = 0.9;
const ALARM = "nodewiseOutOfMemory";

/**
 * Once this process holds more than `limitBytes`, or nearly all the machine's memory, `report` is called and nothing
 * more is run. The parent then ends the process, or else the watching thread does.
 */
export function guardMemory(limitBytes: number, wayOut: string, report: (error: ProblemBody) => void): void {
  const machineBytes = Math.min(os.totalmem(), process.constrainedMemory() || Infinity);
  const mostBytes = Math.min(limitBytes, MACHINE_SHARE * machineBytes);
  function alarm(): void {
    const detail = `It ran out of memory: it outgrew the ${Math.floor(mostBytes / 2 ** 20)} MB that it may use. ${wayOut}`;
    report(new Problem(422, "out-of-memory", detail).toJSON());
    Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0);
  }
  Object.assign(globalThis, { [ALARM]: alarm });
  const workerData: MemoryWatch = { mostBytes, alarm: ALARM };
  new Worker(new URL("./memory-watch.js", import.meta.url), { workerData }).unref();
  // If several processes exhaust the machine together, Linux takes this one before the server. Others have no such file.
  fs.writeFile("/proc/self/oom_score_adj", "500", { flag: "r+" }, () => {});
}
