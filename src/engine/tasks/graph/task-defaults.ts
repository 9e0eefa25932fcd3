// Fills in what a job on molecules predicts: its properties, and the scale on which each is learned.

import { findColumn, findNodeType } from "../../../spec/defaults/look-up.js";
import { quoted } from "../../../spec/defaults/options.js";
import { isIdLike } from "../../../spec/id-like.js";
import { unworkable } from "../../../spec/problem.js";
import type { ColumnReport, DatasetReport, NodeTypeReport } from "../../../spec/report.js";
import type { ColumnTask, TaskRequest } from "../../../spec/requests/task.js";
import { isUnlabelled } from "../../../spec/unlabelled.js";
import {
  type ColumnLevel,
  idLikeTarget,
  isRegression,
  resolveColumnTask,
  targetNames,
} from "../../targets/defaults.js";

export const GRAPH_LEVEL: ColumnLevel = { name: "graph", error: "mae", fixesLoss: true, valueMetrics: ["log_mae"] };

const MOST_NAMED = 20;
const EVERY_PROPERTY = "*";
/** Of the 95th percentile to the 5th. */
const WIDE_RATIO = 50;
/** Where the median lies in this first share of the way between them, the values are nearer to even in logarithms. */
const LOW_MEDIAN = 0.25;
/** A larger share of zeros is part of what is measured, and no stray result below the limit of detection. */
const MOST_ZEROS = 0.05;

const spansDecades = ({ percentiles: p }: ColumnReport): boolean =>
  p !== undefined && p.p95 >= WIDE_RATIO * p.p5 && p.p50 - p.p5 < LOW_MEDIAN * (p.p95 - p.p5);

/** A column without `amounts` has a negative value. */
function isPositive({ amounts }: ColumnReport, unlabelled: string[] = []): boolean {
  if (!amounts) return unlabelled.some((code) => Number(code) < 0);
  return amounts.zeros <= MOST_ZEROS || isUnlabelled("0", unlabelled);
}

function everyProperty({ columns }: NodeTypeReport, kind?: string): string | string[] {
  const takesFlags = kind !== undefined && !isRegression({ kind });
  const names = columns
    .filter(({ type, useless, numbers }) => type === "number" && !useless && (!takesFlags || numbers === "binary"))
    .map(({ name }) => name);
  if (names.length > 0) return names.length === 1 ? names[0] : names;
  const detail = `task.target is "${EVERY_PROPERTY}", and no property holds ${takesFlags ? "both 0 and 1" : "numbers that vary"}. Name one.`;
  throw unworkable("no-target", "/task/target", detail);
}

function chooseTarget({ target, kind }: TaskRequest, nodes: NodeTypeReport): string | string[] {
  const names = nodes.columns.map(({ name }) => name);
  if (target === EVERY_PROPERTY && !names.includes(target)) return everyProperty(nodes, kind);
  const chosen = target ?? nodes.label ?? (names.length === 1 ? names[0] : undefined);
  const usual = nodes.columns.find(({ name }) => target === undefined && name === chosen);
  if (usual && isIdLike(usual, nodes.count)) throw idLikeTarget(usual);
  if (chosen !== undefined) return chosen;
  const detail =
    names.length === 0
      ? 'The molecules have no property to predict. Upload them with a "properties" table.'
      : `Name the property to predict in task.target, or "${EVERY_PROPERTY}" for every numeric one. The molecules have ${quoted(names.slice(0, MOST_NAMED), ", ")}.`;
  throw unworkable("no-target", "/task/target", detail);
}

/** One word if it holds for all the columns. */
function chooseTransform(
  { transform, unlabelled }: TaskRequest,
  columns: ColumnReport[],
  adapts: boolean,
): TaskRequest["transform"] {
  if (typeof transform === "string" || (!transform && !adapts)) return transform;
  const given = new Map(Object.entries(transform ?? {}));
  const stray = [...given.keys()].find((key) => !columns.some(({ name }) => name === key));
  if (stray !== undefined) {
    const detail = `task.transform names "${stray}", which is not a target. Remove it, or add it to task.target.`;
    throw unworkable("unknown-column", "/task/transform", detail);
  }
  const suitsLog = (column: ColumnReport): boolean => adapts && spansDecades(column) && isPositive(column, unlabelled);
  const each = columns.map((column) => given.get(column.name) ?? (suitsLog(column) ? "log" : "none"));
  return new Set(each).size === 1 ? each[0] : Object.fromEntries(columns.map(({ name }, t) => [name, each[t]]));
}

function resolveRegression(
  request: TaskRequest,
  task: ColumnTask,
  columns: ColumnReport[],
  adapts: boolean,
): ColumnTask {
  const transform = chooseTransform(request, columns, adapts);
  if (task.metric === "log_mae" && (transform ?? "none") === "none") {
    const detail =
      'Only a target that is learned as a logarithm has "log_mae". Set task.transform to "log", or choose "mae".';
    throw unworkable("unusable-metric", "/task/metric", detail);
  }
  // An error in the target's own unit would heed only its largest values.
  const metric = request.metric ?? (transform === "log" ? "log_mae" : task.metric);
  return { ...task, metric, ...(transform && { transform }) };
}

export function resolveGraphTask(request: TaskRequest, report: DatasetReport, adapts: boolean): ColumnTask {
  const nodes = findNodeType(report, request.nodeType, "/task/nodeType");
  const task = resolveColumnTask({ ...request, target: chooseTarget(request, nodes) }, nodes, GRAPH_LEVEL, adapts);
  const columns = targetNames(task).map((name) => findColumn(nodes, name, "/task/target"));
  if (isRegression(task)) return resolveRegression(request, task, columns, adapts);
  if ((request.transform ?? "none") !== "none") {
    const detail = 'task.transform applies to a regression. Remove it, or set task.kind to "graph-regression".';
    throw unworkable("inapplicable-option", "/task/transform", detail);
  }
  const bounded = columns.find(({ bounds }) => bounds);
  if (bounded) {
    const detail = `Column "${bounded.name}" holds bounds, which are no classes. Set task.kind to "graph-regression".`;
    throw unworkable("unusable-target", "/task/target", detail);
  }
  // Assays have few actives each, which a pooled count of right answers would hardly see.
  return adapts && columns.length > 1 ? { ...task, metric: request.metric ?? "auc" } : task;
}
