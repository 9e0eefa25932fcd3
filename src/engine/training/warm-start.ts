// Starts a model from a stored one's weights.

import { carriedEmbeddings } from "../features/carried-embeddings.js";
import { isEmbedding } from "../features/input.js";
import { rowsUpTo } from "../graph/block.js";
import { storedSpec } from "../network/model-file.js";
import type { Params } from "../ops/params.js";
import { assignAll } from "../ops/params.js";
import type { HostTensor, TensorFile } from "../storage/safetensors.js";
import { columnTask } from "../targets/defaults.js";
import type { ClassHead, Head } from "../targets/head.js";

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
