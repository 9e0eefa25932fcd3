// A worker of `mapInThreads`: it answers each chunk of items with their results.
import { parentPort, workerData } from "node:worker_threads";
import { mapInTurn } from "./threads.js";

const { module, name }: { module: string; name: string } = workerData;
const run: (item: unknown) => unknown = (await import(module))[name];

parentPort?.on("message", async (chunk: unknown[]) => parentPort?.postMessage(await mapInTurn(run, chunk)));
