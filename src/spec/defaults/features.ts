import type { TrainRequest } from "../job-request.js";
import type { FeaturesSpec, TrainSpec, TypeFeatures } from "../job-spec.js";
import { unworkable } from "../problem.js";
import type { ColumnReport, DatasetReport, NodeTypeReport } from "../report.js";
import { findColumn, findNodeType, targetNames } from "./task.js";

type FeaturesRequest = TrainRequest["features"];
type Task = TrainSpec["task"];

export interface FeatureOptions {
  /** Of a type that has no columns and names no width. */
  embeddingWidth?: number;
  /** What a refusal points at, if not the request's own field. */
  pointer?: string;
}

const EMBEDDING_WIDTH = 64;
const MOST_NAMED = 5;

const targetsIn = ({ name }: NodeTypeReport, task: Task): Set<string> =>
  new Set(task.kind !== "link-prediction" && name === task.nodeType ? targetNames(task) : []);

/** The dataset's label is left out even when another column is the target: it is rarely known when predicting. */
function candidates(nodes: NodeTypeReport, task: Task): ColumnReport[] {
  const targets = targetsIn(nodes, task);
  return nodes.columns.filter(({ name }) => !targets.has(name) && name !== nodes.label);
}

const requestFor = (request: FeaturesRequest, { name }: NodeTypeReport, task: Task): Partial<TypeFeatures> =>
  (name === task.nodeType ? request : request?.types?.[name]) ?? {};

function resolveType(
  request: FeaturesRequest,
  nodes: NodeTypeReport,
  task: Task,
  options: FeatureOptions,
): TypeFeatures {
  const path = nodes.name === task.nodeType ? ["features"] : ["features", "types", nodes.name];
  const [field, { pointer = `/${path.join("/")}/columns` }] = [path.join("."), options];
  const numeric = candidates(nodes, task).flatMap(({ name, type }) => (type === "category" ? [] : [name]));
  const [usable, targets] = [new Set(numeric), targetsIn(nodes, task)];
  const { columns = numeric, embedding } = requestFor(request, nodes, task);
  for (const name of columns) {
    if (targets.has(name)) {
      throw unworkable("target-as-feature", pointer, `"${name}" is the target. Take it out of ${field}.columns.`);
    }
    if (!usable.has(name) && findColumn(nodes, name, pointer).type === "category") {
      throw unworkable("unusable-feature", pointer, `Column "${name}" is not numeric, so it cannot be a feature.`);
    }
  }
  if (columns.length === 0) return { columns, embedding: embedding ?? options.embeddingWidth ?? EMBEDDING_WIDTH };
  if (embedding !== undefined) {
    const detail = "A model reads feature columns or learns embeddings, not both.";
    const advice = `Drop ${field}.embedding, or set ${field}.columns to [].`;
    throw unworkable("embedding-with-columns", `/${path.join("/")}/embedding`, `${detail} ${advice}`);
  }
  return { columns };
}

export function resolveFeatures(
  request: FeaturesRequest = {},
  report: DatasetReport,
  task: Task,
  options: FeatureOptions = {},
): FeaturesSpec {
  for (const type of Object.keys(request.types ?? {})) {
    const pointer = options.pointer ?? `/features/types/${type}`;
    if (findNodeType(report, type, pointer).name !== task.nodeType) continue;
    const detail = `"${type}" is the task's node type. Move its settings to features.columns and features.embedding.`;
    throw unworkable("inapplicable-option", pointer, detail);
  }
  const own = findNodeType(report, task.nodeType, options.pointer ?? "/task/nodeType");
  const others = report.nodeTypes.filter((nodes) => nodes !== own);
  const resolve = (nodes: NodeTypeReport): TypeFeatures => resolveType(request, nodes, task, options);
  return {
    ...resolve(own),
    scaling: request.scaling ?? "auto",
    ...(others.length > 0 && { types: Object.fromEntries(others.map((nodes) => [nodes.name, resolve(nodes)])) }),
  };
}

/** Says which columns the default features leave out. A request that lists its columns has chosen for itself. */
export function featureWarnings(request: FeaturesRequest, { nodeTypes }: DatasetReport, task: Task): string[] {
  return nodeTypes.flatMap((nodes) => {
    const left = candidates(nodes, task).filter(({ type }) => type === "category");
    if (requestFor(request, nodes, task).columns || left.length === 0) return [];
    const names = left.slice(0, MOST_NAMED).map(({ name }) => `"${name}"`);
    const others = left.length > MOST_NAMED ? ` and ${left.length - MOST_NAMED} more` : "";
    const whose = nodeTypes.length > 1 ? ` of "${nodes.name}"` : "";
    const advice = "To use one, upload it as a 0/1 column for each of its values.";
    return [`Category columns are left out of the features${whose}: ${names.join(", ")}${others}. ${advice}`];
  });
}
