// Models whose labels tell which process, load and engine call answered, and what else is held. A model's file says
// what it is: "big" ones take 50 MB and others 100 bytes, and one that names a gate loads only once that is open.
import fs from "node:fs";
import { servePredictions } from "../../../dist/jobs/predictor/serve-predictions.js";

let loads = 0;
let calls = 0;
let held = 0;

/** Blocks the process while the file exists, as an engine call does, and leaves its pid beside it. */
function passGate(text) {
  const file = /gate (.+)/.exec(text)?.[1];
  if (!file || !fs.existsSync(file)) return;
  fs.writeFileSync(`${file}.new`, String(process.pid));
  fs.renameSync(`${file}.new`, `${file}.reached`);
  while (fs.existsSync(file)) Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 5);
}

async function refuse(code, detail) {
  const { Problem } = await import("../../../dist/spec/problem.js");
  throw new Problem(422, code, detail);
}

async function loadModel({ modelFile }) {
  const weights = fs.readFileSync(modelFile, "utf8");
  if (weights === "damaged") await refuse("damaged-model", "The file is damaged.");
  passGate(weights);
  const load = ++loads;
  held++;
  return {
    bytes: weights.startsWith("big") ? 50e6 : 100,
    layout: () => ({ most: 100_000 }),
    dispose: () => held--,
    explain: async ({ nodes }) => nodes.map((id) => ({ id, features: [{ column: "x", effect: 1 }], edges: [] })),
    predict({ nodes }) {
      if (nodes.includes("crash")) process.exit(7);
      if (nodes.includes("refused")) return refuse("invalid-value", "This node is refused.");
      nodes.forEach(passGate);
      const label = JSON.stringify({ weights, pid: process.pid, load, held, call: ++calls });
      return nodes.map((id) => ({ id, label }));
    },
  };
}

servePredictions({ load: loadModel, inspect: async (file) => passGate(file), readMolecules: async () => [] });
