// What a train job takes over from a stored model.

import { isDeepStrictEqual } from "node:util";
import { findChangedType } from "../../datasets/store/node-digest.js";
import { isEnsemble, memberFiles } from "../../engine/network/ensemble-file.js";
import { NODES_KEY, storedSpec } from "../../engine/network/model-file.js";
import { nestedFile, nestFile, readTensorFile, type TensorFile } from "../../engine/storage/safetensors.js";
import { hasSeveralRuns } from "../../spec/defaults/runs.js";
import type { TrainSpec } from "../../spec/job-spec.js";
import { unworkable } from "../../spec/problem.js";
import type { RunContext } from "./context.js";

const ORIGIN = "nodewise.state.origin.";

/** To be merged into the checkpoints of a job with several runs, each of which starts from the stored weights. */
export const keptOrigin = (spec: TrainSpec, origin: TensorFile): TensorFile[] =>
  hasSeveralRuns(spec) ? [nestFile(ORIGIN, origin)] : [];

/** The model file that a job with `from` is described by. A checkpoint is one too, and outlives the stored model. */
export async function readOrigin(spec: TrainSpec, context: RunContext): Promise<TensorFile | undefined> {
  if (!spec.from) return undefined;
  const file = context.checkpointFile ?? context.modelFile;
  if (!file) throw new Error("A job that starts from a model needs that model's file.");
  const read = readTensorFile(file);
  const origin = context.checkpointFile && hasSeveralRuns(spec) ? nestedFile(ORIGIN, read) : read;
  const changed = await findChangedType(context.datasetFolder, JSON.parse(origin.metadata[NODES_KEY] ?? "{}"), true);
  if (changed === undefined) return origin;
  const reason = `The model learned an embedding for each "${changed}" node, and this dataset does not begin with those nodes in their order.`;
  const advice =
    'Upload the new rows with the model\'s dataset as their base. If nodes were removed, leave out "from".';
  throw unworkable("embeddings-mismatch", "/dataset", `${reason} ${advice}`);
}

/** The weights that a job's member starts from: the same member of an ensemble, or else the one stored model. */
export const memberOrigin = (origin: TensorFile | undefined, member: number): TensorFile | undefined =>
  origin && isEnsemble(origin) ? memberFiles(origin)[member] : origin;

/** A search's members differ in their settings. Each keeps the sections in which it differs from its ensemble. */
export function memberSettings(spec: TrainSpec, origin: TensorFile | undefined, member: number): Partial<TrainSpec> {
  if (!origin || !isEnsemble(origin)) return {};
  const whole = storedSpec(origin);
  const stored = storedSpec(memberFiles(origin)[member]);
  // A length that the job changes holds for all.
  const length = isDeepStrictEqual(spec.stop, whole.stop) ? (["stop"] as const) : [];
  const sections = ["task", "features", "model", "sampler", "optimizer", ...length] as const;
  const differing = sections.filter((section) => !isDeepStrictEqual(stored[section], whole[section]));
  return Object.fromEntries(differing.map((section) => [section, stored[section]]));
}
