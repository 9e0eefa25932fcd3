// Training the D-MPNN against Chemprop's, in alternating rounds, and the SMILES that the default model scores a second.
// The table has a column "smiles". Both sides train the paper's model, on molecules that were featurised beforehand.
// node bench/dmpnn.mjs table.csv --target logD [--hidden 300] [--layers 3] [--batch 64] [--threads 2] [--rounds 3] [--alone]
//
// The SMILES are then sent over HTTP, a thousand at a time. The first are slower, while the toolkit is loaded and
// compiled.
import fs from "node:fs";
import { parseArgs } from "node:util";
import { gunzipSync } from "node:zlib";
import { describeMachine, median, ratio } from "./figures.mjs";
import { runPeer } from "./peers.mjs";
import { withServer } from "./server.mjs";

const number = (value) => ({ type: "string", default: String(value) });
const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: {
    target: { type: "string" },
    alone: { type: "boolean" },
    hidden: number(300),
    layers: number(3),
    batch: number(64),
    threads: number(2),
    rounds: number(3),
    steps: number(40),
  },
});
const [table] = positionals;
const { target } = values;
if (!table || !target) throw new Error("Name a table of SMILES, and its column of numbers in --target.");
const sizes = Object.fromEntries(
  ["hidden", "layers", "batch", "threads", "steps"].map((name) => [name, Number(values[name])]),
);
const REQUEST_SIZE = 1000;

function readSmiles() {
  const bytes = fs.readFileSync(table);
  const [header, ...rows] = String(table.endsWith(".gz") ? gunzipSync(bytes) : bytes)
    .trim()
    .split(/\r?\n/)
    .map((line) => line.split(","));
  return rows.map((row) => row[header.indexOf("smiles")]);
}

/** Molecules a second, from whole steps: batching, the gradient and the update. */
async function trainingRate(server) {
  const { hidden, layers, batch, threads, steps } = sizes;
  const { result } = await server.run({
    dataset: "table",
    seed: 0,
    task: { target },
    model: {
      kind: "dmpnn",
      hidden,
      layers,
      dropout: 0,
      residual: false,
      norm: "none",
      descriptors: false,
      maxima: false,
    },
    sampler: { batchSize: batch, dropLast: true },
    optimizer: { averageSteps: 0 },
    stop: { steps: 3 * steps },
    runtime: { backend: "cpu", threads },
  });
  return batch / result.timing.stepSeconds;
}

/** SMILES a second over HTTP, in two passes over the table. The first loads and compiles the toolkit; no answer is cached. */
async function scoringRates(server) {
  const { result } = await server.run({ dataset: "table", seed: 0, task: { target }, stop: { steps: 1 } });
  const ask = (smiles) => server.post(`/v1/models/${result.model}/predict`, { smiles });
  const all = readSmiles();
  const pass = async () => {
    const began = performance.now();
    for (let from = 0; from < all.length; from += REQUEST_SIZE) await ask(all.slice(from, from + REQUEST_SIZE));
    return Math.round((1000 * all.length) / (performance.now() - began));
  };
  return { cold: await pass(), warm: await pass() };
}

describeMachine();
await withServer(async (server) => {
  await server.upload("table", { molecules: table });
  const flags = Object.entries({ ...sizes, target }).flatMap(([name, value]) => [`--${name}`, value]);
  const ours = [];
  const peers = [];
  for (let round = 0; round < Number(values.rounds); round++) {
    ours.push(await trainingRate(server));
    if (!values.alone) peers.push((await runPeer("chemprop", "dmpnn.py", [table, ...flags])).molecules_per_second);
    const peer = peers[round]?.toFixed(0) ?? "not run";
    console.log(`round ${round + 1}: ${ours[round].toFixed(0)} molecules a second; Chemprop ${peer}`);
  }
  if (!values.alone) console.log(`median: ${ratio(median(ours), median(peers))}`);
  const { cold, warm } = await scoringRates(server);
  console.log(`scoring: ${cold} SMILES a second from a cold start, and then ${warm}`);
});
