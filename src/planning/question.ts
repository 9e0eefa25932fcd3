// Which questions a model answers. They are checked before the model is loaded.

import { checkWhere, whereWarnings } from "../engine/forecast/where-check.js";
import { INPUT_FIELDS } from "../engine/tasks/definition.js";
import { checkExplainCount } from "../engine/tasks/explanation.js";
import { listedType } from "../engine/tasks/ranking/lists.js";
import { isTimed } from "../engine/tasks/subgraph/defaults.js";
import { askedTime } from "../engine/tasks/subgraph/served.js";
import { taskOf } from "../engine/tasks/table.js";
import { findNodeType } from "../spec/defaults/look-up.js";
import { quoted } from "../spec/defaults/options.js";
import type { TrainSpec } from "../spec/job-spec.js";
import { LIMITS } from "../spec/limits.js";
import { type Additions, type AnswerOptions, LIST_FILTERS, type Question } from "../spec/prediction.js";
import { Problem, unworkable } from "../spec/problem.js";
import type { DatasetReport } from "../spec/report.js";

type Task = TrainSpec["task"];

const LIST_OPTIONS = ["known", ...LIST_FILTERS] as const;

function mismatch(task: Task, pointer: string, asked: string, wayOut?: string): Problem {
  const { subject, serving } = taskOf(task);
  return unworkable(
    "task-mismatch",
    pointer,
    `The model scores ${subject}, not ${asked}. ${wayOut ?? serving.advice}.`,
  );
}

/** The length of each node's list of partners, if it gets one. Refuses options that the model has no answer for. */
export function resolveTopK(task: Task, options: AnswerOptions): number | undefined {
  if (options.asOf !== undefined && !isTimed(task)) {
    const detail =
      'The model was not trained on examples as of their times, so it reads the whole graph. Leave out "asOf".';
    throw unworkable("inapplicable-option", "/asOf", detail);
  }
  askedTime(options.asOf, "/asOf");
  const { topK } = taskOf(task).serving;
  if (topK || options.topK === undefined) return topK?.(task, options);
  throw mismatch(task, "/topK", "links", 'Leave out "topK", or train with the task "link-prediction"');
}

/** Whether lists hold what a node is already linked to. Refuses all that is said of lists to a model without any. */
export function resolveKnown(task: Task, options: AnswerOptions): AnswerOptions["known"] {
  if (taskOf(task).serving.topK) return options.known ?? (task.repeats ? "include" : "exclude");
  const option = LIST_OPTIONS.find((name) => options[name]);
  if (!option) return undefined;
  const detail = `"${option}" applies to the lists of a link model or a list forecast, and the model scores ${taskOf(task).subject}. Leave it out.`;
  throw unworkable("inapplicable-option", `/${option}`, detail);
}

/** Refuses a coverage or a threshold for a model that ranks. The model's file tells whether any other can serve them. */
export function checkUncertaintyOptions(task: Task, options: AnswerOptions): void {
  const option = (["coverage", "threshold"] as const).find((name) => options[name] !== undefined);
  if (!option || !taskOf(task).serving.topK) return;
  const detail = `"${option}" applies to predicted classes and numbers, and the model ranks partners by scores that are not probabilities. Leave it out.`;
  throw unworkable("inapplicable-option", `/${option}`, detail);
}

/** Holds a question's `where` against the columns of the listed nodes, and gives its warnings. */
export function checkListWhere(task: Task, options: AnswerOptions, report: DatasetReport): string[] {
  const { where = {} } = options;
  const [column] = Object.keys(where);
  if (column === undefined) return [];
  const nodes = findNodeType(report, listedType(task, options), "/dataset");
  if (nodes.columns.length === 0) {
    const detail = `"where" names the column "${column}", and the nodes of type "${nodes.name}" have no columns. Name a "dataset" that has a table of them, or send "candidates".`;
    throw unworkable("unknown-column", "/where", detail);
  }
  checkWhere(nodes, where, "/where");
  return whereWarnings(nodes, where);
}

function checkItems(task: Task, question: Question): void {
  const { usual } = taskOf(task).serving;
  const given = INPUT_FIELDS.filter((field) => question[field]);
  if (given.length > 1) {
    const detail = `The request has both "${given[0]}" and "${given[1]}". Send one of them.`;
    throw unworkable("conflicting-options", `/${given[0]}`, detail);
  }
  const field = given[0] ?? usual[0];
  const refuse = (status: number, code: string, detail: string): Problem =>
    new Problem(status, code, detail, [{ pointer: `/${field}`, detail }]);
  const items = question[field];
  if (!items) throw refuse(400, "missing-field", `The field ${quoted(usual, " or ")} is required.`);
  if (question.explain) checkExplainCount(items.length, field);
  if (items.length > LIMITS.predictItems) {
    const wayOut = field === "pairs" || field === "edges" ? "Send them in several calls" : "Use an inference job";
    throw refuse(
      413,
      "too-many-items",
      `A call may ask about ${LIMITS.predictItems} ${field}, not ${items.length}. ${wayOut}.`,
    );
  }
}

function checkAdditions(task: Task, { nodes = [], edges = [] }: Additions): void {
  if (!taskOf(task).serving.grows) throw mismatch(task, "/add", "a graph that nodes can be added to");
  if (nodes.length + edges.length <= LIMITS.predictItems) return;
  const detail = `"add" may hold ${LIMITS.predictItems} nodes and edges, not ${nodes.length + edges.length}. Upload them with "base" instead.`;
  throw new Problem(413, "too-many-items", detail, [{ pointer: "/add", detail }]);
}

/** A model that ranks has only its scores to explain. */
export function checkExplained(task: Task, target?: string): void {
  if (target === undefined || !taskOf(task).serving.topK) return;
  const detail = `"target" names a class, a label or a target, and the model scores ${taskOf(task).subject}. Leave it out.`;
  throw unworkable("inapplicable-option", "/target", detail);
}

/** Checks a call's question, and fills it in. */
export function resolveQuestion(task: Task, question: Question): Question {
  const { file, pairs } = question;
  const given = { ...question, molecules: question.molecules ?? file };
  const unread = INPUT_FIELDS.find((field) => given[field] && !taskOf(task).serving.inputs.includes(field));
  if (unread) throw mismatch(task, `/${unread}`, unread);
  if (question.add) checkAdditions(task, question.add);
  if (!file) checkItems(task, question);
  checkExplained(task, question.explain?.target);
  checkUncertaintyOptions(task, question);
  const known = resolveKnown(task, question);
  if (!pairs) return { ...question, topK: resolveTopK(task, question), known };
  resolveTopK(task, { asOf: question.asOf });
  const option = (["topK", "embeddings", "nodeType", ...LIST_OPTIONS] as const).find((name) => question[name]);
  if (!option) return question;
  const detail = `"${option}" goes with "nodes", not with "pairs". Leave it out, or send "nodes" in another call.`;
  throw unworkable("conflicting-options", `/${option}`, detail);
}
