// Fills in a task that predicts columns, from what the report says of them.

import { filterNamed } from "../../spec/by-name.js";
import { findColumn, isNumeric } from "../../spec/defaults/look-up.js";
import { isIdLike } from "../../spec/id-like.js";
import type { ColumnTask, TrainSpec } from "../../spec/job-spec.js";
import { unworkable } from "../../spec/problem.js";
import type { ColumnReport, NodeTypeReport } from "../../spec/report.js";
import type { TaskRequest } from "../../spec/requests/task.js";
import { sum, totalWidth } from "../../spec/sums.js";
import { ambiguousCode, loneNegative, withoutUnlabelled } from "../../spec/unlabelled.js";
import { resolveBalance } from "./balance.js";
import { checkLoss, chooseLoss, isRegressionLoss, isSkewedAmount } from "./loss-defaults.js";

const CLASS_METRICS = ["acc", "macro_f1", "ap", "auc", "loss"];
const VALUE_METRICS = ["mae", "rmse", "r2", "loss"];

/** A task that predicts columns has two kinds, such as "node-classification" and "node-regression". */
export interface ColumnLevel {
  /** The first word of both. */
  name: string;
  /** What a regression of one target is judged by, unless the request says. */
  error: "mae" | "rmse";
  /** Whether its regressions have one loss, and so no `task.loss`. */
  fixesLoss?: boolean;
  /** Further scores that its regressions may be judged by. */
  valueMetrics?: string[];
}

export const columnKinds = ({ name, valueMetrics = [] }: ColumnLevel): Record<string, string[]> => ({
  [`${name}-classification`]: CLASS_METRICS,
  [`${name}-regression`]: [...VALUE_METRICS, ...valueMetrics],
});

export const MAX_CLASSES = 100_000;
/** Several targets are held in memory, as [nodes, values]. */
const MAX_TARGET_VALUES = 2 ** 29;
/** Whole numbers are classes up to FEW_CLASSES, and up to MANY_CLASSES if each has enough nodes on average. */
const FEW_CLASSES = 20;
const MANY_CLASSES = 1000;
const NODES_A_CLASS = 5;

type Targeted = Pick<ColumnTask, "target" | "unlabelled">;

export const targetNames = ({ target }: Targeted): string[] => (typeof target === "string" ? [target] : target);

const targetColumns = (task: Targeted, nodes: NodeTypeReport): ColumnReport[] =>
  targetNames(task).map((name) => withoutUnlabelled(findColumn(nodes, name, "/task/target"), task.unlabelled));

export const isRegression = ({ kind }: { kind: string }): boolean => kind.endsWith("-regression");

/** The task of a job that predicts columns. */
export const columnTask = ({ task }: Pick<TrainSpec, "task">): ColumnTask => task as ColumnTask;

export function isMultiLabel(task: ColumnTask, nodes: NodeTypeReport): boolean {
  const columns = targetColumns(task, nodes);
  return !isRegression(task) && (totalWidth(columns) > 1 || columns[0].labels !== undefined);
}

/** The nodes that have a target. Of several targets, the report knows only the fullest one's. */
export function labelledCount(task: Targeted, nodes: NodeTypeReport): number {
  return targetColumns(task, nodes).reduce((most, { missing }) => Math.max(most, nodes.count - missing), 0);
}

export function looksMeasured(columns: ColumnReport[], labelled: number): boolean {
  if (columns.some(({ bounds }) => bounds)) return true;
  if (totalWidth(columns) > 1) return columns.some(({ numbers }) => numbers === "integers" || numbers === "fractions");
  const [{ numbers, distinct = Infinity }] = columns;
  if (numbers !== "integers") return numbers === "fractions";
  return distinct > Math.max(FEW_CLASSES, Math.min(MANY_CLASSES, labelled / NODES_A_CLASS));
}

const unusable = (detail: string): Error => unworkable("unusable-target", "/task/target", detail);

function checkNumbers(columns: ColumnReport[], nodes: NodeTypeReport, kind: string, level: string): void {
  for (const { name, type, numbers } of columns) {
    if (type === "date") throw unusable(`Column "${name}" holds dates. Predict a number, such as days since a start.`);
    if (!isNumeric({ type }) && numbers === undefined) {
      throw unusable(`Column "${name}" holds text. Make it the only target of a "${level}-classification" task.`);
    }
    if (!isRegression({ kind }) && numbers !== undefined && numbers !== "binary") {
      const detail = `Column "${name}" holds values other than 0 and 1, so it cannot mark labels.`;
      throw unusable(`${detail} Name a single column of classes, or set task.kind to "${level}-regression".`);
    }
  }
  if (nodes.count * totalWidth(columns) > MAX_TARGET_VALUES) {
    throw unusable(`Targets may hold 2^29 values, and these hold ${nodes.count} × ${totalWidth(columns)}. Name fewer.`);
  }
}

