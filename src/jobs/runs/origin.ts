// What a train job takes over from a stored model.
import { findChangedType } from "../../datasets/store/node-digest.js";
import { carriedEmbeddings } from "../../engine/features/carried-embeddings.js";
import { isEmbedding } from "../../engine/features/input.js";
import { rowsUpTo } from "../../engine/graph/block.js";
import { NODES_KEY, storedSpec } from "../../engine/network/model-file.js";
import { assignAll, type Params } from "../../engine/ops/params.js";
import { type HostTensor, readTensorFile, type TensorFile } from "../../engine/storage/safetensors.js";
import { columnTask } from "../../engine/targets/defaults.js";
import type { ClassHead, Head } from "../../engine/targets/head.js";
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

/** New nodes follow the known ones. */
function grown(table: HostTensor, count: number): HostTensor {
  return carriedEmbeddings(table, rowsUpTo(count).fill(-1, table.shape[0]));
}

export function takeWeights({ variables }: Params, { tensors }: TensorFile): void {
  const weights = { ...tensors };
  for (const [name, { shape }] of variables)
    if (isEmbedding(name) && shape[0] > tensors[name]?.shape[0]) weights[name] = grown(tensors[name], shape[0]);
  assignAll(variables, weights);
}

/**
 * Calibration takes the job's class weights out of the outputs, so they must be in them from the first step. A stored
 * model's outputs hold none, and those of an imported checkpoint hold its own job's.
 */
export function restoreLeaning({ readout }: Params, head: Head | undefined, origin: TensorFile): void {
  if (head?.kind !== "classes") return;
  const stored: ClassHead = JSON.parse(origin.metadata["nodewise.head"]);
  const { classWeight = "none" } = columnTask(storedSpec(origin));
  // A weighted model that was never calibrated still leans, and does not say by how much.
  if (classWeight !== "none" && !stored.leaning) return;
  const held = stored.isWeighted ? stored.leaning : undefined;
  const shift = head.names.map((_, c) => (head.leaning?.[c] ?? 0) - (held?.[c] ?? 0));
  if (shift.some((own) => own !== 0)) readout.correct({ scale: 1, shift });
}
