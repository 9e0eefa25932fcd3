// Follows the items that a model's weights have seen from one dataset to the next, by their ids.

import { createHash } from "node:crypto";
import fs from "node:fs";
import path from "node:path";
import { digestNodes, findChangedType } from "../../datasets/store/node-digest.js";
import { type OpenDataset, openDataset } from "../../datasets/store/open.js";
import { MOLECULE_TYPE, SPLIT_CODES } from "../../engine/graph/data.js";
import { pairsOf } from "../../engine/graph/pairs.js";
import { nodeSet, type StoredRelation, wholeGraph } from "../../engine/graph/whole.js";
import { storedSpec } from "../../engine/network/model-file.js";
import { mostSeen } from "../../engine/splits/earlier-parts.js";
import { findPair, splitLinks } from "../../engine/splits/links.js";
import { partsOfNodes, splitNodes } from "../../engine/splits/nodes.js";
import {
  type EarlierSplit,
  packSplitRecord,
  recordedParts,
  type SplitRecord,
  splitRecordOf,
  unpackEarlierSplit,
} from "../../engine/splits/record.js";
import type { TensorFile } from "../../engine/storage/safetensors.js";
import { columnTask, isGraphTask, isLinkTask, isRegression, linkTask } from "../../engine/targets/defaults.js";
import { readTargets } from "../../engine/targets/targets.js";
import { storedMolecules } from "../../engine/tasks/graph/stored.js";
import { isRelation } from "../../spec/defaults/look-up.js";
import type { TrainSpec } from "../../spec/job-spec.js";
import type { RunContext } from "./context.js";

/** For each row of `type` in `from`, the row with its id in `to`, or −1. */
function matchRows(from: OpenDataset, to: OpenDataset, type: string): Int32Array {
  const fromIds = from.ids(type);
  const toIds = to.ids(type);
  return new Int32Array(nodeSet(from.graph, type).count).map((_, row) => toIds.rowOf(fromIds.idOf(row)));
}

function linkedRelation({ graph }: OpenDataset, spec: TrainSpec): StoredRelation {
  const { relation } = linkTask(spec);
  return wholeGraph(graph).relations[graph.relations.findIndex((own) => isRelation(own, relation))];
}

const itemCount = (dataset: OpenDataset, spec: TrainSpec): number =>
  isLinkTask(spec.task)
    ? linkedRelation(dataset, spec).sources.length
    : nodeSet(dataset.graph, spec.task.nodeType).count;

function digestMolecules({ graph }: OpenDataset): string[] {
  const moleculeAt = storedMolecules(graph);
  return Array.from({ length: nodeSet(graph, MOLECULE_TYPE).count }, (_, row) => {
    const { elements, positions, bonds } = moleculeAt(row);
    return createHash("sha256").update(elements).update(positions).update(bonds).digest("base64");
  });
}

/** A molecule without a name has its place as its id, so the same structure counts for more than the same id. */
function matchMolecules(from: OpenDataset, to: OpenDataset): Int32Array {
  const before = digestMolecules(from);
  const after = digestMolecules(to);
  const rowOf = new Map(after.map((digest, row) => [digest, row]));
  return matchRows(from, to, MOLECULE_TYPE).map((row, i) =>
    after[row] === before[i] ? row : (rowOf.get(before[i]) ?? row),
  );
}

/** For each item of `from`, the same item in `to`, or −1. */
function matchItems(from: OpenDataset, to: OpenDataset, spec: TrainSpec): Int32Array {
  if (isGraphTask(spec.task)) return matchMolecules(from, to);
  if (!isLinkTask(spec.task)) return matchRows(from, to, spec.task.nodeType);
  const relation = linkedRelation(to, spec);
  const sourceRows = matchRows(from, to, relation.src);
  const destinationRows = matchRows(from, to, relation.dst);
  const { sources, destinations } = pairsOf(linkedRelation(from, spec));
  return sources.map((source, e) => findPair(relation, sourceRows[source], destinationRows[destinations[e]]));
}

function digestStructure(dataset: OpenDataset, spec: TrainSpec): string | undefined {
  if (isGraphTask(spec.task)) return createHash("sha256").update(digestMolecules(dataset).join()).digest("hex");
  if (!isLinkTask(spec.task)) return undefined;
  const { offsets, sources } = linkedRelation(dataset, spec);
  const hash = createHash("sha256");
  const piece = 1 << 24;
  for (const array of [offsets, sources])
    for (let at = 0; at < array.length; at += piece) hash.update(array.subarray(at, at + piece));
  return hash.digest("hex");
}

/** Whether a dataset begins with the items that a record is about, in their order. */
async function fitsRecord(folder: string, record: SplitRecord, spec: TrainSpec): Promise<boolean> {
  if ((await findChangedType(folder, record.nodes, true)) !== undefined) return false;
  return digestStructure(openDataset(folder), spec) === record.structure;
}

