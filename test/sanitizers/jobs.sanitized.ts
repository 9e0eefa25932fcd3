// Small jobs of every kind on several threads, with odd widths and enough rows for the work to be shared out.
import fs from "node:fs";
import { beforeAll, expect, it } from "vitest";
import { loadAddon } from "../../src/engine/native/addon.js";
import type { TrainRequest } from "../../src/spec/job-request.js";
import { type Imported, imported } from "../datasets/uploads.js";
import { Draws } from "../engine/draws.js";
import { trained } from "../jobs/runs/in-process.js";

const NODES = 1201;
const WORDS = ["red", "green", "blue", "grey", "pink"];

let graph: Imported;
let chains: Imported;
beforeAll(async () => {
  const draws = new Draws(3);
  const nodes = Array.from({ length: NODES }, (_, v) => `n${v},c${v % 3},${draws.floats(3)},${WORDS[v % 5]}`);
  const edges = Array.from(draws.integers(9 * NODES, NODES), (u, e) => `n${u},n${e % (NODES - 7)},${1 + (e % 4)}`);
  graph = await imported({
    nodes: ["id,label,x,y,z,colour", ...nodes].join("\n"),
    edges: ["src,dst,w", ...edges].join("\n"),
  });
  const records = Array.from({ length: 60 }, (_, m) => {
    const atoms = Array.from(
      { length: 1 + (m % 13) },
      (_, a) => `O ${1.1 * a} ${0.7 * (a % 2)} ${0.6 * Math.sin(2 * a + 1)}`,
    );
    return `${atoms.length}\nid=m${m} energy=${Math.sin(m)}\n${atoms.join("\n")}\n`;
  });
  chains = await imported({ molecules: records.join("") });
});

it("runs on the sanitized addon", () => {
  const address = process.env.SANITIZER === "address";
  expect(fs.readFileSync("/proc/self/maps", "utf8")).toContain(address ? "libasan" : "libtsan");
  expect(loadAddon()?.instructionSets).toContain("baseline");
  expect(Boolean(loadAddon()?.poison)).toBe(address);
});

async function expectToTrain(dataset: Imported, request: Partial<TrainRequest>): Promise<void> {
  const runtime = { backend: "cpu", threads: 3, samplerWorkers: 0, ...request.runtime } as const;
  const { events } = await trained(dataset, { ...request, stop: { steps: 2 }, logEvery: 1, runtime });
  const losses = events.flatMap((event) => (event.type === "step" ? [event.metrics.train_loss] : []));
  expect(losses.map(Number.isFinite)).toEqual([true, true]);
}

const fanouts = [5, 3];
const link = { kind: "link-prediction" } as const;

it.each<Partial<TrainRequest>>([
  {
    model: { kind: "sage", hidden: 67 },
    sampler: { kind: "neighbor", fanouts, prob: "w" },
    runtime: { samplerWorkers: 2 },
  },
  { model: { kind: "gcn", hidden: 65 }, sampler: { kind: "labor", fanouts, importanceSampling: 1 } },
  { model: { kind: "gat", hidden: 7, heads: 3 }, sampler: { kind: "labor", fanouts, batchDependency: 3 } },
  { model: { kind: "pna", hidden: 9 }, sampler: { kind: "ladies", budgets: [301, 203] } },
  { model: { kind: "gin", hidden: 33 }, sampler: { kind: "poisson-ladies", budgets: [301, 203] } },
  { model: { kind: "gcnii", hidden: 63 }, sampler: { kind: "gas", parts: 5, batchSize: 3 } },
  { model: { kind: "appnp", hidden: 17 }, sampler: { kind: "full" } },
  { model: { kind: "sage", hidden: 19 }, sampler: { kind: "labor", fanouts }, task: { ...link, negatives: 3 } },
  {
    model: { kind: "rgcn", hidden: 15 },
    sampler: { kind: "full" },
    task: { ...link, loss: "bce", decoder: "distmult" },
  },
])("trains $model.kind under $sampler.kind", ({ model, ...request }) =>
  expectToTrain(graph, { task: { target: "label" }, ...request, model: { layers: 2, dropout: 0.2, ...model } }),
);

it.each<TrainRequest["model"]>([
  { kind: "se3-transformer", layers: 2, degrees: 3, channels: 6, heads: 3 },
  { kind: "gin", hidden: 35, pooling: "max" },
])("trains $kind on molecules", (model) => expectToTrain(chains, { model, task: { target: "energy" } }));
