// A GraphSAGE epoch at ogbn-products' size on the GPU, beside PyTorch Geometric. Prints Markdown, a row at a time.
import { spawnSync } from "node:child_process";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { parseArgs } from "node:util";
import { resolveTrainSpec } from "../dist/planning/train.js";
import { findPackage } from "../scripts/gpu/python.mjs";
import { median, ratio } from "./figures.mjs";
import { CLASSES, PRODUCTS_NODES, writeProductsLike } from "./gpu-graph.mjs";
import { ROOT } from "./peers.mjs";

const { values: options } = parseArgs({
  options: {
    precision: { type: "string", default: "highest" },
    // For gpu:check, which selects the simulated GPU: small, and with no times.
    simulated: { type: "boolean", default: false },
  },
});
const { precision, simulated } = options;
const SETTING = simulated
  ? { nodes: 2000, hidden: 16, batchSize: 64, fanouts: [2, 3, 4], epochs: 3, learningRate: 0.03 }
  : { nodes: PRODUCTS_NODES, hidden: 256, batchSize: 1024, fanouts: [5, 10, 15], epochs: 4, learningRate: 0.003 };
const AIMS = { epochSeconds: 1, speedUp: 2 };
const RUN_SECONDS = 90;

/** The first epoch fills caches and compiles code. */
const epochSeconds = ({ seconds }) => median(seconds.slice(1));
const time = (seconds) => (simulated || seconds === undefined ? "-" : seconds.toFixed(3));
const printRow = (...cells) => console.log(`| ${cells.join(" | ")} |`);
const failures = [];

/** The JSON on the last line of a program's output. */
function measure(title, program, script, input) {
  const args = [path.join(ROOT, "bench", script), JSON.stringify(input)];
  const limits = { timeout: RUN_SECONDS * 1000, killSignal: "SIGKILL" };
  const { status, signal, error, stdout, stderr } = spawnSync(program, args, { encoding: "utf8", ...limits });
  if (status === 0) return JSON.parse(stdout.trim().split("\n").at(-1));
  printRow(title, `failed: ${/^\w*(Error|Problem)\b.*/m.exec(stderr)?.[0] ?? "see below"}`);
  failures.push(`${title} failed (${error?.message ?? signal ?? status}):\n\n\`\`\`\n${stderr?.slice(-2000)}\n\`\`\``);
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
    model: { layers: fanouts.length, hidden },
    sampler: { kind, fanouts, batchSize, dropLast: true },
    optimizer: { learningRate, weightDecay: 0 },
    stop: { epochs, patience: null },
    runtime: { backend: "cuda", placement, precision },
    logEvery: 1,
  };
  const { spec } = resolveTrainSpec(request, { id: "products", name: "products", report });
  const title = `nodewise, ${kind}, ${placement}`;
  return record(title, measure(title, process.execPath, "gpu-job.mjs", { spec, datasetFolder }));
}

/** The fastest of the forms that PyG can take here. */
function peer(datasetFolder) {
  const python = findPackage("torch_geometric")?.python;
  if (!python) return { note: "PyTorch Geometric was not found, so there is no comparison. PYTHON names its Python." };
  const input = { ...SETTING, datasetFolder, precision, device: simulated ? "cpu" : "cuda" };
  const { versions, forms = [] } = measure("PyG", python, "peers/sage_gpu.py", input) ?? {};
  for (const { title, error } of forms) if (error) printRow(`PyG, ${title}`, `failed: ${error}`);
  if (versions && forms.every(({ error }) => error)) failures.push("PyG failed in every form.");
  const times = forms.flatMap((run) => (run.error ? [] : (record(`PyG, ${run.title}`, run) ?? [])));
  return { note: versions, seconds: times.length > 0 ? Math.min(...times) : undefined };
}

function printAims(own, theirs) {
  const verdict = (met) => (met ? "**met**" : "**missed**");
  const epoch = own ? `${time(own)} s, ${verdict(own < AIMS.epochSeconds)}` : "not measured";
  const lead = own && theirs ? `${ratio(theirs, own)}, ${verdict(theirs / own >= AIMS.speedUp)}` : "not measured";
  console.log(`\nThe aims, for neighbor sampling with placement device:\n`);
  console.log(`- An epoch in under ${AIMS.epochSeconds} s: ${epoch}.`);
  console.log(`- At least ${AIMS.speedUp}x as fast as PyG's fastest form: ${lead}.`);
}

const scratch = fs.mkdtempSync(path.join(os.tmpdir(), "nodewise-bench-"));
try {
  const folder = path.join(scratch, "products");
  const report = writeProductsLike(folder, SETTING.nodes);
  const { nodes, hidden, batchSize, fanouts, epochs } = SETTING;
  console.log(
    `A generated graph of ${nodes} nodes (${report.nodeTypes[0].split.train} to train on) and`,
    `${report.relations[0].count} edges. GraphSAGE ${fanouts.length} x ${hidden}, fanouts ${fanouts} (input layer`,
    `first), batch ${batchSize}, precision ${precision}. An epoch is the median of epochs 2 to ${epochs}, with sampling`,
    "and without validation.\n",
  );
  printRow("Run", "Epoch, s", "First epoch, s", "Inference, s", "Input nodes a batch", "Last loss");
  printRow(...Array(6).fill("---"));
  // The pair that the aims compare comes first, in case time runs out.
  const own = ours(folder, report, "neighbor", "device");
  const { note, seconds } = peer(folder);
  ours(folder, report, "labor", "device");
  for (const placement of ["pinned", "host"])
    for (const kind of ["neighbor", "labor"]) ours(folder, report, kind, placement);
  if (note) console.log(`\n${note}`);
  if (!simulated) printAims(own, seconds);
  for (const failure of failures) console.log(`\n${failure}`);
  process.exitCode = failures.length > 0 ? 1 : 0;
} finally {
  fs.rmSync(scratch, { recursive: true, force: true });
}
