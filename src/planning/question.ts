// Which questions a model answers. They are checked before the model is loaded.

import { isGraphTask, isLinkTask } from "../engine/targets/defaults.js";
import type { TrainSpec } from "../spec/job-spec.js";
import { LIMITS } from "../spec/limits.js";
import type { Additions, AnswerOptions, Question } from "../spec/prediction.js";
import { Problem, unworkable } from "../spec/problem.js";

const TOP_K = 10;

type Task = TrainSpec["task"];

function mismatch(task: Task, pointer: string, asked: string, wayOut = ""): Problem {
  const [scored, send] = isLinkTask(task)
    ? ["links", 'Send "pairs", or ids in "nodes"']
    : isGraphTask(task)
      ? ["molecules", 'Send them in "molecules"']
      : ["the nodes of a graph", 'Send their ids in "nodes"'];
  return unworkable("task-mismatch", pointer, `The model scores ${scored}, not ${asked}. ${wayOut || send}.`);
}

/** The length of each node's list of partners, if it gets one. Refuses options that the model has no answer for. */
export function resolveTopK(task: Task, { nodeType, topK, embeddings }: AnswerOptions): number | undefined {
  if (!isLinkTask(task)) {
    if (topK === undefined) return undefined;
    throw mismatch(task, "/topK", "links", 'Leave out "topK", or train with the task "link-prediction"');
  }
  const ends = [...new Set([task.relation[0], task.relation[2]])];
  if (nodeType !== undefined && !ends.includes(nodeType)) {
    const detail = `The model's links join nodes of type "${ends.join('" and "')}", not "${nodeType}".`;
    throw unworkable("unknown-node-type", "/nodeType", `${detail} Name an end's type, or leave out "nodeType".`);
  }
  return topK ?? (embeddings ? undefined : TOP_K);
}

function checkItems(task: Task, question: Question): void {
  const given = (["nodes", "molecules", "pairs"] as const).filter((field) => question[field]);
  if (given.length > 1) {
    const detail = `The request has both "${given[0]}" and "${given[1]}". Send one of them.`;
    throw unworkable("conflicting-options", `/${given[0]}`, detail);
  }
  const field = given[0] ?? (isGraphTask(task) ? "molecules" : "nodes");
  const refuse = (status: number, code: string, detail: string): Problem =>
    new Problem(status, code, detail, [{ pointer: `/${field}`, detail }]);
  const items = question[field];
  if (!items)
    throw refuse(400, "missing-field", `The field "${field}"${isLinkTask(task) ? ' or "pairs"' : ""} is required.`);
  if (items.length > LIMITS.predictItems) {
    const wayOut = field === "pairs" ? "Send them in several calls" : "Use an inference job";
    throw refuse(
      413,
      "too-many-items",
      `A call may ask about ${LIMITS.predictItems} ${field}, not ${items.length}. ${wayOut}.`,
    );
  }
}

function checkAdditions(task: Task, { nodes = [], edges = [] }: Additions): void {
  if (isGraphTask(task)) throw mismatch(task, "/add", "a graph that nodes can be added to");
  if (nodes.length + edges.length <= LIMITS.predictItems) return;
  const detail = `"add" may hold ${LIMITS.predictItems} nodes and edges, not ${nodes.length + edges.length}. Upload them with "base" instead.`;
  throw new Problem(413, "too-many-items", detail, [{ pointer: "/add", detail }]);
}

/** Checks a call's question, and fills it in. */
export function resolveQuestion(task: Task, question: Question): Question {
  const { molecules, file, pairs } = question;
  if ((molecules || file) && !isGraphTask(task)) throw mismatch(task, "/molecules", "molecules");
  if (pairs && !isLinkTask(task)) throw mismatch(task, "/pairs", "pairs");
  if (question.add) checkAdditions(task, question.add);
  if (!file) checkItems(task, question);
  if (!pairs) return { ...question, topK: resolveTopK(task, question) };
  const option = (["topK", "embeddings", "nodeType"] as const).find((name) => question[name]);
  if (!option) return question;
  const detail = `"${option}" goes with "nodes", not with "pairs". Leave it out, or send "nodes" in another call.`;
  throw unworkable("conflicting-options", `/${option}`, detail);
}