function checkClasses({ name, distinct, labels }: ColumnReport): void {
  const count = labels ?? distinct;
  if (count === undefined || (count >= 2 && count <= MAX_CLASSES)) return;
  const found = `${count} distinct ${labels === undefined ? "values" : "labels"}`;
  const detail = `Column "${name}" has ${found}; classification takes 2 to ${MAX_CLASSES}.`;
  throw unusable(`${detail} Name another column in task.target.`);
}

/** `fitting` are the scores that this kind of task has. */
export function checkMetric(metric: string, kind: string, fitting: string[]): string {
  if (fitting.includes(metric)) return metric;
  const detail = `A ${kind} task has no "${metric}". Choose one of ${fitting.join(", ")}, or set task.kind.`;
  throw unworkable("unusable-metric", "/task/metric", detail);
}

/** For a column that would be the target by default. */
export function idLikeTarget({ name }: ColumnReport): Error {
  const fault = `Column "${name}" has another value in nearly every row, as an id has, so it is not predicted by default.`;
  return unworkable("no-target", "/task/target", `${fault} Name the column to predict in task.target.`);
}

/** Unless it `adapts`, rare classes change no default: a preset's results must not move. */
export function resolveColumnTask(
  request: TaskRequest,
  nodes: NodeTypeReport,
  level: ColumnLevel,
  adapts: boolean,
): ColumnTask {
  const target = request.target ?? nodes.label;
  if (target === undefined) {
    const detail = 'The nodes have no column called "label". Name the one to predict in task.target.';
    throw unworkable("no-target", "/task/target", detail);
  }
  const { unlabelled } = request;
  const columns = targetColumns({ target, unlabelled }, nodes);
  const blank = columns.find(({ missing }) => missing === nodes.count);
  if (blank) {
    const detail = `Column "${blank.name}" is blank for every node. Label some nodes, or name another column.`;
    throw unworkable("no-labels", "/task/target", detail);
  }
  const measured =
    isRegressionLoss(request.loss) || looksMeasured(columns, labelledCount({ target, unlabelled }, nodes));
  const kind = request.kind ?? `${level.name}-${measured ? "regression" : "classification"}`;
  if (isRegression({ kind }) || totalWidth(columns) > 1 || columns[0].type === "date")
    checkNumbers(columns, nodes, kind, level.name);
  else checkClasses(columns[0]);
  if (request.target === undefined && isIdLike(columns[0], nodes.count)) throw idLikeTarget(columns[0]);
  const single = !isRegression({ kind }) && totalWidth(columns) === 1 && columns[0].labels === undefined;
  const balance = resolveBalance(request, single ? columns[0] : undefined, adapts);
  if (!level.fixesLoss) checkLoss(request, kind, isRegression({ kind }));
  const loss =
    isRegression({ kind }) &&
    !level.fixesLoss &&
    (adapts ? chooseLoss(request, columns.every(isSkewedAmount)) : chooseLoss({ loss: request.loss }, false));
  // Several targets may differ in unit, and only the loss weighs them alike.
  const usual = !isRegression({ kind })
    ? CLASS_METRICS[0]
    : totalWidth(columns) > 1
      ? "loss"
      : loss === "absolute"
        ? "mae"
        : level.error;
  const metric = checkMetric(request.metric ?? balance.metric ?? usual, kind, columnKinds(level)[kind]);
  if (isRegression({ kind }) && request.calibrate !== undefined) {
    const detail = "task.calibrate applies to the probabilities of a classification. Remove it.";
    throw unworkable("inapplicable-option", "/task/calibrate", detail);
  }
  const calibration = !isRegression({ kind }) && { calibrate: adapts || (request.classWeight ?? "none") !== "none" };
  return { ...calibration, ...request, ...balance, ...(loss && { loss }), kind, metric, target, nodeType: nodes.name };
}

/** Refuses a code that the report already shows. The job reads the values, and so finds the others. */
export function checkCodes(task: ColumnTask, nodes: NodeTypeReport): void {
  if (task.unlabelled || isRegression(task)) return;
  for (const { name, classes = [] } of targetColumns(task, nodes)) {
    const code = loneNegative(classes.map(({ value }) => Number(value)));
    if (code !== undefined) throw ambiguousCode(name, code);
  }
}

export function outputWidth(task: ColumnTask, nodes: NodeTypeReport): number {
  const targets = filterNamed(nodes.columns, [task.target ?? []].flat());
  const classes = targets.length === 1 && !isRegression(task);
  return sum(
    targets.map(({ labels, distinct, width }) => (classes && width === 1 ? (labels ?? distinct ?? 1) : width)),
  );
}
