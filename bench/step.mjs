// One GraphSAGE training step, sampling included, against DGL, GraphBolt and PyG. They take turns, round after round.
//
// The model is 3 × 256, with fanouts 10,10,10 and batches of 1,024, in float32 on two threads. Ours is a job on the
// real server. A round's time is its median step after three steps of warm-up, and the result is the median round.
//
// products-tenth has 100 features, and reddit-tenth 602. The second is ten times as dense as Reddit, which flatters
// LABOR. The shares of the machine's limits count a step's products without their zeros, and each large tensor's bytes
// once each way, against what PyTorch reaches on the same cores in the same run. peers/tuning.py has the peers' forms.
import os from "node:os";
import { parseArgs } from "node:util";
import { describeMachine, median, megabytes, milliseconds, ratio } from "./figures.mjs";
import { describeShares, graphFolder, runPeer } from "./peers.mjs";
import { withServer } from "./server.mjs";

const { values: options } = parseArgs({
  options: {
    graph: { type: "string", default: "products-tenth" },
    sampler: { type: "string", default: "neighbor" },
    precision: { type: "string", default: "highest" },
    peers: { type: "string", default: "dgl,graphbolt,pyg" },
    threads: { type: "string", default: "2" },
    rounds: { type: "string", default: "3" },
    steps: { type: "string", default: "30" },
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

/** The share of a hidden layer's outputs, and of their gradient, that ReLU and dropout leave. */
const ALIVE = 0.25;

/** The least that a step must do: its products without their zeros, and each large tensor's bytes once each way. */
function workOf({ nodes }, widths) {
  const work = { flops: 0, bytes: 0 };
  for (let i = 0; i + 1 < widths.length; i++) {
    const [inputs, outputs] = widths.slice(i);
    const [sources, rows] = nodes.slice(i);
    const term = 2 * rows * inputs * outputs;
    const backward = i + 2 < widths.length ? ALIVE : 1;
    work.flops += i === 0 ? term * (2 + 2 * backward) : term * (1 + ALIVE + 4 * backward);
    work.bytes += 4 * ((i === 0 ? 1 : 2) * sources * inputs + 4 * rows * inputs + 3 * rows * outputs);
  }
  return work;
}

/** Its step is, like a peer's, the median after the warm-up. */
async function ownRun(server, seed, widths) {
  const { id, result } = await server.run({ ...job(seed, Number(options.steps)), logEvery: 1 });
  const { timing, sampled } = result;
  const steps = (await server.call(`/v1/jobs/${id}/events`)).items.filter(({ type }) => type === "step");
  return {
    step: median(steps.slice(WARM_UP_STEPS).map(({ metrics }) => metrics.iter_time)),
    inference: timing.inferenceSeconds,
    inputs: sampled.nodes[0],
    ...workOf(sampled, widths),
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
  const rate = (unit) => median(runs.nodewise.map((run) => run[unit] / run.step));
  console.log(await describeShares({ flops: rate("flops"), bytes: rate("bytes") }, options.threads));

  const steps = Number(options["train-steps"]);
  if (steps === 0) return;
  const { metrics, peakMemoryBytes } = (await server.run(job(0, steps))).result;
  console.log(
    `${steps} steps: test accuracy ${metrics.test.acc.toFixed(4)}, peak memory ${megabytes(peakMemoryBytes)} MB`,
  );
});
