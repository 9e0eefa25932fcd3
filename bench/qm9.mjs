// Trains the small SE(3)-Transformer on the HOMO energies of an SDF of QM9 molecules, and reports its errors and pace.
// With --peer-seeds, PyTorch trains the same model on the same split.
// node bench/qm9.mjs FILE [--epochs 33] [--threads 1] [--seeds 1] [--peer-seeds 0]
//
// The model has 3 layers, 2 degrees, 16 channels and 4 heads. One epoch's score is noisy, since the learning rate has
// not yet fallen, so compare short runs over several seeds.
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { parseArgs } from "node:util";
import { describeMachine, mean } from "./figures.mjs";
import { runPeer } from "./peers.mjs";
import { withServer } from "./server.mjs";

const DEFAULTS = { epochs: "33", threads: "1", seeds: "1", "peer-seeds": "0" };
const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: Object.fromEntries(
    Object.entries(DEFAULTS).map(([name, text]) => [name, { type: "string", default: text }]),
  ),
});
if (positionals.length !== 1) throw new Error("Name one SDF file that has a homo data item.");
const [file] = positionals;

function spread(errors) {
  const centre = mean(errors);
  if (errors.length === 1) return centre.toFixed(5);
  const variance = errors.reduce((sum, error) => sum + (error - centre) ** 2, 0) / (errors.length - 1);
  return `${centre.toFixed(5)} ± ${Math.sqrt(variance).toFixed(5)} (${errors.map((error) => error.toFixed(5)).join(" ")})`;
}

function report(name, runs) {
  for (const part of ["val", "test"]) console.log(`${name}, ${part} MAE: ${spread(runs.map((run) => run[part]))}`);
}

/** It gives the split as a CSV. The preset fixes its seed, so every run has the same. */
async function trainOurs(server) {
  const dataset = await server.upload("qm9", { molecules: file });
  const runs = [];
  let job;
  for (let seed = 0; seed < Number(values.seeds); seed++) {
    job = await server.run({
      dataset: dataset.id,
      seed,
      preset: "se3-qm9",
      model: { layers: 3, degrees: 2, channels: 16, heads: 4 },
      sampler: { batchSize: 64 },
      optimizer: { learningRate: 0.003 },
      stop: { epochs: Number(values.epochs) },
      runtime: { backend: "cpu", threads: Number(values.threads) },
    });
    const { metrics, timing, best } = job.result;
    runs.push({ val: metrics.val.mae, test: metrics.test.mae });
    const pace = `a step takes ${((1000 * timing.stepSeconds) / 64).toFixed(2)} ms a molecule`;
    console.log(
      `Seed ${seed}: best at epoch ${best.epoch}, ${timing.trainSeconds.toFixed(0)} s with validation; ${pace}`,
    );
  }
  report(`nodewise on ${dataset.counts.molecules} molecules`, runs);
  return (await fetch(`${server.url}/v1/jobs/${job.id}/split`)).text();
}

async function trainPeer(split) {
  const folder = fs.mkdtempSync(path.join(os.tmpdir(), "nodewise-bench-"));
  try {
    const splitFile = path.join(folder, "split.csv");
    fs.writeFileSync(splitFile, split);
    const flags = ["--epochs", values.epochs, "--threads", values.threads, "--seeds", values["peer-seeds"]];
    report("PyTorch", await runPeer("pyg", "qm9.py", [file, splitFile, ...flags]));
  } finally {
    fs.rmSync(folder, { recursive: true });
  }
}

describeMachine();
const split = await withServer(trainOurs);
if (Number(values["peer-seeds"]) > 0) await trainPeer(split);
