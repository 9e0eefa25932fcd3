// A finished model's task again, for scoring it.

import type { TrainSpec } from "../../spec/job-spec.js";
import { ALONE, type Ranks } from "../ranks/ranks.js";
import type { TensorFile } from "../storage/safetensors.js";
import type { Examples } from "../tasks/definition.js";
import type { TaskWithModel } from "../tasks/task.js";
import { takeWeights } from "./warm-start.js";

/** With fresh weights and no choices made. `spec` is the one that the model was trained with. */
export function rebuildTask(examples: Examples, spec: TrainSpec, model: TensorFile, ranks: Ranks): TaskWithModel {
  const task = examples.build(spec, { ranks, origin: model });
  // The model's class weights have been taken out of its outputs.
  const head = task.board?.targets.head ?? task.head;
  if (head && head.kind !== "values") delete head.isWeighted;
  return task;
}

/** With the model's weights and choices. */
export function storedTask(
  examples: Examples,
  spec: TrainSpec,
  model: TensorFile,
  ranks: Ranks = ALONE,
): TaskWithModel {
  const task = rebuildTask(examples, spec, model, ranks);
  try {
    takeWeights(task.params, model);
    task.restoreChoices?.(model);
    return task;
  } catch (error) {
    task.dispose();
    throw error;
  }
}
