// A thread that says that its rank is alive, and how far it has come, while the main thread computes or waits.
import { Socket } from "node:net";
import os from "node:os";
import { workerData } from "node:worker_threads";
import { lineOf, PULSE_MS, reportOrphaned } from "./notes.js";

const { rank, crossings }: { rank: number; crossings: Int32Array } = workerData;
const host = os.hostname();
// Standard output is a socket, whose other end closes when the parent dies.
const parent = new Socket({ fd: 1 }).resume();
for (const event of ["end", "error"]) parent.on(event, () => reportOrphaned(rank));

function pulse(): void {
  parent.write(lineOf(rank, { kind: "pulse", crossings: Atomics.load(crossings, 0), pid: process.pid, host }));
}

pulse();
setInterval(pulse, PULSE_MS);
