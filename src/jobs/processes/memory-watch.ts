// A thread that watches its process's memory. The main thread may be inside one step while that grows by gigabytes.
import fs from "node:fs";
import { Session } from "node:inspector";
import { workerData } from "node:worker_threads";
import { residentBytes } from "../runs/memory.js";

export interface MemoryWatch {
  mostBytes: number;
  /** The name of a global function of the main thread, to call when the limit is passed. */
  alarm: string;
}

const SAMPLE_MS = 50;
/** For the main thread to come out of a kernel and say why the process ends. */
const GRACE = { ms: 10_000, growth: 2 };

const { mostBytes, alarm }: MemoryWatch = workerData;
let passedAt: number | undefined;

setInterval(() => {
  const bytes = residentBytes();
  if (passedAt === undefined) {
    if (bytes <= mostBytes) return;
    passedAt = performance.now();
    // Unlike a message, this interrupts running code. It opens no port.
    const session = new Session();
    session.connectToMainThread();
    session.post("Runtime.evaluate", { expression: `${alarm}()` });
  } else if (performance.now() - passedAt > GRACE.ms || bytes > GRACE.growth * mostBytes + 2 ** 30) {
    fs.writeSync(2, `It ran out of memory: it may use ${Math.floor(mostBytes / 2 ** 20)} MB\n`);
    process.kill(process.pid, "SIGKILL");
  }
}, SAMPLE_MS);
