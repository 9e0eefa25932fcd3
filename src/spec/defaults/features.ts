import type { TrainRequest } from "../job-request.js";
import type { FeaturesSpec, TaskSpec } from "../job-spec.js";
import { unworkable } from "../problem.js";
import type { ColumnReport, NodeTypeReport } from "../report.js";
import { findColumn, targetNames } from "./task.js";

type FeaturesRequest = TrainRequest["features"];

const EMBEDDING_WIDTH = 64;
const MOST_NAMED = 5;

/** The dataset's label is left out even when another column is the target: it is rarely known when predicting. */
function candidates(nodes: NodeTypeReport, task: TaskSpec): ColumnReport[] {
  const targets = new Set(targetNames(task));
  return nodes.columns.filter(({ name }) => !targets.has(name) && name !== nodes.label);
}

export function resolveFeatures(
  request: FeaturesRequest = {},
  nodes: NodeTypeReport,
  task: TaskSpec,
  pointer = "/features/columns",
): FeaturesSpec {
  const numeric = candidates(nodes, task).flatMap(({ name, type }) => (type === "category" ? [] : [name]));
  const [usable, targets] = [new Set(numeric), new Set(targetNames(task))];
  for (const name of request.columns ?? []) {
    if (targets.has(name)) {
      throw unworkable("target-as-feature", pointer, `"${name}" is the target. Take it out of features.columns.`);
    }
    if (!usable.has(name) && findColumn(nodes, name, pointer).type === "category") {
      throw unworkable("unusable-feature", pointer, `Column "${name}" is not numeric, so it cannot be a feature.`);
    }
  }
  const { columns = numeric, scaling = "auto", embedding } = request;
  if (columns.length === 0) return { columns, scaling, embedding: embedding ?? EMBEDDING_WIDTH };
  if (embedding !== undefined) {
    const detail = "A model reads feature columns or learns embeddings, not both.";
    const advice = "Drop features.embedding, or set features.columns to [].";
    throw unworkable("embedding-with-columns", "/features/embedding", `${detail} ${advice}`);
  }
  return { columns, scaling };
}

/** Says which columns the default features leave out. A request that lists its columns has chosen for itself. */
export function featureWarnings(request: FeaturesRequest, nodes: NodeTypeReport, task: TaskSpec): string[] {
  const left = candidates(nodes, task).filter(({ type }) => type === "category");
  if (request?.columns || left.length === 0) return [];
  const names = left.slice(0, MOST_NAMED).map(({ name }) => `"${name}"`);
  const others = left.length > MOST_NAMED ? ` and ${left.length - MOST_NAMED} more` : "";
  const advice = "To use one, upload it as a 0/1 column for each of its values.";
  return [`Category columns are left out of the features: ${names.join(", ")}${others}. ${advice}`];
}
