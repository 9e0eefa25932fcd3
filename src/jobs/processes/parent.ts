// A child process's end of the link to its parent. child.ts is the other.
import { Worker } from "node:worker_threads";
import { writePrivately } from "../upkeep/data-privacy.js";
import type { Verdict } from "./messages.js";

export function tellParent(message: object): void {
  process.send?.(message, () => {});
}

/** Takes orders from the parent, and ties this process's life to it. */
export function obeyParent<Order>(onOrder: (order: Order) => void): void {
  // A rank on another host inherits no umask from its worker.
  writePrivately();
  // Ctrl-C and service managers signal the whole group; the parent decides how its children stop.
  for (const signal of ["SIGINT", "SIGTERM"]) process.on(signal, () => {});
  process.on("disconnect", () => process.kill(process.pid, "SIGKILL"));
  new Worker(new URL("./orphan-watch.js", import.meta.url), { workerData: Number(process.argv[2]) }).unref();
  process.on("message", (order) => onOrder(order as Order));
}

/** Runs `work` and says how it ended. An error that is not a Problem is a fault of ours, so its stack is logged. */
export async function verdictOf<Value>(
  work: () => Value | Promise<Value>,
  stop?: AbortSignal,
): Promise<Verdict<Value>> {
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
    const detail = `An unexpected error, of which the server's log has more: ${error}`;
    return { kind: "failed", error: new Problem(500, "internal", detail).toJSON() };
  }
}
