// What a warm GraphSAGE step asks of the simulated GPU, and the time that the host spends on it. Neither depends much on
// sizes, which are tiny here so that the simulation leaves the host's caches alone. A real driver adds to each launch.
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { parseArgs } from "node:util";
import { loadCudaAddon } from "../dist/engine/native/cuda-addon.js";
import { runJob } from "../dist/jobs/runs/run.js";
import { resolveTrainSpec } from "../dist/planning/train.js";
import { buildSimulation } from "../scripts/gpu/simulation.mjs";
import { describeMachine, median } from "./figures.mjs";
import { writeProductsLike } from "./gpu-graph.mjs";

const { values: options } = parseArgs({
  options: { sampler: { type: "string", default: "neighbor" }, steps: { type: "string", default: "800" } },
});
const NODES = 20_000;

/** Each step's counts and seconds. The job is cancelled after the last, since it need not be scored. */
async function countSteps(home, count) {
  const datasetFolder = path.join(home, "products");
  const report = writeProductsLike(datasetFolder, NODES);
  const request = {
    dataset: "products",
    seed: 0,
    baselines: false,
    model: { kind: "sage", layers: 3, hidden: 16, direction: "in" },
    sampler: { kind: options.sampler, fanouts: [5, 10, 15], batchSize: 1 },
    optimizer: { learningRate: 0.0001 },
    runtime: { backend: "cuda" },
    checkpoint: { everySeconds: 3600 },
    logEvery: 1,
  };
  const { spec } = resolveTrainSpec(request, { id: "products", name: "products", report });
  const controller = new AbortController();
  const steps = [];
  try {
    await runJob(spec, {
      hardware: { name: "cuda" },
      datasetFolder,
      outputFolder: fs.mkdtempSync(path.join(home, "output-")),
      scratchFolder: fs.mkdtempSync(path.join(home, "scratch-")),
      signal: controller.signal,
      emit({ type, metrics }) {
        if (type === "step") steps.push({ ...loadCudaAddon().takeCounts(), seconds: metrics.iter_time });
        if (steps.length === count) controller.abort();
      },
      progress() {},
      async recordCheckpoint() {},
    });
  } catch (error) {
    if (!controller.signal.aborted) throw error;
  }
  return steps;
}

const simulation = await buildSimulation();
if (!simulation) throw new Error("The simulated GPU could not be built. It needs nvcc and libblas3.");
Object.assign(process.env, simulation);
describeMachine();
const home = fs.mkdtempSync(path.join(os.tmpdir(), "nodewise-bench-"));
try {
  const steps = await countSteps(home, Number(options.steps));
  const warm = steps.slice(steps.length / 2);
  const { byName, launches, transfers } = warm.at(-1);
  const mostOf = (name) => Math.max(...warm.map((step) => step[name]));
  const host = median(warm.map(({ seconds, deviceSeconds }) => seconds - deviceSeconds));
  console.table(byName);
  console.log(`${launches} launches, ${transfers} transfers, and ${(1000 * host).toFixed(2)} ms on the host.`);
  console.log(`At most ${mostOf("waits")} waits and ${mostOf("allocations")} allocations a step.`);
} finally {
  fs.rmSync(home, { recursive: true, force: true });
}
