// Reads inputs with the built code and reports how each ended. A hang or a crash costs only this process.
import fs from "node:fs";
import path from "node:path";
import { importDataset } from "../../dist/datasets/import.js";
import { Problem } from "../../dist/spec/problem.js";

// Nothing here has to outlast a power cut, and syncing would take most of the time.
fs.fsyncSync = () => {};

async function read({ home, model, source }) {
  if (source) return importDataset(source, path.join(home, "dataset"), home);
  return (await import("../../dist/api/model-header.js")).readModelHeader(model);
}

process.on("message", async (request) => {
  const outcome = await read(request).then(
    () => ({ accepted: true }),
    (error) => (error instanceof Problem && error.status < 500 ? { refusal: error.message } : { fault: error.stack }),
  );
  process.send({ ...outcome, peakMib: process.resourceUsage().maxRSS / 1024 });
});
