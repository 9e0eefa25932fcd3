import { partnersOf } from "../../graph/pairs.js";
import type { Leaders, Ranking } from "../top-k.js";

/** Fills a query's vacant list from its score for each item. It overwrites the scores of those that are excluded. */
export function fillList({ rows, scores }: Leaders, ranking: Ranking, query: number, itemScores: Float32Array): void {
  for (const item of partnersOf(ranking.excluded, query)) itemScores[item] = Number.NaN;
  const first = query * ranking.k;
  const last = first + ranking.k - 1;
  for (let item = 0; item < itemScores.length; item++) {
    const score = itemScores[item];
    if (!(score > scores[last]) || ranking.allowed?.[item] === 0) continue;
    let place = last;
    for (; place > first && score > scores[place - 1]; place--) {
      rows[place] = rows[place - 1];
      scores[place] = scores[place - 1];
    }
    rows[place] = item;
    scores[place] = score;
  }
}
