// Follows the items that a model's weights have seen from one dataset to the next, by their ids.

import fs from "node:fs";
import path from "node:path";
import { digestNodes, findChangedType } from "../../datasets/store/node-digest.js";
import { type OpenDataset, openDataset } from "../../datasets/store/open.js";
import { SPLIT_CODES } from "../../engine/graph/data.js";
import { storedSpec } from "../../engine/network/model-file.js";
import { mostSeen } from "../../engine/splits/earlier-parts.js";
import {
  type EarlierSplit,
  packEarlierSplit,
  packSplitRecord,
  recordedParts,
  type SplitRecord,
  splitRecordOf,
  unpackEarlierSplit,
} from "../../engine/splits/record.js";
import type { TensorFile } from "../../engine/storage/safetensors.js";
import { nestedFile, nestFile, readTensorFile } from "../../engine/storage/safetensors.js";
import { taskOf } from "../../engine/tasks/table.js";
import { typesRead } from "../../spec/defaults/typed.js";
import type { TrainSpec } from "../../spec/job-spec.js";
import type { RunContext } from "./context.js";

/** Whether a dataset begins with the items that a record is about, in their order. */
async function fitsRecord(folder: string, record: SplitRecord, spec: TrainSpec): Promise<boolean> {
  if ((await findChangedType(folder, record.nodes, true)) !== undefined) return false;
  return taskOf(spec.task).identity.digest?.(openDataset(folder), spec.task) === record.structure;
}

/** The stored model's parts, and a dataset whose items they are about. Nothing if no such dataset is at hand. */
async function storedParts(
  origin: TensorFile,
  { datasetFolder, trainedFolder }: Pick<RunContext, "datasetFolder" | "trainedFolder">,
): Promise<{ dataset: OpenDataset; parts: Uint8Array } | undefined> {
  const spec = storedSpec(origin);
  const { identity } = taskOf(spec.task);
  const record = splitRecordOf(origin);
  for (const folder of [trainedFolder, datasetFolder]) {
    if (!folder || !fs.existsSync(folder)) continue;
    // An imported model's dataset is only one that it fits, and has another id.
    if (!(record ? await fitsRecord(folder, record, spec) : path.basename(folder) === spec.dataset)) continue;
    const dataset = openDataset(folder);
    return {
      dataset,
      parts: record ? recordedParts(origin, identity.count(dataset, spec.task)) : identity.redraw(dataset, spec),
    };
  }
  return undefined;
}

const countItems = ({ task }: TrainSpec, { datasetFolder, nodeTimes }: RunContext): number =>
  taskOf(task).identity.count(openDataset(datasetFolder, nodeTimes), task);

/** `origin` is the stored model's file, or the job's own checkpoint. */
export async function readEarlierSplit(
  spec: TrainSpec,
  context: RunContext,
  origin: TensorFile,
): Promise<EarlierSplit> {
  if (!context.checkpointFile) return followParts(spec, context, origin);
  return unpackEarlierSplit(readTensorFile(context.checkpointFile), countItems(spec, context));
}

const COMPARED = "nodewise.state.compared.";

/** The same of the model that `compare` names. */
export async function readComparedSplit(spec: TrainSpec, context: RunContext): Promise<EarlierSplit> {
  const { checkpointFile, compared } = context;
  const kept = checkpointFile ? nestedFile(COMPARED, readTensorFile(checkpointFile)) : undefined;
  if (kept && Object.keys(kept.metadata).length > 0) return unpackEarlierSplit(kept, countItems(spec, context));
  if (!compared) return { hasUnknownPast: true };
  return followParts(spec, { ...context, trainedFolder: compared.trainedFolder }, readTensorFile(compared.modelFile));
}

/** To be merged into a checkpoint. */
export const packComparedSplit = (split: EarlierSplit): TensorFile => nestFile(COMPARED, packEarlierSplit(split));

/**
 * The most that any of the models saw of each item, or nothing if one of them cannot tell. A model with an unknown
 * ancestor counts as trained on all of its own examples.
 */
export function seenByAny(splits: EarlierSplit[]): Uint8Array | undefined {
  const lists = splits.flatMap(({ parts, hasUnknownPast }) =>
    parts ? [hasUnknownPast ? parts.map((part) => part && SPLIT_CODES.train) : parts] : [],
  );
  if (lists.length < splits.length) return undefined;
  return lists.reduce((all, parts) => all.map((part, i) => mostSeen(part, parts[i])));
}

async function followParts(spec: TrainSpec, context: RunContext, origin: TensorFile): Promise<EarlierSplit> {
  const dataset = openDataset(context.datasetFolder, context.nodeTimes);
  const { identity } = taskOf(spec.task);
  const count = identity.count(dataset, spec.task);
  const stored = await storedParts(origin, context);
  if (!stored) return { hasUnknownPast: true };

  const past = splitRecordOf(origin) ?? { hasUnknownPast: storedSpec(origin).from !== undefined, hasLostItems: false };
  const parts = new Uint8Array(count);
  const isMatched = new Uint8Array(count);
  let hasLostItems = past.hasLostItems;
  identity.match(stored.dataset, dataset, spec.task, storedSpec(origin).split).forEach((item, i) => {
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
  const record: SplitRecord = {
    nodes: await digestNodes(folder, typesRead(spec.task)),
    structure: taskOf(spec.task).identity.digest?.(openDataset(folder), spec.task),
    ...(earlier.hasUnknownPast && { hasUnknownPast: true }),
    ...(earlier.hasLostItems && { hasLostItems: true }),
  };
  const before = earlier.parts;
  return packSplitRecord(record, before ? parts.map((part, i) => mostSeen(part, before[i])) : parts);
}

export function lineageWarnings({ split, task }: TrainSpec, parts: Uint8Array, earlier: EarlierSplit = {}): string[] {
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
  if (
    before &&
    split.kind === "time" &&
    (split.test?.fraction || split.test?.count) &&
    !parts.includes(SPLIT_CODES.test)
  ) {
    warnings.push(
      "Too few times are later than those that the model that the job starts from was trained on, so there is a validation part and no test part.",
    );
  }
  if (seen && task.forecast) {
    warnings.push(
      "Some held-out windows overlap those that the model that the job starts from was trained on, so the scores are too good. Hold out only later times.",
    );
  } else if (seen) {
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
