// Tells whether a dataset's nodes are those that a model was trained on, or others that happen to have their ids, as
// numbered nodes do. It compares a sample of the training nodes by their features and by one neighbour each.

import { findNamed } from "../../../spec/by-name.js";
import type { TrainSpec } from "../../../spec/job-spec.js";
import { sum } from "../../../spec/sums.js";
import { rowReader, selectColumns } from "../../graph/columns/selection.js";
import { nodeSet, wholeGraph } from "../../graph/whole.js";
import { trainingTable } from "../../network/training-nodes.js";
import { below, keyOf } from "../../random.js";
import { viewArray } from "../../storage/arrays.js";
import type { TensorFile } from "../../storage/safetensors.js";
import type { GraphWithIds } from "../dataset.js";

const FINGERPRINT = "nodewise.trainingFingerprint";
const MOST_SAMPLED = 512;
const NO_NEIGHBOUR = -1;

/** Short enough for a float32 to hold. */
const digestOf = (text: string): number => keyOf(0, text) >>> 8;

function evenSample(rows: Int32Array): number[] {
  const length = Math.min(rows.length, MOST_SAMPLED);
  return Array.from({ length }, (_, i) => rows[Math.floor((i * rows.length) / length)]);
}

/** By row: a digest of the node's numbers and words among the model's columns. */
function featureDigests({ graph }: GraphWithIds, { task, features }: TrainSpec, rows: number[]): Map<number, number> {
  const nodes = nodeSet(graph, task.nodeType);
  const numeric = new Set(nodes.numbers.flatMap(({ columns }) => columns.map(({ name }) => name)));
  const read = rowReader(
    selectColumns(
      nodes,
      features.columns.filter((name) => numeric.has(name)),
    ),
  );
  const worded = features.columns.flatMap((name) => findNamed(nodes.categories, name) ?? []);
  return new Map(
    rows
      .toSorted((a, b) => a - b)
      .map((row) => {
        const cells = worded.map(({ name, values, codes }) => `${name}=${values[viewArray(codes, Int32Array)[row]]}`);
        // Zeros are left out, since a sparse upload has none.
        read(row, (place, value) => void (value !== 0 && cells.push(`${place}=${value}`)));
        return [row, digestOf(cells.sort().join())];
      }),
  );
}

/** A node's sources in each relation that has any. */
function neighbours(dataset: GraphWithIds, nodeType: string, row: number): { type: string; rows: Int32Array }[] {
  return wholeGraph(dataset.graph)
    .relations.filter(({ dst, offsets }) => dst === nodeType && offsets[row + 1] > offsets[row])
    .map(({ src, offsets, sources }) => ({ type: src, rows: sources.subarray(offsets[row], offsets[row + 1]) }));
}

/** [sampled training nodes, 2]: the digests of a node's features, and of one neighbour's id. */
export function packFingerprint(dataset: GraphWithIds, spec: TrainSpec, trainRows: Int32Array): TensorFile {
  const rows = evenSample(trainRows);
  const features = featureDigests(dataset, spec, rows);
  const digests = rows.flatMap((row) => {
    const lists = neighbours(dataset, spec.task.nodeType, row);
    const list = lists.at(below(0, row, lists.length));
    const neighbour = list && dataset.ids(list.type).idOf(list.rows[below(1, row, list.rows.length)]);
    return [features.get(row) ?? 0, neighbour === undefined ? NO_NEIGHBOUR : digestOf(neighbour)];
  });
  return { metadata: {}, tensors: { [FINGERPRINT]: { shape: [rows.length, 2], values: Float32Array.from(digests) } } };
}

/** Of a file with `count` training nodes. */
export const unpackFingerprint = (file: TensorFile, count: number): Float32Array =>
  trainingTable(file, FINGERPRINT, Math.min(count, MOST_SAMPLED), 2);

/** How many of the digests would equal one drawn from among them. */
function chanceMatches(digests: number[]): number {
  const counts = new Map<number, number>();
  for (const digest of digests) counts.set(digest, (counts.get(digest) ?? 0) + 1);
  return sum(Array.from(counts.values(), (count) => count ** 2)) / digests.length;
}

/** `rows` has each training node's row in the dataset, or −1. Most must have kept their neighbour, and their features. */
export function matchesFingerprint(
  file: TensorFile,
  dataset: GraphWithIds,
  spec: TrainSpec,
  rows: Int32Array,
): boolean {
  const stored = unpackFingerprint(file, rows.length);
  const found = evenSample(rows)
    .map((row, i) => ({ row, features: stored[2 * i], neighbour: stored[2 * i + 1] }))
    .filter(({ row }) => row >= 0);
  if (found.length === 0) return false;

  const digests = featureDigests(
    dataset,
    spec,
    found.map(({ row }) => row),
  );
  const unchanged = found.filter(({ row, features }) => digests.get(row) === features).length;
  // Features of few values often agree by chance, so the mark lies halfway from that to all.
  if (2 * unchanged < found.length + chanceMatches(found.map(({ features }) => features))) return false;

  const linked = found.filter(({ neighbour }) => neighbour !== NO_NEIGHBOUR);
  const stillLinked = linked.filter(({ row, neighbour }) =>
    neighbours(dataset, spec.task.nodeType, row).some(({ type, rows: sources }) => {
      const ids = dataset.ids(type);
      return sources.some((source) => digestOf(ids.idOf(source)) === neighbour);
    }),
  );
  return 2 * stillLinked.length >= linked.length;
}
