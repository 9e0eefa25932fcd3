import { isGraphTask, isLinkTask } from "../engine/targets/defaults.js";
import { resolveFeatures } from "../engine/tasks/feature-defaults.js";
import type { DatasetFacts } from "../spec/defaults/look-up.js";
import { findRelation } from "../spec/defaults/look-up.js";
import { resolveRuntime } from "../spec/defaults/runtime.js";
import type { InferenceRequest } from "../spec/job-request.js";
import type { InferenceSpec, TrainSpec } from "../spec/job-spec.js";
import { unworkable } from "../spec/problem.js";
import { resolveTopK } from "./question.js";
import { isDistributed } from "./ranks.js";

/** Refuses a dataset that lacks what the model reads. */
export function checkModelFits({ task, features }: TrainSpec, dataset: DatasetFacts): void {
  if (isGraphTask(task) !== Boolean(dataset.report.molecules)) {
    const [scored, held] = isGraphTask(task) ? ["molecules", "a graph"] : ["the nodes of a graph", "molecules"];
    const detail = `The model scores ${scored}, and dataset "${dataset.name}" holds ${held}. Name another dataset or model.`;
    throw unworkable("task-mismatch", "/dataset", detail);
  }
  if (isLinkTask(task)) findRelation(dataset.report, task.relation, "/dataset");
  resolveFeatures(features, dataset.report, task, { pointer: "/dataset" });
}

/** Fills in an inference request. */
export function resolveInferenceSpec(
  request: InferenceRequest,
  model: { id: string; spec: TrainSpec },
  dataset: DatasetFacts,
): { spec: InferenceSpec; warnings: string[] } {
  checkModelFits(model.spec, dataset);
  if (isDistributed(request.runtime)) {
    const detail = "An inference job runs in one process. Remove runtime.ranks and runtime.partitioned.";
    throw unworkable("not-on-ranks", "/runtime/ranks", detail);
  }
  const spec: InferenceSpec = {
    ...request,
    model: model.id,
    dataset: dataset.id,
    topK: resolveTopK(model.spec.task, request),
    embeddings: request.embeddings ?? false,
    runtime: resolveRuntime(request.runtime),
  };
  return { spec, warnings: [] };
}
