import type { TrainRequest } from "../job-request.js";
import type { FeaturesSpec, TaskSpec } from "../job-spec.js";
import { unworkable } from "../problem.js";
import type { NodeTypeReport } from "../report.js";
import { findColumn } from "./task.js";

export function resolveFeatures(
  request: TrainRequest["features"] = {},
  nodes: NodeTypeReport,
  task: TaskSpec,
  pointer = "/features/columns",
): FeaturesSpec {
  // The dataset's label is left out even when another column is the target: it is rarely known when predicting.
  const numeric = nodes.columns
    .filter(({ name, type }) => type !== "category" && name !== task.target && name !== nodes.label)
    .map(({ name }) => name);
  const usable = new Set(numeric);
  for (const name of request.columns ?? []) {
    if (name === task.target) {
      throw unworkable("target-as-feature", pointer, `"${name}" is the target. Take it out of features.columns.`);
    }
    if (!usable.has(name) && findColumn(nodes, name, pointer).type === "category") {
      throw unworkable("unusable-feature", pointer, `Column "${name}" is not numeric, so it cannot be a feature.`);
    }
  }
  const columns = request.columns ?? numeric;
  if (columns.length === 0) {
    throw unworkable("no-features", pointer, "There is no feature to learn from. Give the nodes a numeric column.");
  }
  return { columns, scaling: request.scaling ?? "auto" };
}
