// How lists of the best partners are asked for and laid out.

import { typesRead } from "../../../spec/defaults/typed.js";
import { type AnswerOptions, LIST_FILTERS } from "../../../spec/prediction.js";
import { unworkable } from "../../../spec/problem.js";
import type { TaskSpec } from "../../../spec/requests/task.js";
import { type AnswerLayout, embeddingHeaders, mostAnswers } from "../predictor.js";
import { EMBEDDING_TENSOR, ERROR_TENSOR, floatTensor, type OutputTensor, textTensor } from "../tensors.js";

/** A listed partner, with its id, takes as much of a reply as this many numbers. */
const PARTNER_VALUES = 10;
/** The pairs that one call may score, in about ten seconds on two cores. */
const MOST_RANKED = 2 ** 34;

export const NOT_FINITE = {
  code: "not-finite",
  detail: "The model's outputs overflow here. Look for extreme values in the features of the node and its neighbours.",
};

const TOP_K = 10;

/** What a question says of its lists. */
export interface ListRules {
  k: number;
  /** Whether what a node is already linked to is offered. */
  includesKnown: boolean;
  /** For each node of the partners' type, added ones included, 0 if it is not offered. It must not be changed. */
  allowed?: Uint8Array;
}

/** The length of each node's list of partners, if it gets one. */
export function linkTopK(task: TaskSpec, options: AnswerOptions): number | undefined {
  const { nodeType, topK, embeddings } = options;
  const ends = typesRead(task);
  if (nodeType !== undefined && !ends.includes(nodeType)) {
    const detail = `The model's links join nodes of type "${ends.join('" and "')}", not "${nodeType}".`;
    throw unworkable("unknown-node-type", "/nodeType", `${detail} Name an end's type, or leave out "nodeType".`);
  }
  return topK ?? (embeddings && !LIST_FILTERS.some((name) => options[name]) ? undefined : TOP_K);
}

/** The type of the nodes that are in the lists of `nodeType`. */
export function listedType({ itemType, relation = [] }: TaskSpec, { nodeType }: AnswerOptions): string {
  const [src, , dst] = relation;
  return itemType ?? (nodeType === dst ? src : dst);
}

export const LINK_TENSORS: OutputTensor[] = [
  { ...textTensor("top_ids", -1, -1), only: "nodes", row: ({ top }) => top?.map(({ id }) => id) },
  { ...floatTensor("top_scores", -1, -1), only: "nodes", row: ({ top }) => top?.map(({ score }) => score) },
  { ...floatTensor("score", -1), only: "pairs", row: ({ score }) => [score] },
  { ...floatTensor("fallback", -1), only: "nodes", optional: true, row: ({ fallback }) => [fallback ? 1 : 0] },
  { ...EMBEDDING_TENSOR, only: "nodes" },
  ERROR_TENSOR,
];

const topHeaders = (k: number): string[] =>
  Array.from({ length: k }, (_, i) => [`top_${i + 1}`, `score_${i + 1}`]).flat();

/** Of lists of the best of `partnerCount` nodes. `embeddingWidth` is 0 unless embeddings are asked for. */
export function listLayout(
  partnerCount: number,
  { topK, unknown }: AnswerOptions,
  embeddingWidth: number,
): Pick<AnswerLayout, "most" | "headers"> {
  const k = Math.min(topK ?? 0, partnerCount);
  const mostRanked = k > 0 ? Math.floor(MOST_RANKED / partnerCount) : Infinity;
  return {
    most: Math.min(mostAnswers(PARTNER_VALUES * k + embeddingWidth), mostRanked),
    headers: () => [
      ...topHeaders(k),
      ...embeddingHeaders(embeddingWidth),
      ...(unknown === "popular" ? ["fallback"] : []),
    ],
  };
}
