// How good lists are: recall, NDCG and mean average precision, each a mean over the lists.

import type { Scores } from "../../../spec/job-result.js";
import { sum } from "../../../spec/sums.js";

export const LIST_LENGTH = 20;

export interface ListScore {
  recall: number;
  ndcg: number;
  precision: number;
}

/** `top` is best first, and `wanted` is not empty. A list that could not be better has an NDCG and a precision of 1. */
export function scoreList(top: number[], wanted: Set<number>): ListScore {
  const possible = Math.min(LIST_LENGTH, wanted.size);
  let found = 0;
  let gain = 0;
  let ideal = 0;
  let precisions = 0;
  for (let place = 0; place < LIST_LENGTH; place++) {
    const worth = 1 / Math.log2(place + 2);
    if (place < possible) ideal += worth;
    if (!wanted.has(top[place])) continue;
    found++;
    gain += worth;
    precisions += found / (place + 1);
  }
  return { recall: found / wanted.size, ndcg: gain / ideal, precision: precisions / possible };
}

/** Where a list holds all of the `items`, every model has the same recall, which is then NaN. */
export function meanScores(lists: ListScore[], items: number): Scores {
  const meanOf = (name: keyof ListScore): number => sum(lists.map((list) => list[name])) / lists.length;
  return {
    recall_20: items > LIST_LENGTH ? meanOf("recall") : Number.NaN,
    ndcg_20: meanOf("ndcg"),
    map_20: meanOf("precision"),
  };
}
