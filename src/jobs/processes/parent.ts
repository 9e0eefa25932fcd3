// A child process's end of the link to its parent. child.ts is the other.

import { Worker } from "node:worker_threads";
import { withoutPaths } from "../../spec/without-paths.js";
import { writePrivately } from "../upkeep/data-privacy.js";
import type { ChildResult } from "./messages.js";

export function sendToParent(message: object): void {
  process.send?.(message, () => {});
}

/** Takes commands from the parent, and ties this process's life to it. */
export function listenToParent<Command>(onCommand: (command: Command) => void): void {
  // A rank on another host inherits no umask from its worker.
  writePrivately();
  // Ctrl-C and service managers signal the whole group; the parent decides how its children stop.
  for (const signal of ["SIGINT", "SIGTERM"]) process.on(signal, () => {});
  process.on("disconnect", () => process.kill(process.pid, "SIGKILL"));
  new Worker(new URL("./orphan-watch.js", import.meta.url), { workerData: Number(process.argv[2]) }).unref();
  process.on("message", (command) => onCommand(command as Command));
}

/** Runs `work` and says how it ended. An error that is not a Problem is a fault of ours, so its stack is logged. */
export async function resultOf<Value>(
  work: () => Value | Promise<Value>,
  stop?: AbortSignal,
): Promise<ChildResult<Value>> {
  try {
    return { kind: "done", value: await work() };
  } catch (error) {
    if (stop?.aborted && error === stop.reason) return { kind: "stopped" };
    // Loaded late: its schemas bring in TypeBox, which takes longer to load than Node takes to start.
    const { Problem } = await import("../../spec/problem.js");
    if (error instanceof Problem) return { kind: "failed", error: error.toJSON() };
    const { diskFull, isDiskFull } = await import("../../spec/disk-full.js");
    if (isDiskFull(error)) return { kind: "failed", error: diskFull().toJSON() };
    console.error(error);
    const detail = `An unexpected error, of which the server's log has more: ${withoutPaths(error)}`;
    return { kind: "failed", error: new Problem(500, "internal", detail).toJSON() };
  }
}
