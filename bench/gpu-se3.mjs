// Trains the se3-qm9 preset on the GPU, on generated molecules of QM9's size. Prints Markdown.
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { parseArgs } from "node:util";
import { importDataset } from "../dist/datasets/import.js";
import { below, normal } from "../dist/engine/random.js";
import { resolveTrainSpec } from "../dist/planning/train.js";
import { median } from "./figures.mjs";
import { measure, printRow, verdict } from "./gpu-runs.mjs";

const { values: options } = parseArgs({
  options: {
    precision: { type: "string", default: "highest" },
    // For gpu:check, which selects the simulated GPU: small, and with no times.
    simulated: { type: "boolean", default: false },
  },
});
const { precision, simulated } = options;
const SMALL = { model: { layers: 1, degrees: 2, channels: 4, heads: 2 }, sampler: { batchSize: 8 } };
const MOLECULES = simulated ? 100 : 6000;
const EPOCHS = 4;
const AIM = 6000;
/** QM9's means are 18 atoms, half of them heavy, and 18.7 bonds. */
const ATOMS = 18;
const HEAVY_ATOMS = 9;
const HEAVY = ["C", "C", "C", "N", "O"];

const fields = (...numbers) => numbers.map((number) => String(number).padStart(3)).join("");

/** An SDF record: a random tree, closed by one or two rings. The target is planted in the number of oxygen atoms. */
function record(m) {
  const elements = Array.from({ length: ATOMS }, (_, a) =>
    a < HEAVY_ATOMS ? HEAVY[below(-1, ATOMS * m + a, 5)] : "H",
  );
  const parents = Array.from({ length: ATOMS - 1 }, (_, i) => below(m, i, Math.min(i + 1, HEAVY_ATOMS)));
  const bonds = [...parents.map((parent, i) => [parent, i + 1]), [9, 10], ...(m % 3 ? [[11, 12]] : [])];
  const coordinate = (a, k) => (1.2 * normal(-2, 3 * (ATOMS * m + a) + k)).toFixed(4).padStart(10);
  return [
    `molecule-${m}\n  generated     3D\n`,
    `${fields(ATOMS, bonds.length, 0, 0, 0, 0, 0, 0, 0, 0, 999)} V2000`,
    ...elements.map((element, a) => `${[0, 1, 2].map((k) => coordinate(a, k)).join("")} ${element.padEnd(3)} 0  0`),
    ...bonds.map(([a, b], i) => fields(a + 1, b + 1, 1 + below(-3, ATOMS * m + i, 3), 0)),
    "M  END",
    `> <homo>\n${elements.filter((element) => element === "O").length}\n`,
    "$$$$\n",
  ].join("\n");
}

async function train(scratch) {
  const file = { part: "molecules", name: "molecules.sdf", path: path.join(scratch, "molecules.sdf") };
  fs.writeFileSync(file.path, Array.from({ length: MOLECULES }, (_, m) => record(m)).join(""));
  const datasetFolder = path.join(scratch, "molecules");
  const { report, counts } = await importDataset({ files: [file], options: {} }, datasetFolder, scratch);
  const request = {
    dataset: "molecules",
    seed: 0,
    preset: "se3-qm9",
    ...(simulated && SMALL),
    stop: { epochs: EPOCHS },
    runtime: { backend: "cuda", precision },
    logEvery: 1,
  };
  const { spec } = resolveTrainSpec(request, { id: "molecules", name: "molecules", report });
  console.log(
    `${counts.molecules} generated molecules with ${counts.atoms} atoms and ${counts.bonds} bonds.`,
    `SE(3)-Transformer of ${spec.model.layers} layers and ${spec.model.degrees} degrees, batch ${spec.sampler.batchSize},`,
    `precision ${precision}. The rate is the median of epochs 2 to ${EPOCHS}, with batching and without validation.\n`,
  );
  return measure(process.execPath, "gpu-job.mjs", { spec, datasetFolder });
}

/** Returns what went wrong, if anything. A rate counts only if the loss fell. */
function printRun({ failure, seconds, items, losses }) {
  if (failure) return `The job ${failure}`;
  const rates = items.map((count, epoch) => count / seconds[epoch]);
  const rate = median(rates.slice(1));
  printRow("Run", "Molecules/s", "In the first epoch", "First loss", "Last loss");
  printRow(...Array(5).fill("---"));
  const shown = [rate, rates[0]].map((value) => (simulated ? "-" : Math.round(value)));
  printRow("se3-qm9", ...shown, losses[0].toFixed(3), losses.at(-1).toFixed(3));
  if (!(losses.at(-1) < losses[0])) return `It did not learn: its losses were ${losses.join(", ")}.`;
  if (!simulated) console.log(`\nThe aim is ${AIM} molecules/s: ${Math.round(rate)}, ${verdict(rate >= AIM)}.`);
}

const scratch = fs.mkdtempSync(path.join(os.tmpdir(), "nodewise-bench-"));
try {
  const fault = printRun(await train(scratch));
  if (fault) console.log(`\n${fault}`);
  process.exitCode = fault ? 1 : 0;
} finally {
  fs.rmSync(scratch, { recursive: true, force: true });
}
