import { findColumn, isNumeric } from "../../spec/defaults/look-up.js";
import type { TrainRequest } from "../../spec/job-request.js";
import type { LinkSampling, LinkSpec, TaskSpec, TrainSpec } from "../../spec/job-spec.js";
import { TASK_METRICS } from "../../spec/metrics.js";
import { unworkable } from "../../spec/problem.js";
import type { ColumnReport, NodeTypeReport } from "../../spec/report.js";
import type { LinkOption, TaskRequest } from "../../spec/requests/task.js";
import { totalWidth } from "../../spec/sums.js";
import { ambiguousCode, loneNegative, withoutUnlabelled } from "../../spec/unlabelled.js";
import { resolveBalance } from "./balance.js";

/** Not read off their schema, since TypeBox would lengthen the start of every job. */
export const LINK_OPTIONS: LinkOption[] = [
  "relation",
  "negatives",
  "sharedNegatives",
  "sharedFrom",
  "exclude",
  "decoder",
  "loss",
  "temperature",
];

export const MAX_CLASSES = 100_000;
/** Several targets are held in memory, as [nodes, values]. */
const MAX_TARGET_VALUES = 2 ** 29;
/** Whole numbers are classes up to FEW_CLASSES, and up to MANY_CLASSES if each has enough nodes on average. */
const [FEW_CLASSES, MANY_CLASSES, NODES_A_CLASS] = [20, 1000, 5];

type Targeted = Pick<TaskSpec, "target" | "unlabelled">;

export const targetNames = ({ target }: Targeted): string[] => (typeof target === "string" ? [target] : target);

const targetColumns = (task: Targeted, nodes: NodeTypeReport): ColumnReport[] =>
  targetNames(task).map((name) => withoutUnlabelled(findColumn(nodes, name, "/task/target"), task.unlabelled));

export const isRegression = ({ kind }: { kind: string }): boolean => kind.endsWith("-regression");

/** Whether the items are whole molecules. */
export const isGraphTask = ({ kind }: TaskRequest = {}): boolean => kind?.startsWith("graph-") ?? false;

export const isLinkTask = <T extends TaskRequest>(task: T): task is T & LinkSampling => task.kind === "link-prediction";

/** Whether a request names the link task or, naming no kind, an option that only it has. */
export const asksForLinks = (request: TaskRequest = {}): boolean =>
  request.kind ? isLinkTask(request) : LINK_OPTIONS.some((option) => request[option] !== undefined);

/** The task of a job that predicts a column. */
export function columnTask({ task }: Pick<TrainSpec, "task">): TaskSpec {
  if (task.kind === "link-prediction") throw new Error("A link task has no target column.");
  return task;
}

export function linkTask({ task }: Pick<TrainSpec, "task">): LinkSpec {
  if (task.kind !== "link-prediction") throw new Error(`A ${task.kind} task has no relation.`);
  return task;
}

type Level = "node" | "graph";

export function isMultiLabel(task: TaskSpec, nodes: NodeTypeReport): boolean {
  const columns = targetColumns(task, nodes);
  return !isRegression(task) && (totalWidth(columns) > 1 || columns[0].labels !== undefined);
}

/** The nodes that have a target. Of several targets, the report knows only the fullest one's. */
export function labelledCount(task: Targeted, nodes: NodeTypeReport): number {
  return targetColumns(task, nodes).reduce((most, { missing }) => Math.max(most, nodes.count - missing), 0);
}

function looksMeasured(columns: ColumnReport[], labelled: number): boolean {
  if (totalWidth(columns) > 1) return columns.some(({ numbers }) => numbers === "integers" || numbers === "fractions");
  const [{ numbers, distinct = Infinity }] = columns;
  if (numbers !== "integers") return numbers === "fractions";
  return distinct > Math.max(FEW_CLASSES, Math.min(MANY_CLASSES, labelled / NODES_A_CLASS));
}

const unusable = (detail: string): Error => unworkable("unusable-target", "/task/target", detail);

function checkNumbers(columns: ColumnReport[], nodes: NodeTypeReport, kind: TaskSpec["kind"], level: Level): void {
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

export function resolveMetric(
  asked: TaskSpec["metric"] | undefined,
  kind: keyof typeof TASK_METRICS,
  width = 1,
): TaskSpec["metric"] {
  // Several targets may differ in unit, and only the loss weighs them alike.
  const error = kind === "graph-regression" ? "mae" : "rmse";
  if (asked === undefined) return !isRegression({ kind }) ? TASK_METRICS[kind][0] : width > 1 ? "loss" : error;
  const fitting: readonly string[] = TASK_METRICS[kind];
  if (fitting.includes(asked)) return asked;
  const detail = `A ${kind} task has no "${asked}". Choose one of ${fitting.join(", ")}, or set task.kind.`;
  throw unworkable("unusable-metric", "/task/metric", detail);
}

/** Unless it `adapts`, rare classes change no default: a preset's results must not move. */
export function resolveTask(
  request: TrainRequest["task"] = {},
  nodes: NodeTypeReport,
  level: Level = "node",
  adapts = true,
): TaskSpec {
  if (request.kind === "link-prediction" || (request.kind && !request.kind.startsWith(level))) {
    const fitting = `${level}-${request.kind.endsWith("regression") ? "regression" : "classification"}`;
    const holds = level === "graph" ? "molecules, each with targets of its own" : "one graph, and no molecules";
    const detail = `A ${request.kind} task does not fit: the dataset holds ${holds}. Set task.kind to "${fitting}".`;
    throw unworkable("task-mismatch", "/task/kind", detail);
  }
  const stray = LINK_OPTIONS.find((option) => request[option] !== undefined);
  if (stray) {
    const detail = `task.${stray} applies to links. Remove it, or set task.kind to "link-prediction".`;
    throw unworkable("inapplicable-option", `/task/${stray}`, detail);
  }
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
  const measured = looksMeasured(columns, labelledCount({ target, unlabelled }, nodes));
  const kind: TaskSpec["kind"] = request.kind ?? (measured ? `${level}-regression` : `${level}-classification`);
  if (isRegression({ kind }) || totalWidth(columns) > 1 || columns[0].type === "date")
    checkNumbers(columns, nodes, kind, level);
  else checkClasses(columns[0]);
  const single = !isRegression({ kind }) && totalWidth(columns) === 1 && columns[0].labels === undefined;
  const balance = resolveBalance(request, single ? columns[0] : undefined, adapts);
  const metric = resolveMetric(request.metric ?? balance.metric, kind, totalWidth(columns));
  if (isRegression({ kind }) && request.calibrate !== undefined) {
    const detail = "task.calibrate applies to the probabilities of a classification. Remove it.";
    throw unworkable("inapplicable-option", "/task/calibrate", detail);
  }
  const calibration = !isRegression({ kind }) && { calibrate: adapts || (request.classWeight ?? "none") !== "none" };
  return { ...calibration, ...request, ...balance, kind, metric, target, nodeType: nodes.name };
}

/** Refuses a code that the report already shows. The job reads the values, and so finds the others. */
export function checkCodes(task: TaskSpec, nodes: NodeTypeReport): void {
  if (task.unlabelled || isRegression(task)) return;
  for (const { name, classes = [] } of targetColumns(task, nodes)) {
    const code = loneNegative(classes.map(({ value }) => Number(value)));
    if (code !== undefined) throw ambiguousCode(name, code);
  }
}
