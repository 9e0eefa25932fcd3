// The gas preset's training time on Cora, and a full-batch GCN epoch against PyG's, in alternating rounds.
// node bench/gas-speed.mjs FOLDER [--rounds 5] [--threads 2]
//
// Our epoch includes validation and is a mean of 1,000. PyG's is a median, with sparse input.
import { parseArgs } from "node:util";
import { describeMachine, median, milliseconds, ratio } from "./figures.mjs";
import { coraFiles, coraJob, uploadCora } from "./gas-cora.mjs";
import { runPeer } from "./peers.mjs";
import { withServer } from "./server.mjs";

const { values: options, positionals } = parseArgs({
  allowPositionals: true,
  options: { rounds: { type: "string", default: "5" }, threads: { type: "string", default: "2" } },
});
const files = coraFiles(positionals[0]);
/** Enough that compiling the JavaScript is a small part of our mean. */
const EPOCHS = 1000;
const runtime = { backend: "cpu", threads: Number(options.threads) };

/** In seconds. Our epoch is a mean with warm-up and checkpoint; PyG's is a median without, which favours PyG. */
async function round(server, seed) {
  const job = { ...coraJob("gcn", "full"), stop: { epochs: EPOCHS, patience: null } };
  const gas = await server.run({ dataset: "cora", preset: "gas", seed, runtime });
  const { result } = await server.run({ ...job, seed, runtime });
  const peer = await runPeer("pyg", "gcn.py", ["--sparse-input", "--threads", runtime.threads, "--epochs", 200]);
  return {
    preset: gas.result.timing.trainSeconds,
    ours: result.timing.trainSeconds / result.epochs,
    pyg: (peer.train_ms + peer.infer_ms) / 1000,
  };
}

function print(label, { preset, ours, pyg }) {
  const epoch = `${milliseconds(ours)} ms against PyG's ${milliseconds(pyg)} ms, ${ratio(pyg, ours)}`;
  console.log(`${label}: gas preset ${preset.toFixed(2)} s; full epoch with validation ${epoch}`);
}

describeMachine();
await withServer(async (server) => {
  await uploadCora(server, files);
  const rounds = [];
  for (let seed = 0; seed < Number(options.rounds); seed++) {
    rounds.push(await round(server, seed));
    print(`round ${seed + 1}`, rounds[seed]);
  }
  const middle = (name) => median(rounds.map((figures) => figures[name]));
  print("median", { preset: middle("preset"), ours: middle("ours"), pyg: middle("pyg") });
});
