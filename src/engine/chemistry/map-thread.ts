// A worker of `mapInThreads`: it answers each chunk of items with their results, on the port that came with the chunk.
import { type MessagePort, parentPort } from "node:worker_threads";
import { mapInTurn } from "./threads.js";

parentPort?.on("message", async (chunk: { module: string; name: string; items: unknown[]; port: MessagePort }) => {
  const { module, name, items, port } = chunk;
  port.postMessage(await mapInTurn((await import(module))[name], items));
});
