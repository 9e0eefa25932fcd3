import { findColumn, findNodeType, isNumeric } from "../../spec/defaults/look-up.js";
import { hasManyValues, tableWidth } from "../../spec/encodings.js";
import type { TrainRequest } from "../../spec/job-request.js";
import type { FeaturesSpec, TrainSpec, TypeFeatures } from "../../spec/job-spec.js";
import { unworkable } from "../../spec/problem.js";
import type { ColumnReport, DatasetReport, NodeTypeReport } from "../../spec/report.js";

type FeaturesRequest = TrainRequest["features"];
type Task = TrainSpec["task"];

export interface FeatureOptions {
  /** Of a type that has no columns and names no width. */
  embeddingWidth?: number;
  /** What a refusal points at, if not the request's own field. */
  pointer?: string;
  /** The column that the task's nodes are split by. */
  splitBy?: string;
  /** Whether `degree` may be on by default. */
  adapts?: boolean;
  /** Whether `categories` may be on by default. */
  widens?: boolean;
  /** Why the task cannot have `degree`, to follow "features.degree". */
  degreeObstacle?: string;
}

const EMBEDDING_WIDTH = 64;
const MANY_COLUMNS = 200;
const MOST_NAMED = 5;
/** The rarer values that one type's categories share by default. */
const RARE_VALUES = 10_000;
/** Beside those, a type's other inputs are sparse too, and so are held in memory. */
const MOST_HELD_VALUES = 2 ** 26;

/** A task on a relation predicts no column of a node. */
const targetsIn = ({ name }: NodeTypeReport, task: Task): Set<string> =>
  new Set(name === task.nodeType && !task.relation ? [task.target ?? []].flat() : []);

/** The dataset's label is left out even when another column is the target: it is rarely known when predicting. */
function candidates(nodes: NodeTypeReport, task: Task, splitBy?: string): ColumnReport[] {
  const others = new Set([...targetsIn(nodes, task), nodes.label, nodes.time, nodes.name === task.nodeType && splitBy]);
  return nodes.columns.filter(({ name }) => !others.has(name));
}

/** Among many columns a constant one does no harm, and leaving it out would cost a copy of them all. */
const isLeftOut = ({ useless, type }: ColumnReport, nodes: NodeTypeReport): boolean =>
  useless !== undefined && !(useless === "constant" && isNumeric({ type }) && nodes.columns.length > MANY_COLUMNS);

const requestFor = (request: FeaturesRequest, { name }: NodeTypeReport, task: Task): Partial<TypeFeatures> =>
  (name === task.nodeType ? request : request?.types?.[name]) ?? {};

function resolveType(
  request: FeaturesRequest,
  nodes: NodeTypeReport,
  task: Task,
  options: FeatureOptions,
): TypeFeatures {
  const path = nodes.name === task.nodeType ? ["features"] : ["features", "types", nodes.name];
  const field = path.join(".");
  const { pointer = `/${path.join("/")}/columns` } = options;
  const raw = request?.scaling === "none";
  const usual = candidates(nodes, task, options.splitBy).filter((column) =>
    raw ? isNumeric(column) : !isLeftOut(column, nodes),
  );
  const usable = new Set(usual.map(({ name }) => name));
  const targets = targetsIn(nodes, task);
  const { columns = [...usable], embedding } = requestFor(request, nodes, task);
  for (const name of columns) {
    if (targets.has(name)) {
      throw unworkable("target-as-feature", pointer, `"${name}" is the target. Take it out of ${field}.columns.`);
    }
    if (!usable.has(name) && !isNumeric(findColumn(nodes, name, pointer)) && raw) {
      throw unworkable(
        "unusable-feature",
        pointer,
        `Column "${name}" is not numeric, and the scaling "none" encodes nothing. Leave one of them out.`,
      );
    }
  }
  if (columns.length === 0) return { columns, embedding: embedding ?? options.embeddingWidth ?? EMBEDDING_WIDTH };
  return { columns, ...(embedding !== undefined && { embedding }) };
}

/** About how many of a row's inputs are not zero. */
function storedWidth(columns: ColumnReport[], bins?: number): number {
  const others = columns.filter(({ type }) => type !== "category");
  return tableWidth(others, { bins }) + 2 * (columns.length - others.length);
}

