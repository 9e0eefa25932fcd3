// One train job of gpu.mjs or gpu-se3.mjs, in a process of its own as a worker runs it. Prints its figures as JSON.
import fs from "node:fs";
import { runJob } from "../dist/jobs/runs/run.js";

const { spec, datasetFolder } = JSON.parse(process.argv[2]);
// By epoch.
const seconds = [];
const items = [];
const losses = [];
const { result } = await runJob(spec, {
  hardware: { name: "cuda" },
  datasetFolder,
  outputFolder: fs.mkdtempSync(`${datasetFolder}-output-`),
  scratchFolder: fs.mkdtempSync(`${datasetFolder}-scratch-`),
  signal: new AbortController().signal,
  emit({ type, metrics }) {
    if (type === "step") {
      seconds[losses.length] = (seconds[losses.length] ?? 0) + metrics.iter_time;
      items[losses.length] = (items[losses.length] ?? 0) + metrics.batch_size;
    }
    if (type === "epoch") losses.push(metrics.train_loss);
  },
  progress() {},
  async recordCheckpoint() {},
});
const { placement = result.placement } = spec.runtime;
if (result.placement !== placement) throw new Error(`The job ran with placement ${result.placement}.`);
const { sampled, timing } = result;
console.log(JSON.stringify({ seconds, items, losses, inputs: sampled.nodes[0], inference: timing.inferenceSeconds }));
