// A GraphSAGE epoch at ogbn-products' size on the GPU, beside PyTorch Geometric. Prints Markdown, a row at a time.
//
// The graph has 2.45 million nodes and 124 million edges. The model is 3 × 256, with fanouts 5,10,15 and batches of
// 1,024. PyG trains on the same arrays, with the features on the GPU and its layers trimmed, and its fastest form
// counts. pyg-edges and pyg-csr use a vectorised torch sampler on the GPU, and pyg-loader uses NeighborLoader. PyG
// draws a node's neighbours once for all layers, so its batches are smaller; the report gives both sizes.
import { spawn } from "node:child_process";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { parseArgs } from "node:util";
import { resolveTrainSpec } from "../dist/planning/train.js";
import { findPackage } from "../scripts/gpu/python.mjs";
import { median, ratio } from "./figures.mjs";
import { CLASSES, PRODUCTS_NODES, writeProductsLike } from "./gpu-graph.mjs";
import { measure, printRow, RUNS, readRuns, verdict } from "./gpu-runs.mjs";

const { values: options } = parseArgs({
  options: {
    precision: { type: "string", default: "highest" },
    runs: { type: "string", default: RUNS.join() },
    // Where the graph is kept between calls. With --prepare it is only written, and PyTorch is read into the disk's cache.
    folder: { type: "string" },
    prepare: { type: "boolean", default: false },
    // For gpu:check, which selects the simulated GPU: small, and with no times.
    simulated: { type: "boolean", default: false },
  },
});
const { precision, simulated } = options;
const runs = readRuns(options.runs);
const pygForms = runs.filter((name) => name.startsWith("pyg-"));
const SETTING = simulated
  ? { nodes: 2000, hidden: 16, batchSize: 64, fanouts: [2, 3, 4], epochs: 3, learningRate: 0.03 }
  : { nodes: PRODUCTS_NODES, hidden: 256, batchSize: 1024, fanouts: [5, 10, 15], epochs: 4, learningRate: 0.003 };
const AIMS = { epochSeconds: 0.6, speedUp: 2 };

/** The first epoch fills caches and compiles code. */
const epochSeconds = ({ seconds }) => median(seconds.slice(1));
const time = (seconds) => (simulated || seconds === undefined ? "-" : seconds.toFixed(3));
const failures = [];

function attempt(title, program, script, input) {
  const found = measure(program, script, input);
  if (!found.failure) return found;
  printRow(title, `failed: ${found.error}`);
  failures.push(`${title} ${found.failure}`);
}

/** A time counts only if the model learned: its loss must fall, to below that of a uniform guess. */
function record(title, run) {
  if (!run) return;
  const [first, last] = [run.losses[0], run.losses.at(-1) ?? Number.NaN];
  const times = [epochSeconds(run), run.seconds[0], run.inference].map(time);
  printRow(title, ...times, Math.round(run.inputs), last.toFixed(3));
  if (last < Math.min(first, Math.log(CLASSES))) return epochSeconds(run);
  failures.push(`${title} did not learn: its losses were ${run.losses.join(", ")}.`);
}

function ours(datasetFolder, report, kind, placement) {
  const { hidden, batchSize, fanouts, epochs, learningRate } = SETTING;
  const request = {
    dataset: "products",
    seed: 0,
    // As the peer's. By default the model would also read this directed graph backwards, and reach many times the nodes.
    model: { kind: "sage", layers: fanouts.length, hidden, dropout: 0.5, direction: "in" },
    sampler: { kind, fanouts, batchSize, dropLast: true },
    optimizer: { learningRate, weightDecay: 0 },
    stop: { epochs, patience: null },
    runtime: { backend: "cuda", placement, precision },
    logEvery: 1,
  };
  const { spec } = resolveTrainSpec(request, { id: "products", name: "products", report });
  const title = `nodewise, ${kind}, ${placement}`;
  return record(title, attempt(title, process.execPath, "gpu-job.mjs", { spec, datasetFolder }));
}

