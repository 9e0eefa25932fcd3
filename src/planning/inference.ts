import { DATA_WORDS, dataOf, taskOf } from "../engine/tasks/table.js";
import type { DatasetFacts } from "../spec/defaults/look-up.js";
import { isDistributed, resolveRuntime } from "../spec/defaults/runtime.js";
import type { InferenceRequest } from "../spec/job-request.js";
import type { InferenceSpec, TrainSpec } from "../spec/job-spec.js";
import { unworkable } from "../spec/problem.js";
import { checkExplained, checkListWhere, checkUncertaintyOptions, resolveKnown, resolveTopK } from "./question.js";

/** Refuses a dataset that lacks what the model reads. */
export function checkModelFits(spec: TrainSpec, { name, report }: DatasetFacts): void {
  const task = taskOf(spec.task);
  if (task.data !== dataOf(report)) {
    const detail = `The model scores ${task.subject}, and dataset "${name}" holds ${DATA_WORDS[dataOf(report)]}. Name another dataset or model.`;
    throw unworkable("task-mismatch", "/dataset", detail);
  }
  task.checkDataset?.(spec, report);
}

/** Fills in an inference request. */
export function resolveInferenceSpec(
  request: InferenceRequest,
  model: { id: string; spec: TrainSpec },
  dataset: DatasetFacts,
): { spec: InferenceSpec; warnings: string[] } {
  checkModelFits(model.spec, dataset);
  const { subject, serving } = taskOf(model.spec.task);
  if (request.nodes && !serving.inputs.includes("nodes"))
    throw unworkable(
      "task-mismatch",
      "/nodes",
      `The model scores ${subject}, and the job scores all of the dataset's. Remove "nodes".`,
    );
  if (isDistributed(request.runtime)) {
    const detail = "An inference job runs in one process. Remove runtime.ranks and runtime.partitioned.";
    throw unworkable("not-on-ranks", "/runtime/ranks", detail);
  }
  checkUncertaintyOptions(model.spec.task, request);
  const stray = (["top", "target", "drawing"] as const).find((name) => request[name] !== undefined && !request.explain);
  if (stray) {
    const detail = `"${stray}" applies to explanations. Add "explain": true, or leave it out.`;
    throw unworkable("inapplicable-option", `/${stray}`, detail);
  }
  checkExplained(model.spec.task, request.target);
  const spec: InferenceSpec = {
    ...request,
    model: model.id,
    dataset: dataset.id,
    topK: resolveTopK(model.spec.task, request),
    known: resolveKnown(model.spec.task, request),
    embeddings: request.embeddings ?? false,
    runtime: resolveRuntime(request.runtime),
  };
  return { spec, warnings: checkListWhere(model.spec.task, request, dataset.report) };
}
