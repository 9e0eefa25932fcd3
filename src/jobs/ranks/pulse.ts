// A thread that says that its rank is alive, and how far it has come, while the main thread computes or waits.
import fs from "node:fs";
import os from "node:os";
import { workerData } from "node:worker_threads";
import { lineOf, PULSE_MS } from "./notes.js";

const { rank, crossings }: { rank: number; crossings: Int32Array } = workerData;
const host = os.hostname();

function pulse(): void {
  const line = lineOf(rank, { kind: "pulse", crossings: Atomics.load(crossings, 0), pid: process.pid, host });
  // One that cannot be written is missed, which is what the worker watches for.
  fs.write(1, line, () => {});
}

pulse();
setInterval(pulse, PULSE_MS);
