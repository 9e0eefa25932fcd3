// Trains the small SE(3)-Transformer on the HOMO energies of an SDF of QM9 molecules, and reports its test error and pace.
// node bench/qm9.mjs FILE [--epochs 33] [--threads 1]
import { parseArgs } from "node:util";
import { describeMachine } from "./figures.mjs";
import { withServer } from "./server.mjs";

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: { epochs: { type: "string", default: "33" }, threads: { type: "string", default: "1" } },
});
if (positionals.length !== 1) throw new Error("Name one SDF file that has a homo data item.");

describeMachine();
await withServer(async (server) => {
  const dataset = await server.upload("qm9", { molecules: positionals[0] });
  const { result } = await server.run({
    dataset: dataset.id,
    seed: 0,
    preset: "se3-qm9",
    model: { layers: 3, degrees: 2, channels: 16, heads: 4 },
    sampler: { batchSize: 64 },
    optimizer: { learningRate: 0.003 },
    stop: { epochs: Number(values.epochs) },
    runtime: { backend: "cpu", threads: Number(values.threads) },
  });
  const { metrics, timing, best } = result;
  console.log(`${dataset.counts.molecules} molecules: test MAE ${metrics.test.mae.toFixed(5)} at epoch ${best.epoch}`);
  console.log(
    `${timing.trainSeconds.toFixed(0)} s with validation; a step takes ${((1000 * timing.stepSeconds) / 64).toFixed(2)} ms a molecule`,
  );
});
