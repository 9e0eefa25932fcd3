// What the predictors of nodes, molecules and links have in common.
import type { NodeIds } from "../../datasets/store/open.js";
import type { Head } from "../../engine/targets/head.js";
import { LIMITS } from "../../spec/limits.js";
import type { AnswerOptions, Prediction, Question } from "../../spec/prediction.js";
import { Problem } from "../../spec/problem.js";
import { embeddingHeaders, headHeaders } from "./output-columns.js";

/** The answers that one set of options asks for. */
export interface AnswerLayout {
  /** The dataset's nodes or molecules that have an answer. */
  ids: NodeIds;
  count: number;
  /** That one call may ask about. */
  most: number;
  /** All but the id and the error. */
  headers(): string[];
}

export interface LoadedModel {
  /** The memory that it holds. */
  bytes: number;
  layout(options: AnswerOptions): AnswerLayout;
  predict(question: Question): Prediction[] | Promise<Prediction[]>;
  dispose(): void;
}

export const mostAnswers = (valuesEach: number): number =>
  Math.min(LIMITS.predictItems, Math.floor(LIMITS.predictValues / valuesEach));

/** Of a model that predicts columns. `embeddingWidth` is 0 unless embeddings are asked for. */
export const headLayout = (head: Head, embeddingWidth: number): Pick<AnswerLayout, "most" | "headers"> => ({
  most: mostAnswers(head.names.length + embeddingWidth),
  headers: () => [...headHeaders(head), ...embeddingHeaders(embeddingWidth)],
});

export function checkCount(asked: number, most: number, items: "nodes" | "molecules"): void {
  if (asked <= most) return;
  const detail = `A reply holds ${most} such answers of this model. Ask about fewer ${items}, or use an inference job.`;
  throw new Problem(413, "too-many-items", detail);
}

/** `kind` is what the id should have named, such as "molecule". */
export const unknownId = (ids: NodeIds, kind: string): NonNullable<Prediction["error"]> => ({
  code: "unknown-node",
  detail: `The dataset has no ${kind} with this id. Ids are compared exactly, as typed; one of them is "${ids.idOf(0)}".`,
});

/** `read` answers for the rows of the known ids, and each of the others gets an error. */
export function answerByIds(
  nodes: string[],
  ids: NodeIds,
  kind: string,
  read: (rows: Int32Array) => Prediction[],
): Prediction[] {
  const rows = Int32Array.from(nodes, (id) => ids.rowOf(id));
  const answers = read(rows.filter((row) => row >= 0));
  let next = 0;
  return nodes.map((id, i) => (rows[i] >= 0 ? { id, ...answers[next++] } : { id, error: unknownId(ids, kind) }));
}
