import type { InferenceRequest } from "../job-request.js";
import type { InferenceSpec, TrainSpec } from "../job-spec.js";
import { resolveFeatures } from "./features.js";
import { resolveRuntime } from "./runtime.js";
import { type DatasetFacts, findNodeType } from "./task.js";

/** Fills in an inference request, refusing a dataset that lacks what the model reads. */
export function resolveInferenceSpec(
  request: InferenceRequest,
  model: { id: string; spec: TrainSpec },
  dataset: DatasetFacts,
): { spec: InferenceSpec; warnings: string[] } {
  const { task, features } = model.spec;
  resolveFeatures(features, findNodeType(dataset.report, task.nodeType, "/dataset"), task, "/dataset");
  const spec: InferenceSpec = {
    ...request,
    model: model.id,
    dataset: dataset.id,
    embeddings: request.embeddings ?? false,
    runtime: resolveRuntime(request.runtime),
  };
  return { spec, warnings: [] };
}
