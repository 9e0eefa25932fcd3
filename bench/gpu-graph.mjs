// A graph like peers/make_graph.py's products preset, written straight to a dataset folder. Each node draws its own
// in-edges, so nothing is sorted as a whole and ogbn-products' size takes seconds, with no Python.
import { Draft } from "../dist/datasets/store/draft.js";
import { StringTable } from "../dist/datasets/store/string-table.js";
import { SPLIT_CODES } from "../dist/engine/graph/data.js";

export const PRODUCTS_NODES = 2_450_000;
export const CLASSES = 47;
const [MEAN_DEGREE, FEATURES, COMMUNITY_SIZE] = [50.6, 100, 500];
const [TRAIN, VALIDATION, INSIDE, STRAY, SIGNAL, PARETO_SHAPE] = [0.08, 0.02, 0.9, 0.12, 3.2, 1.8];
/** A hub uses up its community, and then looks further. */
const LOCAL_TRIES = 4;
const EDGES_PER_TICKET = 4;

const state = Int32Array.of(0x2545f491);
/** Xorshift, in [0, 1). */
function uniform() {
  let x = state[0];
  x ^= x << 13;
  x ^= x >>> 17;
  x ^= x << 5;
  state[0] = x;
  return (x >>> 0) / 2 ** 32;
}
const below = (count) => Math.floor(uniform() * count);
const unitNoise = () => (uniform() - 0.5) * Math.sqrt(12);

function powerLawDegrees(nodes) {
  const weight = () => Math.min((1 - uniform()) ** (-1 / PARETO_SHAPE) - 0.85, Math.sqrt(nodes) / 2);
  const weights = Float64Array.from({ length: nodes }, weight);
  const scale = (MEAN_DEGREE * nodes) / weights.reduce((sum, own) => sum + own, 0);
  return Int32Array.from(weights, (own) => Math.min(Math.round(own * scale), nodes >> 2));
}

/** A node holds tickets in proportion to its degree, so a uniform ticket is a source drawn by degree. */
function ticketsOf(communities, degrees) {
  const held = (v) => Math.ceil(degrees[v] / EDGES_PER_TICKET);
  const tickets = new Int32Array(degrees.reduce((sum, _, v) => sum + held(v), 0));
  const bounds = [0];
  for (const members of communities) {
    let at = bounds.at(-1);
    for (const v of members) for (let left = held(v); left > 0; left--) tickets[at++] = v;
    bounds.push(at);
  }
  return { tickets, bounds };
}

function drawEdges(communities, degrees) {
  const offsets = new Float64Array(degrees.length + 1);
  for (let v = 0; v < degrees.length; v++) offsets[v + 1] = offsets[v] + degrees[v];
  const sources = new Int32Array(offsets.at(-1));
  const { tickets, bounds } = ticketsOf(communities, degrees);
  const takenBy = new Int32Array(degrees.length).fill(-1);
  const drawRow = (v, first, count) => {
    const row = sources.subarray(offsets[v], offsets[v + 1]);
    takenBy[v] = v;
    for (let i = 0; i < row.length; i++) {
      let u = v;
      for (let tries = uniform() < INSIDE ? LOCAL_TRIES : 0; takenBy[u] === v; tries--)
        u = tickets[tries > 0 ? first + below(count) : below(tickets.length)];
      takenBy[u] = v;
      row[i] = u;
    }
    row.sort();
  };
  for (const [c, members] of communities.entries())
    for (const v of members) drawRow(v, bounds[c], bounds[c + 1] - bounds[c]);
  return { offsets, sources };
}

function writeFeatures(draft, labels) {
  const centres = Float32Array.from({ length: CLASSES * FEATURES }, () => (unitNoise() * SIGNAL) / Math.sqrt(FEATURES));
  const [writer, row] = [draft.writer("features", Float32Array), new Float32Array(FEATURES)];
  for (const label of labels) {
    for (let f = 0; f < FEATURES; f++) row[f] = (centres[label * FEATURES + f] + unitNoise()) / 4;
    writer.append(row);
  }
  return { columns: [{ name: "features", width: FEATURES }], matrix: { layout: "dense", values: writer.finish() } };
}

function writeLabels(draft, labels) {
  const names = new StringTable();
  for (let label = 0; label < CLASSES; label++) names.intern(Buffer.from(`${label}`), 0, `${label}`.length);
  const { bytes, offsets } = names.arrays();
  const values = {
    bytes: draft.write("names", Uint8Array, bytes),
    offsets: draft.write("ends", Float64Array, offsets),
  };
  return { name: "label", values, codes: draft.write("labels", Int32Array, labels) };
}

function reportOf(relation, degrees, split) {
  const [count, sorted] = [degrees.length, degrees.toSorted()];
  const size = (name) => split.reduce((sum, code) => sum + Number(code === SPLIT_CODES[name]), 0);
  const columns = [
    { name: "features", type: "vector", width: FEATURES, missing: 0, numbers: "fractions" },
    { name: "label", type: "category", width: 1, missing: 0, distinct: CLASSES },
  ];
  const sizes = { train: size("train"), val: size("val"), test: size("test") };
  const inDegree = { min: sorted[0], median: sorted[count >> 1], mean: relation.count / count, max: sorted.at(-1) };
  return {
    nodeTypes: [{ name: "node", count, label: "label", split: sizes, columns }],
    relations: [{ ...relation, inDegree, columns: [] }],
    files: [],
  };
}

/** Returns the dataset's report. */
export function writeProductsLike(folder, count) {
  const communities = Array.from({ length: Math.max(CLASSES, Math.round(count / COMMUNITY_SIZE)) }, () => []);
  const [labels, split] = [new Int32Array(count), new Uint8Array(count)];
  for (let v = 0; v < count; v++) {
    const [community, share] = [below(communities.length), uniform()];
    communities[community].push(v);
    labels[v] = uniform() < STRAY ? below(CLASSES) : community % CLASSES;
    split[v] = SPLIT_CODES[share < TRAIN ? "train" : share < TRAIN + VALIDATION ? "val" : "test"];
  }
  const degrees = powerLawDegrees(count);
  const { offsets, sources } = drawEdges(communities, degrees);

  const draft = new Draft(`${folder}.draft`);
  const relation = { src: "node", name: "edge", dst: "node", count: sources.length };
  const nodes = {
    name: "node",
    count,
    split: draft.write("split", Uint8Array, split),
    numbers: [writeFeatures(draft, labels)],
    categories: [writeLabels(draft, labels)],
  };
  const edges = {
    ...relation,
    offsets: draft.write("offsets", Float64Array, offsets),
    sources: draft.write("sources", Int32Array, sources),
    numbers: [],
    categories: [],
  };
  draft.publish({ nodeTypes: [nodes], relations: [edges] }, folder);
  return reportOf(relation, degrees, split);
}
