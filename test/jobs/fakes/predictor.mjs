// Models of 100 bytes each, whose labels tell which process and which load answered, and what else is held.
import fs from "node:fs";
import { servePredictions } from "../../../dist/jobs/predictor/serve-predictions.js";

let loads = 0;
let held = 0;

servePredictions(async ({ modelFile }) => {
  const weights = fs.readFileSync(modelFile, "utf8");
  if (weights === "damaged") {
    const { Problem } = await import("../../../dist/spec/problem.js");
    throw new Problem(422, "damaged-model", "The file is damaged.");
  }
  const load = ++loads;
  held++;
  return {
    bytes: 100,
    dispose: () => held--,
    explain: async ({ nodes }) => nodes.map((id) => ({ id, features: [{ column: "x", effect: 1 }], edges: [] })),
    predict({ nodes }) {
      if (nodes.includes("crash")) process.exit(7);
      return nodes.map((id) => ({ id, label: JSON.stringify({ weights, pid: process.pid, load, held }) }));
    },
  };
});
