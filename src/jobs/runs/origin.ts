// What a train job takes over from a stored model.
import { findChangedType } from "../../datasets/store/node-digest.js";
import { NODES_KEY } from "../../engine/network/model-file.js";
import { readTensorFile, type TensorFile } from "../../engine/storage/safetensors.js";
import type { TrainSpec } from "../../spec/job-spec.js";
import { unworkable } from "../../spec/problem.js";
import type { RunContext } from "./context.js";

/** The model file that a job with `from` is described by. A checkpoint is one too, and outlives the stored model. */
export async function readOrigin(spec: TrainSpec, context: RunContext): Promise<TensorFile | undefined> {
  if (!spec.from) return undefined;
  const file = context.checkpointFile ?? context.modelFile;
  if (!file) throw new Error("A job that starts from a model needs that model's file.");
  const origin = readTensorFile(file);
  const changed = await findChangedType(context.datasetFolder, JSON.parse(origin.metadata[NODES_KEY] ?? "{}"), true);
  if (changed === undefined) return origin;
  const reason = `The model learned an embedding for each "${changed}" node, and this dataset does not begin with those nodes in their order.`;
  const advice = 'Upload the new rows with the model\'s dataset as their base, or leave out "from".';
  throw unworkable("embeddings-mismatch", "/dataset", `${reason} ${advice}`);
}