/** Nothing where no category has many values. */
function usualCategories(types: { count: number; columns: ColumnReport[] }[], bins?: number): number | undefined {
  const wide = types.filter(({ columns }) => columns.some(hasManyValues));
  if (wide.length === 0 || wide.some(({ count, columns }) => count * storedWidth(columns, bins) > MOST_HELD_VALUES))
    return undefined;
  return Math.ceil(RARE_VALUES / Math.max(...wide.map(({ columns }) => columns.filter(hasManyValues).length)));
}

export function resolveFeatures(
  request: FeaturesRequest = {},
  report: DatasetReport,
  task: Task,
  options: FeatureOptions = {},
): FeaturesSpec {
  const unread = (["clip", "summaries"] as const).find((option) => request[option]);
  if (unread) {
    const detail = `features.${unread} applies where each example reads a subgraph of its own, as those with times do. Remove it.`;
    throw unworkable("inapplicable-option", `/features/${unread}`, detail);
  }
  for (const type of Object.keys(request.types ?? {})) {
    const pointer = options.pointer ?? `/features/types/${type}`;
    if (findNodeType(report, type, pointer).name !== task.nodeType) continue;
    const detail = `"${type}" is the task's node type. Move its settings to features.columns and features.embedding.`;
    throw unworkable("inapplicable-option", pointer, detail);
  }
  const own = findNodeType(report, task.nodeType, options.pointer ?? "/task/nodeType");
  const others = report.nodeTypes.filter((nodes) => nodes !== own);
  const seeksGiveaways =
    report.tables !== undefined &&
    task.asOf === "own" &&
    (task.target ?? task.forecast) !== undefined &&
    !task.relation;
  const resolve = (nodes: NodeTypeReport): TypeFeatures => {
    const { columns, giveaways = columns ? "keep" : "omit" } = requestFor(request, nodes, task);
    return { ...resolveType(request, nodes, task, options), ...(seeksGiveaways && { giveaways }) };
  };
  const chosen = resolve(own);
  const named = new Set(chosen.columns);
  // Tables of people's own, where how many edges a node has often matters. A mean cannot tell.
  const tabular =
    (named.size > 0 && report.relations.some(({ weight }) => weight)) ||
    own.columns.some((column) => named.has(column.name) && !isNumeric(column));
  const obstacle =
    options.degreeObstacle ?? (request.scaling === "none" && 'is no column, and the scaling "none" takes only those');
  if (request.degree && obstacle)
    throw unworkable("inapplicable-option", "/features/degree", `features.degree ${obstacle}. Remove it.`);
  const types = Object.fromEntries(others.map((nodes) => [nodes.name, resolve(nodes)]));
  const tables = report.nodeTypes.map(({ name, count, columns }) => {
    const read = new Set((name === own.name ? chosen : types[name]).columns);
    return { count, columns: columns.filter((column) => read.has(column.name)) };
  });
  const { bins, categories = options.widens ? usualCategories(tables, bins) : undefined } = request;
  if (bins && request.scaling === "none") {
    const detail = 'features.bins encodes numbers, and the scaling "none" encodes nothing. Leave one of them out.';
    throw unworkable("inapplicable-option", "/features/bins", detail);
  }
  return {
    ...chosen,
    ...(bins !== undefined && { bins }),
    ...(categories !== undefined && { categories }),
    ...((request.degree ?? (options.adapts && tabular && !obstacle && (request.scaling ?? "auto") === "auto")) && {
      degree: true,
    }),
    ...(request.degree === false && { degree: false }),
    scaling: request.scaling ?? "auto",
    ...(others.length > 0 && { types }),
  };
}

/** Says which columns the default features leave out. A request that lists its columns has chosen for itself. */
export function featureWarnings(request: FeaturesRequest, { nodeTypes }: DatasetReport, task: Task): string[] {
  return nodeTypes.flatMap((nodes) => {
    const left = candidates(nodes, task).filter((column) =>
      request?.scaling === "none" ? !isNumeric(column) : isLeftOut(column, nodes),
    );
    if (requestFor(request, nodes, task).columns || left.length === 0) return [];
    const names = left.slice(0, MOST_NAMED).map(({ name, useless, type }) => `"${name}" (${useless ?? type})`);
    const others = left.length > MOST_NAMED ? ` and ${left.length - MOST_NAMED} more` : "";
    const whose = nodeTypes.length > 1 ? ` of "${nodes.name}"` : "";
    return [
      `These columns are left out of the features${whose}: ${names.join(", ")}${others}. features.columns chooses them.`,
    ];
  });
}
