// A table of some nodes' own inputs, and the means of their neighbours' along each path of one or two relations, as in
// SIGN (Frasca et al., 2020). Its size and the work of making it are bounded, whatever the graph.
import { sum } from "../../spec/sums.js";
import { hash, uniform } from "../random.js";
import { viewArray } from "../storage/arrays.js";
import type { Features } from "./encode.js";

const MOST_PATHS = 16;
const MOST_VALUES = 2 ** 25;
const WIDEST = 8192;
/** A mean is of at most one of these numbers of nodes: the first for which the table takes at most MOST_ADDITIONS. */
const SAMPLE_SIZES = [1024, 256, 64, 16];
const MOST_ADDITIONS = 2 ** 28;
const PROBED_ROWS = 64;
/** A dense matrix is viewed in windows of about this many values, since a buffer ends at 4 GiB. */
const WINDOW = 2 ** 28;

/** In-edges by destination. */
export interface Hop {
  src: string;
  dst: string;
  offsets: Float64Array;
  sources: Int32Array;
}

export interface MeansTable {
  /** [rows, width] */
  values: Float32Array;
  width: number;
}

/** The nodes of type `end` that `hops` lead to, from an example outwards. Without hops it is the example itself. */
interface Path {
  hops: Hop[];
  end: string;
}

/** Adds a node's inputs, times `weight`, to the values from `at` on. */
type AddInputs = (node: number, weight: number, at: number) => void;

function pathsFrom(type: string, relations: Hop[]): Path[] {
  const paths: Path[] = [{ hops: [], end: type }];
  for (const { hops, end } of paths)
    for (const hop of hops.length < 2 ? relations : [])
      if (hop.dst === end && paths.length <= MOST_PATHS) paths.push({ hops: [...hops, hop], end: hop.src });
  return paths;
}

/** Visits the nodes at the end of `hops` with their weights in the mean. Many neighbours give an evenly spaced sample. */
function walk(hops: Hop[], node: number, sampleSize: number, visit: (node: number, weight: number) => void): void {
  const fanout = hops.length > 1 ? Math.sqrt(sampleSize) : sampleSize;
  function descend(depth: number, v: number, weight: number): void {
    const { offsets, sources } = hops[depth];
    const degree = offsets[v + 1] - offsets[v];
    const taken = Math.min(degree, fanout);
    const start = taken < degree ? uniform(node, v) : 0;
    for (let i = 0; i < taken; i++) {
      const u = sources[offsets[v] + Math.floor(((i + start) * degree) / taken)];
      if (depth + 1 < hops.length) descend(depth + 1, u, weight / taken);
      else visit(u, weight / taken);
    }
  }
  if (hops.length > 0) descend(0, node, 1);
  else visit(node, 1);
}

/** Features that are wider than `width` are hashed into it, each with a random sign. */
function featureAdder({ matrix, width: given }: Features, width: number, into: Float32Array): AddInputs {
  const isHashed = width < given;
  const places = Int32Array.from({ length: given }, (_, c) => c % width);
  const signs = Float32Array.from(places, (_, c) => (isHashed && hash(0, c) < 0 ? -1 : 1));
  if (matrix.layout === "sparse") {
    const offsets = viewArray(matrix.offsets, Float64Array);
    const indices = viewArray(matrix.indices, Int32Array);
    const values = viewArray(matrix.values, Float32Array);
    return (node, weight, at) => {
      for (let e = offsets[node]; e < offsets[node + 1]; e++)
        into[at + places[indices[e]]] += weight * signs[indices[e]] * values[e];
    };
  }
  const windowRows = Math.ceil(WINDOW / given);
  const span = windowRows * given;
  const { length } = matrix.values;
  const windows = Array.from({ length: Math.ceil(length / span) }, (_, w) =>
    viewArray(matrix.values, Float32Array, w * span, Math.min(length, (w + 1) * span)),
  );
  return (node, weight, at) => {
    const values = windows[Math.floor(node / windowRows)];
    const from = (node % windowRows) * given;
    for (let c = 0; c < given; c++) into[at + places[c]] += weight * signs[c] * values[from + c];
  };
}

/** log(1 + degree) in each relation, less that of its mean degree. */
function degreeAdder(incoming: Hop[], into: Float32Array): AddInputs {
  const centres = incoming.map(({ offsets, sources }) => Math.log1p(sources.length / (offsets.length - 1)));
  return (node, weight, at) => {
    for (let r = 0; r < incoming.length; r++) {
      const { offsets } = incoming[r];
      into[at + r] += weight * (Math.log(1 + offsets[node + 1] - offsets[node]) - centres[r]);
    }
  };
}

function sampleSizeFor(paths: Path[], features: Record<string, Features | undefined>, nodes: Int32Array): number {
  const stride = Math.ceil(nodes.length / PROBED_ROWS);
  function additions(sampleSize: number): number {
    let total = 0;
    for (const { hops, end } of paths) {
      const held = features[end];
      // Reaching a node costs about as much as adding sixteen values.
      const cost = 16 + (held ? held.matrix.values.length / held.count : 0);
      const count = (): void => {
        total += stride * cost;
      };
      for (let i = 0; i < nodes.length; i += stride) walk(hops, nodes[i], sampleSize, count);
    }
    return total;
  }
  return SAMPLE_SIZES.find((size) => additions(size) <= MOST_ADDITIONS) ?? Math.min(...SAMPLE_SIZES);
}

/** A row for each of `nodes`. For each path it holds the mean log degrees of the nodes at its end, and their mean features. */
export function neighborMeans(
  type: string,
  nodes: Int32Array,
  relations: Hop[],
  featuresOf: (type: string) => Features | undefined,
): MeansTable {
  const paths = pathsFrom(type, relations);
  const features = Object.fromEntries(paths.map(({ end }) => [end, featuresOf(end)]));
  const featured = paths.filter(({ end }) => features[end]).length;
  const widest = Math.floor(Math.min(WIDEST, MOST_VALUES / nodes.length) / featured);
  const blocks = paths.map(({ hops, end }) => ({
    hops,
    held: features[end],
    incoming: relations.filter(({ dst }) => dst === end).slice(0, MOST_PATHS),
    featureWidth: Math.min(widest, features[end]?.width ?? 0),
  }));
  const width = sum(blocks.map(({ incoming, featureWidth }) => incoming.length + featureWidth));
  const values = new Float32Array(nodes.length * width);
  const sampleSize = sampleSizeFor(paths, features, nodes);
  let column = 0;
  for (const { hops, held, incoming, featureWidth } of blocks) {
    const addDegrees = degreeAdder(incoming, values);
    const addFeatures = held && featureAdder(held, featureWidth, values);
    let at = column;
    const add = (node: number, weight: number): void => {
      addDegrees(node, weight, at);
      addFeatures?.(node, weight, at + incoming.length);
    };
    for (let i = 0; i < nodes.length; i++, at += width) walk(hops, nodes[i], sampleSize, add);
    column += incoming.length + featureWidth;
  }
  return { values, width };
}
