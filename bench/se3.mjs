// The SE(3)-Transformer's forward and backward pass against PyTorch's, on molecules of QM9's size, in alternating rounds.
// node bench/se3.mjs [--small] [--batch 64] [--threads 2] [--rounds 3] [--steps 3] [--alone]
//
// Our time includes making the bases, and PyTorch's does not. The result is the median round.
import { parseArgs } from "node:util";
import { se3Transformer } from "../dist/engine/models/se3/transformer.js";
import { Params } from "../dist/engine/ops/params.js";
import { below, normal } from "../dist/engine/random.js";
import { backpropagate } from "../dist/engine/tensor/tape.js";
import { useBackend } from "../dist/engine/tensor/use-backend.js";
import { describeMachine, median, megabytes, ratio } from "./figures.mjs";
import { runPeer } from "./peers.mjs";

const number = (value) => ({ type: "string", default: String(value) });
const flag = { type: "boolean" };
const { values } = parseArgs({
  options: { small: flag, alone: flag, batch: number(64), threads: number(2), rounds: number(3), steps: number(3) },
});
const [count, threads, rounds, steps] = [values.batch, values.threads, values.rounds, values.steps].map(Number);
const sizes = values.small
  ? { layers: 3, degrees: 2, channels: 16, heads: 4 }
  : { layers: 7, degrees: 4, channels: 32, heads: 8 };
const ATOMS = 18;

/** As the peer makes them: a random tree closed by one or two rings, with bonds of every order and of any length. */
function molecules() {
  const pairs = Array.from({ length: count }, (_, m) => {
    const tree = Array.from({ length: ATOMS - 1 }, (_, i) => [below(m, i, Math.min(i + 1, 9)), i + 1]);
    return [...tree, [9, 10], ...(m % 2 ? [[11, 12]] : [])].flat().map((atom) => ATOMS * m + atom);
  }).flat();
  const featureOf = (kind, i) => (i < 5 ? Number(i === kind) : [1, 6, 7, 8, 9][kind]);
  return {
    starts: new Int32Array(count + 1).map((_, m) => ATOMS * m),
    atomFeatures: new Float32Array(6 * ATOMS * count).map((_, i) => featureOf(below(-1, Math.floor(i / 6), 5), i % 6)),
    positions: new Float32Array(3 * ATOMS * count).map((_, i) => 0.6 * normal(-2, i)),
    pairs: Int32Array.from(pairs),
    pairFeatures: new Float32Array(2 * pairs.length).map((_, i) => Number(below(-3, i >> 2, 4) === i % 4)),
  };
}

const backend = await useBackend("cpu", { threads });
const params = new Params(0);
const model = se3Transformer(
  { ...sizes, channelsDiv: 2, pooling: "max", norm: true, layerNorm: true },
  { inputs: 6, outputs: 1 },
  params,
);
const batch = molecules();
const targets = { kind: "absolute", values: new Float32Array(count).map((_, i) => normal(-4, i)), share: 1 / count };

/** Milliseconds a molecule. Unlike the peer's, it includes making the bases. */
function step() {
  const began = performance.now();
  const { gradients } = backpropagate([...params.variables.values()], targets, () => model(batch).outputs);
  for (const gradient of gradients) gradient?.dispose();
  return (performance.now() - began) / count;
}

describeMachine();
const flags = Object.entries({ ...sizes, "batch-size": count, steps, threads }).flatMap(([name, value]) => [
  `--${name}`,
  value,
]);
const [ours, peers] = [[], []];
for (let round = 0; round < rounds; round++) {
  // The first steps warm up, as the peer's do.
  ours.push(median(Array.from({ length: 2 + steps }, step).slice(2)));
  if (!values.alone) peers.push((await runPeer("pyg", "se3.py", flags)).ms_per_molecule);
  console.log(`round ${round + 1}: ${ours[round].toFixed(2)} ms a molecule; PyTorch ${peers[round] ?? "not run"}`);
}
if (!values.alone) console.log(`median: ${ratio(median(peers), median(ours))}`);
console.log(
  `tensors ${megabytes(backend.peakTensorBytes())} MB, process ${megabytes(1024 * process.resourceUsage().maxRSS)} MB`,
);
