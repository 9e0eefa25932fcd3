// Every task. A new one is a folder beside this file, and a line here.

import type { TSchema } from "#typebox";
import { unworkable } from "../../spec/problem.js";
import type { DatasetReport } from "../../spec/report.js";
import type { TaskRequest } from "../../spec/requests/task.js";
import { SHARED_TASK_OPTIONS } from "../../spec/requests/task.js";
import { isRegression } from "../targets/defaults.js";
import type { DataKind, TaskDefinition, TaskSampling } from "./definition.js";
import { edge } from "./edge/definition.js";
import { graph } from "./graph/definition.js";
import { link } from "./link/definition.js";
import { list } from "./list/definition.js";
import { node } from "./node/definition.js";

export const TASKS: Record<string, TaskDefinition> = {
  node,
  edge,
  link,
  list,
  graph,
};

const DEFINITIONS = Object.values(TASKS);

export const dataOf = (report: DatasetReport): DataKind => (report.molecules ? "molecules" : "graph");

/** What a dataset holds, for messages. */
export const DATA_WORDS: Record<DataKind, string> = { graph: "a graph", molecules: "molecules" };

/** Without a kind, as in a profile of nodes, it is the table's first. */
export function taskOf({ kind }: Pick<TaskRequest, "kind"> = {}): TaskDefinition {
  const found = DEFINITIONS.find(({ kinds }) => kind === undefined || Object.hasOwn(kinds, kind));
  if (!found) throw new Error(`There is no "${kind}" task.`);
  return found;
}

export function samplingOf(task: TaskRequest): TaskSampling {
  const { sampling } = taskOf(task);
  if (!sampling) throw new Error(`A ${task.kind} task draws no samples.`);
  return sampling;
}

/** The first task for such data. */
export const usualTask = (report: DatasetReport): TaskDefinition =>
  DEFINITIONS.filter(({ data }) => data === dataOf(report))[0];

/** The task that a request means, on this dataset. */
export function chooseTask(request: TaskRequest = {}, report: DatasetReport): TaskDefinition {
  const fitting = DEFINITIONS.filter(({ data }) => data === dataOf(report));
  const { kind } = request;
  if (kind === undefined) return fitting.find((task) => task.claims?.(request, report)) ?? fitting[0];
  const named = taskOf(request);
  if (fitting.includes(named)) return named;
  const nearest = Object.keys(fitting[0].kinds).find(
    (other) => isRegression({ kind: other }) === isRegression({ kind }),
  );
  const holds = report.molecules ? "molecules, each with targets of its own" : "one graph, and no molecules";
  const detail = `A ${kind} task does not fit: the dataset holds ${holds}. Set task.kind to "${nearest}".`;
  throw unworkable("task-mismatch", "/task/kind", detail);
}

export function refuseOtherTasksOptions(task: TaskDefinition, request: TaskRequest = {}): void {
  for (const { options, subject, kinds } of DEFINITIONS) {
    const stray = Object.keys(options).find((option) => request[option] !== undefined && !(option in task.options));
    if (!stray) continue;
    const detail = `task.${stray} applies to ${subject}. Remove it, or set task.kind to "${Object.keys(kinds)[0]}".`;
    throw unworkable("inapplicable-option", `/task/${stray}`, detail);
  }
}

type Choice = { enum: string[]; description: string };

/** What a request's `task` may hold. */
export function taskSchema(): TSchema {
  const kinds = DEFINITIONS.flatMap((task) => Object.entries(task.kinds));
  const { kind, nodeType, metric } = SHARED_TASK_OPTIONS;
  const shared = {
    kind: { ...kind, enum: kinds.map(([name]) => name) },
    nodeType,
    metric: { ...metric, enum: [...new Set(kinds.flatMap(([, metrics]) => metrics))] },
  };
  const properties = Object.assign(shared, ...DEFINITIONS.map(({ options }) => options));
  // Tasks share this option's name, and not its values.
  const losses = [...new Set(DEFINITIONS.flatMap(({ options }) => options.loss ?? []))] as Choice[];
  properties.loss = {
    type: "string",
    enum: losses.flatMap((choice) => choice.enum),
    description: losses.map(({ description }) => description).join(". "),
  };
  return { type: "object", properties, additionalProperties: false };
}
