// One GraphSAGE training step, sampling included, against DGL, GraphBolt and PyG. They take turns, round after round.
import os from "node:os";
import { parseArgs } from "node:util";
import { describeMachine, median, megabytes, milliseconds, ratio } from "./figures.mjs";
import { graphFolder, runPeer } from "./peers.mjs";
import { withServer } from "./server.mjs";

const { values: options } = parseArgs({
  options: {
    graph: { type: "string", default: "products-tenth" },
    sampler: { type: "string", default: "neighbor" },
    precision: { type: "string", default: "highest" },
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
  sampler: { kind: options.sampler, fanouts: [10, 10, 10], batchSize: 1024, dropLast: true },
  optimizer: { learningRate: 0.001, weightDecay: 0 },
  stop: { steps, patience: null },
  runtime: {
    backend: "cpu",
    precision: options.precision,
    threads: Number(options.threads),
    // A worker on a spare core would be a thread more than the peers have.
    ...(os.availableParallelism() > options.threads && { samplerWorkers: 0 }),
  },
});

/** Of a step's dense products: each layer's forward pass and weight gradient, and all but the first one's input gradient. */
const flopsOf = ({ nodes }, widths) =>
  widths.slice(1).reduce((sum, outputs, i) => sum + (i === 0 ? 2 : 3) * nodes[i + 1] * 4 * widths[i] * outputs, 0);

async function ownRun(server, seed, widths) {
  const { timing, sampled } = (await server.run(job(seed, Number(options.steps)))).result;
  return {
    step: timing.stepSeconds,
    inference: timing.inferenceSeconds,
    inputs: sampled.nodes[0],
    flops: flopsOf(sampled, widths),
  };
}

async function peerRun(peer, graph, seed) {
  const args = ["--peer", peer, "--graph", graph, "--threads", options.threads, "--seed", seed];
  args.push("--sampler", options.sampler, ...(options.precision === "medium" ? ["--bf16"] : []));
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
const peers = options.peers.split(",").filter((peer) => peer !== "pyg" || options.sampler === "neighbor");
await withServer(async (server) => {
  const { id } = await server.uploadFolder("graph", graph);
  const [{ columns }] = (await server.call(`/v1/datasets/${id}/report`)).nodeTypes;
  const widths = [
    columns.find(({ type }) => type === "vector").width,
    256,
    256,
    columns.find(({ distinct }) => distinct).distinct,
  ];
  const runs = Object.fromEntries(["nodewise", ...peers].map((name) => [name, []]));
  for (let round = 0; round < Number(options.rounds); round++) {
    runs.nodewise.push(await ownRun(server, round, widths));
    for (const peer of peers) runs[peer].push(await peerRun(peer, graph, round));
    const latest = Object.entries(runs).map(([name, all]) => `${name} ${milliseconds(all.at(-1).step)} ms`);
    console.log(`round ${round + 1}: ${latest.join(", ")}`);
  }
  printRatios(runs, peers);
  const rate = median(runs.nodewise.map(({ flops, step }) => flops / step / 1e9));
  console.log(`${rate.toFixed(0)} GFLOP/s, counting the products with zeros that our gradients skip`);

  const steps = Number(options["train-steps"]);
  if (steps === 0) return;
  const { metrics, peakMemoryBytes } = (await server.run(job(0, steps))).result;
  console.log(
    `${steps} steps: test accuracy ${metrics.test.acc.toFixed(4)}, peak memory ${megabytes(peakMemoryBytes)} MB`,
  );
});