/** The fastest of the forms that PyG can take here. */
function peer(datasetFolder) {
  if (pygForms.length === 0) return {};
  const python = findPackage("torch_geometric")?.python;
  if (!python) return { note: "PyTorch Geometric was not found, so there is no comparison. PYTHON names its Python." };
  const input = { ...SETTING, datasetFolder, precision, forms: pygForms, device: simulated ? "cpu" : "cuda" };
  const { versions, forms = [] } = attempt("PyG", python, "peers/sage_gpu.py", input) ?? {};
  for (const { title, error } of forms) if (error) printRow(`PyG, ${title}`, `failed: ${error}`);
  if (forms.length > 0 && forms.every(({ error }) => error)) failures.push("PyG failed in every form.");
  const times = forms.flatMap((run) => (run.error ? [] : (record(`PyG, ${run.title}`, run) ?? [])));
  return { note: versions, seconds: times.length > 0 ? Math.min(...times) : undefined };
}

function printAims(own, theirs) {
  const epoch = own ? `${time(own)} s, ${verdict(own < AIMS.epochSeconds)}` : "not measured";
  const lead = own && theirs ? `${ratio(theirs, own)}, ${verdict(theirs / own >= AIMS.speedUp)}` : "not measured";
  console.log(`\nThe aims, for neighbor sampling with placement device:\n`);
  console.log(`- An epoch in under ${AIMS.epochSeconds} s: ${epoch}.`);
  console.log(`- At least ${AIMS.speedUp}x as fast as the fastest form of PyG that ran: ${lead}.`);
}

function openGraph(home) {
  const folder = path.join(home, "products");
  const reportFile = path.join(home, "report.json");
  fs.mkdirSync(home, { recursive: true });
  if (!fs.existsSync(reportFile))
    fs.writeFileSync(reportFile, JSON.stringify(writeProductsLike(folder, SETTING.nodes)));
  return { folder, report: JSON.parse(fs.readFileSync(reportFile, "utf8")) };
}

function prepare(home) {
  const python = pygForms.length > 0 && findPackage("torch_geometric")?.python;
  if (python) spawn(python, ["-c", "import torch_geometric"], { stdio: "ignore" });
  openGraph(home);
}

function compare(home) {
  const { folder, report } = openGraph(home);
  const { nodes, hidden, batchSize, fanouts, epochs } = SETTING;
  console.log(
    `A generated graph of ${nodes} nodes (${report.nodeTypes[0].split.train} to train on) and`,
    `${report.relations[0].count} edges. GraphSAGE ${fanouts.length} x ${hidden}, fanouts ${fanouts} (input layer`,
    `first), batch ${batchSize}, precision ${precision}. An epoch is the median of epochs 2 to ${epochs}, with sampling`,
    "and without validation.\n",
  );
  printRow("Run", "Epoch, s", "First epoch, s", "Inference, s", "Input nodes a batch", "Last loss");
  printRow(...Array(6).fill("---"));
  const runOurs = (name) => (runs.includes(name) ? ours(folder, report, ...name.split("-")) : undefined);
  const [aimed, ...others] = RUNS.filter((name) => !name.startsWith("pyg-"));
  const ourSeconds = runOurs(aimed);
  const { note, seconds } = peer(folder);
  for (const name of others) runOurs(name);
  if (note) console.log(`\n${note}`);
  if (!simulated) printAims(ourSeconds, seconds);
  for (const failure of failures) console.log(`\n${failure}`);
  process.exitCode = failures.length > 0 ? 1 : 0;
}

const home = options.folder ?? fs.mkdtempSync(path.join(os.tmpdir(), "nodewise-bench-"));
try {
  if (options.prepare) prepare(home);
  else compare(home);
} finally {
  if (!options.folder) fs.rmSync(home, { recursive: true, force: true });
}
