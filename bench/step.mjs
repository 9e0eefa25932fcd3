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
    rounds: { type: "string", default: "5" },
    steps: { type: "string", default: "14" },
    inference: { type: "boolean", default: false },
    "train-steps": { type: "string", default: "100" },
  },
});
const WARM_UP_STEPS = 3;

const job = (seed, steps) => ({
  dataset: "graph",
  seed,
  model: { kind: "sage", layers: 3, hidden: 256, dropout: 0.5 },
  sampler: { kind: "neighbor", fanouts: [10, 10, 10], batchSize: 1024, dropLast: true },
  optimizer: { learningRate: 0.001, weightDecay: 0 },
  stop: { steps, patience: null },
  runtime: { backend: "cpu", threads: Number(options.threads) },
});

async function ownRun(server, seed) {
  const { timing, sampled } = (await server.run(job(seed, Number(options.steps)))).result;
  return { step: timing.stepSeconds, inference: timing.inferenceSeconds, inputs: sampled.nodes[0] };
}

async function peerRun(peer, graph, seed) {
  const args = ["--peer", peer, "--graph", graph, "--threads", options.threads, "--seed", seed];
  args.push(
    "--warmup",
    WARM_UP_STEPS,
    "--steps",
    options.steps - WARM_UP_STEPS,
    ...(options.inference ? ["--infer"] : []),
  );
  const report = await runPeer(peer === "pyg" ? "pyg" : "dgl", "sage.py", args);
  return { step: report.step_s, inference: report.infer_s, inputs: report.nodes[0] };
}

function printRatios(runs, peers) {
  const figures = options.inference ? ["step", "inference"] : ["step"];
  const typical = (name, figure) => median(runs[name].map((run) => run[figure]));
  const row = (name) => ({
    ...Object.fromEntries(figures.map((figure) => [`${figure}, ms`, milliseconds(typical(name, figure))])),
    "input nodes": Math.round(typical(name, "inputs")),
  });
  console.table(Object.fromEntries(Object.keys(runs).map((name) => [name, row(name)])));
  for (const figure of figures) {
    const [fastest] = peers.toSorted((a, b) => typical(a, figure) - typical(b, figure));
    console.log(`${figure}: ${ratio(typical(fastest, figure), typical("nodewise", figure))} as fast as ${fastest}`);
  }
}

describeMachine();
const graph = await graphFolder(options.graph);
const peers = options.peers.split(",");
await withServer(async (server) => {
  await server.uploadFolder("graph", graph);
  const runs = Object.fromEntries(["nodewise", ...peers].map((name) => [name, []]));
  for (let round = 0; round < Number(options.rounds); round++) {
    runs.nodewise.push(await ownRun(server, round));
    for (const peer of peers) runs[peer].push(await peerRun(peer, graph, round));
    const latest = Object.entries(runs).map(([name, all]) => `${name} ${milliseconds(all.at(-1).step)} ms`);
    console.log(`round ${round + 1}: ${latest.join(", ")}`);
  }
  printRatios(runs, peers);

  const steps = Number(options["train-steps"]);
  if (steps === 0) return;
  const { metrics, peakMemoryBytes } = (await server.run(job(0, steps))).result;
  console.log(
    `${steps} steps: test accuracy ${metrics.test.acc.toFixed(4)}, peak memory ${megabytes(peakMemoryBytes)} MB`,
  );
});