/** For a model file without a record: its split follows from its spec. */
function redrawnParts({ graph }: OpenDataset, spec: TrainSpec): Uint8Array {
  if (isLinkTask(spec.task)) return splitLinks(graph, spec.task.relation, spec.split).parts;
  const nodes = nodeSet(graph, spec.task.nodeType);
  const task = columnTask(spec);
  // Molecules' targets fall into the same strata as nodes'.
  const { strata } = readTargets(nodes, isRegression(task) ? { ...task, kind: "node-regression" } : task);
  return partsOfNodes(splitNodes(nodes, strata, spec.split), nodes.count);
}

/** The stored model's parts, and a dataset whose items they are about. Nothing if no such dataset is at hand. */
async function storedParts(
  origin: TensorFile,
  { datasetFolder, trainedFolder }: RunContext,
): Promise<{ dataset: OpenDataset; parts: Uint8Array } | undefined> {
  const spec = storedSpec(origin);
  const record = splitRecordOf(origin);
  for (const folder of [trainedFolder, datasetFolder]) {
    if (!folder || !fs.existsSync(folder)) continue;
    // An imported model's dataset is only one that it fits, and has another id.
    if (!(record ? await fitsRecord(folder, record, spec) : path.basename(folder) === spec.dataset)) continue;
    const dataset = openDataset(folder);
    return { dataset, parts: record ? recordedParts(origin, itemCount(dataset, spec)) : redrawnParts(dataset, spec) };
  }
  return undefined;
}

/** `origin` is the stored model's file, or the job's own checkpoint. */
export async function readEarlierSplit(
  spec: TrainSpec,
  context: RunContext,
  origin: TensorFile,
): Promise<EarlierSplit> {
  const dataset = openDataset(context.datasetFolder);
  const count = itemCount(dataset, spec);
  if (context.checkpointFile) return unpackEarlierSplit(origin, count);
  const stored = await storedParts(origin, context);
  if (!stored) return { hasUnknownPast: true };

  const past = splitRecordOf(origin) ?? { hasUnknownPast: storedSpec(origin).from !== undefined, hasLostItems: false };
  const parts = new Uint8Array(count);
  const isMatched = new Uint8Array(count);
  let hasLostItems = past.hasLostItems;
  matchItems(stored.dataset, dataset, spec).forEach((item, i) => {
    if (item < 0) hasLostItems ||= stored.parts[i] === SPLIT_CODES.train;
    else {
      parts[item] = mostSeen(parts[item], stored.parts[i]);
      isMatched[item] = 1;
    }
  });
  const mayHaveReturned = past.hasLostItems && isMatched.includes(0);
  return { parts, hasUnknownPast: past.hasUnknownPast, hasLostItems, mayHaveReturned };
}

/** To be merged into the job's model file and checkpoints. `parts` are those of its own split. */
export async function recordSplit(
  spec: TrainSpec,
  folder: string,
  parts: Uint8Array,
  earlier: EarlierSplit = {},
): Promise<TensorFile> {
  const types = isLinkTask(spec.task) ? [spec.task.relation[0], spec.task.relation[2]] : [spec.task.nodeType];
  const record: SplitRecord = {
    nodes: await digestNodes(folder, types),
    structure: digestStructure(openDataset(folder), spec),
    ...(earlier.hasUnknownPast && { hasUnknownPast: true }),
    ...(earlier.hasLostItems && { hasLostItems: true }),
  };
  const before = earlier.parts;
  return packSplitRecord(record, before ? parts.map((part, i) => mostSeen(part, before[i])) : parts);
}

export function lineageWarnings({ split }: TrainSpec, parts: Uint8Array, earlier: EarlierSplit = {}): string[] {
  const isHeldOut = (part: number): boolean => part === SPLIT_CODES.val || part === SPLIT_CODES.test;
  const before = earlier.parts;
  const seen = before?.reduce((count, part, i) => count + Number(part === SPLIT_CODES.train && isHeldOut(parts[i])), 0);
  const warnings: string[] = [];
  if (!parts.some(isHeldOut)) {
    const isWanted = "seed" in split && [split.val, split.test].some((size) => size.count || size.fraction);
    if (before && isWanted)
      warnings.push("The model that the job starts from was trained on all of these items, so none is held out.");
    return warnings;
  }
  if (seen) {
    warnings.push(
      `The ${split.kind} split holds out ${seen} items that the model that the job starts from was trained on, so the scores are too good. Put those in training, or set split.kind to "random".`,
    );
  }
  if (earlier.hasUnknownPast) {
    warnings.push(
      "The items that the starting weights were trained on cannot all be told: the model or one before it was imported without its dataset, has lost that dataset, or kept no record. If some are held out here, the scores are too good.",
    );
  }
  if (earlier.mayHaveReturned) {
    warnings.push(
      "An ancestor of the model that the job starts from was trained on items that a later dataset left out. If this dataset brings them back, they may be held out, and the scores too good.",
    );
  }
  return warnings;
}
