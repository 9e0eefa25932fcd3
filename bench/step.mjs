// One GraphSAGE training step, sampling included, against DGL, GraphBolt and PyG. They take turns, round after round.
import { parseArgs } from "node:util";
import { describeMachine, median, megabytes, milliseconds, ratio } from "./figures.mjs";
import { graphFolder, runPeer } from "./peers.mjs";
import { withServer } from "./server.mjs";

const { values: options } = parseArgs({
  options: {
    graph: { type: "string", default: "products-tenth" },
    peers: { type: "string", default: "dgl,graphbolt,pyg" },
    threads: { type: "string", default: "2" },
    rounds: { type: "string", default: "3" },
    steps: { type: "string", default: "100" },
  },
});
const PEER_STEPS = 20;

const job = (seed) => ({
  dataset: "graph",
  seed,
  model: { kind: "sage", layers: 3, hidden: 256, dropout: 0.5 },
  sampler: { kind: "neighbor", fanouts: [10, 10, 10], batchSize: 1024, dropLast: true },
  optimizer: { learningRate: 0.001, weightDecay: 0 },
  stop: { steps: Number(options.steps), patience: null },
  runtime: { backend: "cpu", threads: Number(options.threads) },
});

function peerRun(peer, graph, seed) {
  const args = ["--peer", peer, "--graph", graph, "--threads", options.threads, "--steps", PEER_STEPS, "--seed", seed];
  const report = runPeer(peer === "pyg" ? "pyg" : "dgl", "sage.py", [...args, "--infer"]);
  return { step: report.step_s, inference: report.infer_s, inputs: report.nodes[0] };
}

describeMachine();
const graph = graphFolder(options.graph);
const peers = options.peers.split(",");
const runs = Object.fromEntries(["nodewise", ...peers].map((name) => [name, []]));
await withServer(async (server) => {
  await server.uploadFolder("graph", graph);
  for (let round = 0; round < Number(options.rounds); round++) {
    const { timing, sampled, metrics, peakMemoryBytes } = (await server.run(job(round))).result;
    const figures = { step: timing.stepSeconds, inference: timing.inferenceSeconds, inputs: sampled.nodes[0] };
    runs.nodewise.push({ ...figures, accuracy: metrics.test.acc, peakMemoryBytes });
    for (const peer of peers) runs[peer].push(peerRun(peer, graph, round));
    console.error(
      `round ${round + 1}: ${Object.entries(runs)
        .map(([name, all]) => `${name} ${milliseconds(all.at(-1).step)} ms`)
        .join(", ")}`,
    );
  }
});

const typical = (name, figure) => median(runs[name].map((run) => run[figure]));
const row = (name) => ({
  "step, ms": milliseconds(typical(name, "step")),
  "inference, ms": milliseconds(typical(name, "inference")),
  "input nodes": Math.round(typical(name, "inputs")),
});
console.table(Object.fromEntries(Object.keys(runs).map((name) => [name, row(name)])));
for (const figure of ["step", "inference"]) {
  const [fastest] = peers.toSorted((a, b) => typical(a, figure) - typical(b, figure));
  console.log(`${figure}: ${ratio(typical(fastest, figure), typical("nodewise", figure))} as fast as ${fastest}`);
}
console.log(
  `test accuracy after ${options.steps} steps: ${runs.nodewise.map((run) => run.accuracy.toFixed(4)).join(", ")}`,
);
console.log(`peak memory: ${megabytes(Math.max(...runs.nodewise.map((run) => run.peakMemoryBytes)))} MB`);
