// Scores served top-k lists against what came next.

import type { Scores } from "../../../spec/job-result.js";
import { sum } from "../../../spec/sums.js";
import type { IdTable } from "../dataset.js";
import { LIST_LENGTH, type ListScore, meanScores, scoreList } from "../ranking/list-scores.js";
import type { UnseenExamples } from "./unseen.js";

const LISTS_AT_ONCE = 256;
/** Each list ranks the whole catalogue, so more are thinned evenly. */
const MOST_LISTS = 10_000;

/** The lists of one time. */
export interface AskedLists {
  asOf?: number;
  sources: Int32Array;
  wanted(source: number): Set<number>;
}

export interface ListSubject {
  sourceIds: IdTable;
  itemIds: IdTable;
  itemCount: number;
  /** Whether what a source has had before may be listed. */
  repeats: boolean;
}

/** A source without an answer has an empty list. */
export function listScorer(groups: AskedLists[], subject: ListSubject): UnseenExamples["score"] {
  const { sourceIds, itemIds, itemCount, repeats } = subject;
  const step = Math.ceil(sum(groups.map(({ sources }) => sources.length)) / MOST_LISTS);
  return async (model, pause): Promise<Scores> => {
    const lists: ListScore[] = [];
    for (const { asOf, sources: all, wanted } of groups) {
      const kept = all.filter((_, i) => i % step === 0);
      for (let from = 0; from < kept.length; from += LISTS_AT_ONCE) {
        const sources = kept.subarray(from, from + LISTS_AT_ONCE);
        const nodes = Array.from(sources, (source) => sourceIds.idOf(source));
        const answers = await model.predict({ nodes, asOf, topK: LIST_LENGTH, known: repeats ? "include" : "exclude" });
        for (const [i, { top = [] }] of answers.entries()) {
          const items = top.map(({ id }) => itemIds.rowOf(id));
          lists.push(scoreList(items, wanted(sources[i])));
        }
        await pause();
      }
    }
    return meanScores(lists, itemCount);
  };
}
