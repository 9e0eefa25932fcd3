// Small data, and jobs of about half a second each.
import { below, keyOf, uniform } from "../../dist/engine/random.js";

const range = (count) => Array.from({ length: count }, (_, i) => i);
const table = (header, rows) => Buffer.from([header, ...rows, ""].join("\n"));

/** Three communities, each mostly linked within itself. */
function communities(count) {
  const key = keyOf(1, "communities", count);
  const feature = (node, i) => (Number(node % 3 === i) + 2 * uniform(key, 4 * node + i)).toFixed(3);
  const nodes = range(count).map((node) => [`n${node}`, `c${node % 3}`, ...range(4).map((i) => feature(node, i))]);
  const edges = range(4 * count).map((edge) => {
    const src = edge % count;
    return [`n${src}`, `n${3 * below(key, 4 * count + edge, count / 3) + ((edge % 7 ? src : src + 1) % 3)}`];
  });
  return { nodes: table("id,label,a,b,c,d", nodes), edges: table("src,dst", edges) };
}

/** Water, with one bond stretched. */
function molecules(count) {
  const length = (i) => (0.9 + 0.2 * uniform(keyOf(1, "water"), i)).toFixed(4);
  const records = range(count).map((i) => `3\nm${i}\nO 0 0 0\nH ${length(i)} 0 0\nH -0.24 0.93 0\n`);
  const lengths = range(count).map((i) => `m${i},${length(i)}`);
  return { molecules: Buffer.from(records.join("")), properties: table("id,length", lengths) };
}

export const DATASETS = {
  graph: communities(300),
  water: molecules(60),
  tiny: communities(30),
  medium: communities(3000),
  large: communities(15_000),
};

/** By a version's place in its chain: a new node, and `edgeCount` edges among it and the first `nodeCount`. */
const additions = (nodeCount, edgeCount) => (place) => {
  const end = (i) => `n${below(keyOf(1, "addition", place), i, nodeCount)}`;
  const edges = range(edgeCount).map((edge) => [edge === 0 ? `new${place}` : end(2 * edge), end(2 * edge + 1)]);
  return { nodes: table("id,label,a,b,c,d", [`new${place},c0,1,2,3,4`]), edges: table("src,dst", edges) };
};

/** Chains of versions. A few rows stay a segment, and many are merged. Over 1,000 would be imported whole. */
export const CHAINS = {
  few: { root: "medium", partsAt: additions(3000, 10), isMerged: false },
  many: { root: "tiny", partsAt: additions(30, 950), isMerged: true },
};

const job = (steps, fields) => ({
  dataset: "graph",
  seed: 1,
  baselines: false,
  logEvery: 5,
  model: { kind: "sage", layers: 2, hidden: 16, dropout: 0.5 },
  sampler: { kind: "labor", fanouts: [3, 3], batchSize: 32 },
  stop: { steps, patience: null },
  checkpoint: { keep: "last", everySeconds: 0.03 },
  ...fields,
  runtime: { backend: "cpu", threads: 1, samplerWorkers: 0, ...fields.runtime },
});

export const JOBS = {
  sampled: job(200, { checkpoint: { keep: "best", everySeconds: 0.03 } }),
  gas: job(200, { model: { kind: "gcn", layers: 2, hidden: 16 }, sampler: { kind: "gas", parts: 6, batchSize: 2 } }),
  links: job(120, { task: { kind: "link-prediction" }, sampler: { kind: "neighbor", fanouts: [3, 3], batchSize: 64 } }),
  molecules: job(80, {
    dataset: "water",
    task: { kind: "graph-regression", target: "length" },
    model: { kind: "se3-transformer", layers: 1, degrees: 2, channels: 8, heads: 2, cutoff: 2 },
    sampler: { batchSize: 8 },
  }),
  ranks: job(120, { runtime: { ranks: 2 } }),
  search: job(30, {
    model: { kind: "sage", layers: 2 },
    search: { trials: 12, space: { "model.hidden": [8, 16], "model.dropout": { min: 0, max: 0.6 } } },
    ensemble: 2,
    runtime: { threads: 2 },
  }),
  // Its 2 MB of weights take a while to write, and are several chunks in the database.
  wide: job(12, {
    logEvery: 1,
    model: { kind: "sage", layers: 2, hidden: 512 },
    checkpoint: { keep: "last", everySeconds: 0 },
  }),
};

/** For a model of `graph`. The wide one answers the long question in several slices. */
export const QUESTIONS = {
  short: { nodes: ["n0", "n1", "n299"] },
  long: { nodes: range(300).map((node) => `n${node}`), embeddings: true },
};
