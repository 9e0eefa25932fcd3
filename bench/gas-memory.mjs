// Accuracy and peak tensor memory of a 3 × 256 GCN on products-tenth, under gas and full-batch.
// With --scale, how the peak under gas grows when the graph and its parts both grow by that factor.
// node bench/gas-memory.mjs [--epochs 10] [--full-epochs 100] [--parts 120] [--batch 1] [--scale 10]
import { parseArgs } from "node:util";
import { describeMachine, megabytes, ratio } from "./figures.mjs";
import { graphFolder } from "./peers.mjs";
import { withServer } from "./server.mjs";

// A full-batch epoch is a single step, so it takes more of them.
const DEFAULTS = { epochs: "10", "full-epochs": "100", parts: "120", batch: "1", scale: "1" };

const { values } = parseArgs({
  options: Object.fromEntries(
    Object.entries(DEFAULTS).map(([flag, value]) => [flag, { type: "string", default: value }]),
  ),
});
const options = Object.fromEntries(Object.entries(values).map(([flag, value]) => [flag, Number(value)]));

const upload = async (server, scale) => server.uploadFolder("graph", await graphFolder("products-tenth", scale));
const gasSampler = (scale) => ({ kind: "gas", parts: options.parts * scale, batchSize: options.batch });

async function train(server, dataset, sampler, epochs) {
  const { result } = await server.run({
    dataset: dataset.id,
    seed: 0,
    model: { kind: "gcn", layers: 3, hidden: 256, dropout: 0.5 },
    sampler,
    optimizer: { learningRate: sampler.kind === "gas" ? 0.003 : 0.01 },
    stop: { epochs, patience: null },
  });
  return result;
}

async function againstFull(server) {
  const dataset = await upload(server, 1);
  const measure = async (sampler, epochs) => {
    const { metrics, best, timing, peakTensorBytes, partition } = await train(server, dataset, sampler, epochs);
    const accuracy = 100 * metrics.test.acc;
    const run = `best epoch ${best.epoch} of ${epochs}, ${timing.trainSeconds.toFixed(0)} s`;
    console.log(`${sampler.kind}: test ${accuracy.toFixed(2)}% (${run}); tensors ${megabytes(peakTensorBytes)} MB`);
    if (partition) console.log(`partition: ${JSON.stringify(partition)} of ${dataset.counts.edges} edges`);
    return { accuracy, peakTensorBytes };
  };
  const gas = await measure(gasSampler(1), options.epochs);
  const full = await measure({ kind: "full" }, options["full-epochs"]);
  const memory = ratio(full.peakTensorBytes, gas.peakTensorBytes);
  console.log(
    `gas less full: ${(gas.accuracy - full.accuracy).toFixed(2)} points; full takes ${memory} the tensor memory`,
  );
}

async function growth(server) {
  const peaks = [];
  for (const scale of [1, options.scale]) {
    const [dataset, sampler] = [await upload(server, scale), gasSampler(scale)];
    const { peakTensorBytes } = await train(server, dataset, sampler, 1);
    console.log(`${dataset.counts.nodes} nodes in ${sampler.parts} parts: tensors ${megabytes(peakTensorBytes)} MB`);
    peaks.push(peakTensorBytes);
  }
  console.log(`growth: ${ratio(peaks[1], peaks[0])}`);
}

describeMachine();
await withServer(options.scale === 1 ? againstFull : growth);
