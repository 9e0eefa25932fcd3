// Job options at the ends of their ranges: each job runs, and no kernel is misled.

import { beforeAll, expect, it } from "vitest";
import { check } from "../../src/api/validation.js";
import { TrainRequest } from "../../src/spec/job-request.js";
import { type Imported, imported } from "../datasets/uploads.js";
import { LAYERED_KINDS } from "../engine/models/specs.js";
import { trained } from "../jobs/runs/in-process.js";

const MOST = 2 ** 31 - 1;
const lines = (count: number, line: (i: number) => string) =>
  Array.from({ length: count }, (_, i) => line(i)).join("\n");
const WEIGHTS = [0, 1e-45, 1, 3e38];

let graph: Imported;
let atoms: Imported;
beforeAll(async () => {
  graph = await imported({
    nodes: `id,label,x\n${lines(40, (v) => `n${v},c${v % 2},${v / 7}`)}`,
    edges: `src,dst,w\n${lines(150, (e) => `n${(e * 7 + (e >> 3)) % 37},n${e % 31},${WEIGHTS[e % 4]}`)}`,
  });
  atoms = await imported({ molecules: lines(12, (i) => `1\nenergy=${i}\nC 0 0 ${i}`) });
});

const task = { target: "label" };
const link = { kind: "link-prediction" };
const drawn = (kind: string, sizes: number[], rest = {}) => ({
  task,
  sampler: { kind, [kind.endsWith("ladies") ? "budgets" : "fanouts"]: sizes, ...rest },
});

const ON_GRAPHS = [
  ...["neighbor", "labor", "ladies", "poisson-ladies"].flatMap((kind) => [
    drawn(kind, [0, 0]),
    drawn(kind, [MOST, -1], { batchSize: MOST }),
    drawn(kind, [1, 1], { batchSize: 1 }),
    drawn(kind, [1, 2], { prob: "w" }),
    drawn(kind, [MOST, 0], { prob: "w" }),
  ]),
  drawn("labor", [1, 1], { importanceSampling: 1000, batchDependency: MOST, prob: "w" }),
  drawn("labor", [2, 2], { importanceSampling: -1, vertexLimit: 1 }),
  drawn("neighbor", [2, 2], { vertexLimit: MOST }),
  ...[1, 40, MOST].map((parts) => ({ task, sampler: { kind: "gas", parts, batchSize: 1 } })),
  ...LAYERED_KINDS.map((kind) => ({
    ...drawn("neighbor", [0, 1]),
    model: { kind, hidden: 1, dropout: 1 - 2 ** -53, dropInput: true },
  })),
  { task, model: { kind: "gat", hidden: 1, heads: 256, outputHeads: 256 } },
  { task, model: { kind: "rgcn", hidden: 1, bases: 1024 } },
  { task, features: { embedding: 1025, columns: [] } },
  ...[1, MOST].map((cacheSize) => ({ ...drawn("neighbor", [2, 2]), runtime: { cacheSize } })),
  { task: { ...link, negatives: 1000, sharedNegatives: 0 } },
  { task: { ...link, sharedNegatives: 65_536 }, sampler: { kind: "labor", fanouts: [0], batchSize: 1 } },
  { task: { ...link, sharedNegatives: 65_536, sharedFrom: "batch" } },
];
const ON_ATOMS = [
  { kind: "se3-transformer", layers: 1, degrees: 4, channels: 1, channelsDiv: 1, heads: 1 },
  { kind: "se3-transformer", layers: 1, degrees: 1, channels: 256, channelsDiv: 1, heads: 256 },
  { kind: "pna", hidden: 1, cutoff: 1e-300, pooling: "max" },
].map((model) => ({ model, task: { target: "energy" } }));

it.each([...ON_GRAPHS, ...ON_ATOMS])("runs %j", async (request) => {
  const dataset = ON_ATOMS.includes(request) ? atoms : graph;
  const full = check(TrainRequest, { dataset: "d", model: { hidden: 3 }, stop: { steps: 2 }, ...request });
  const { result } = await trained(dataset, full);
  expect(result.metrics?.test).toBeDefined();
});
