// Scores a part's windows, each as of its start, over the entities that have a row in it.

import type { SplitName } from "../../../spec/defaults/split.js";
import type { Scores } from "../../../spec/job-result.js";
import { keyOf } from "../../random.js";
import type { Baselines } from "../../targets/skill.js";
import { Lead, trivialBaselineWarning } from "../../targets/skill.js";
import type { ListScore } from "../ranking/list-scores.js";
import { LIST_LENGTH, meanScores, scoreList } from "../ranking/list-scores.js";
import { mostSources } from "../ranking/sizes.js";
import { baselineListers } from "./baselines.js";
import type { ListNetwork } from "./ranker.js";
import { Ranker } from "./ranker.js";
import type { ListWindow } from "./snapshot.js";
import { countExamples } from "./snapshot.js";

/** Each window needs the whole catalogue's vectors anew, so only the latest are scored. */
const MOST_WINDOWS = { train: 1, val: 8, test: 64 };

export class ListEvaluation {
  /** How many examples are scored, if they are a sample. */
  readonly sampled?: number;
  private readonly windows: ListWindow[];
  private latest: ListScore[] = [];

  constructor(
    windows: ListWindow[],
    private readonly part: SplitName,
    private readonly meanLength: number,
  ) {
    const scored = windows.slice(-MOST_WINDOWS[part]);
    this.windows = scored.map(({ snapshot, entities }) => ({
      snapshot,
      entities: entities.subarray(0, Math.ceil(mostSources(part, snapshot.items.length) / scored.length)),
    }));
    const count = countExamples(this.windows);
    if (count < countExamples(windows)) this.sampled = count;
  }

  get isEmpty(): boolean {
    return this.windows.length === 0;
  }

  /** How many entities and items a call of `scores` finds the vectors of. */
  get seeds(): number {
    return this.windows.reduce((seeds, { snapshot, entities }) => seeds + snapshot.items.length + entities.length, 0);
  }

  scores(network: ListNetwork): Scores {
    let loss = 0;
    this.latest = this.windows.flatMap(({ snapshot, entities }) => {
      const ranker = new Ranker(network, snapshot);
      try {
        const rules = { k: LIST_LENGTH, includesKnown: snapshot.data.repeats };
        const judged = ranker.judge(entities, rules, keyOf(0, "evaluation negatives"), this.meanLength);
        loss += judged.loss;
        return judged.lists.map(({ top }, i) =>
          scoreList(
            top.map(({ item }) => item),
            snapshot.wanted(entities[i]),
          ),
        );
      } finally {
        ranker.dispose();
      }
    });
    return { ...this.meanOf(this.latest), loss: loss / this.latest.length };
  }

  /** Of the same examples. The better one is set against the latest `scores`. */
  baselines(): Baselines {
    const lists: Record<string, ListScore[]> = {};
    for (const { snapshot, entities } of this.windows)
      for (const [name, listOf] of Object.entries(baselineListers(snapshot))) {
        lists[name] ??= [];
        for (const entity of entities) lists[name].push(scoreList(listOf(entity), snapshot.wanted(entity)));
      }
    const scores = Object.fromEntries(Object.entries(lists).map(([name, scored]) => [name, this.meanOf(scored)]));
    const [best] = Object.keys(scores).sort((a, b) => scores[b].ndcg_20 - scores[a].ndcg_20);
    const lead = new Lead();
    for (const [i, { ndcg }] of this.latest.entries()) lead.add([1 - ndcg], [1 - lists[best][i].ndcg]);
    return { scores, warnings: lead.isSignificant ? [] : [trivialBaselineWarning(best, this.part)] };
  }

  private meanOf(lists: ListScore[]): Scores {
    return meanScores(lists, Math.max(...this.windows.map(({ snapshot }) => snapshot.items.length)));
  }
}
