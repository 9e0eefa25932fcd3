// Precision against recall, and reliability, as points.

import type { Curves } from "../../../spec/uncertainty.js";
import { sigmoid } from "../../tensor/scalar.js";
import { rounded } from "../head.js";
import { Ranking } from "../ranking.js";
import type { Scorer } from "../targets.js";
import { ratesOf, thinned } from "./cuts.js";
import type { Classified } from "./held-part.js";

const MOST_POINTS = 50;
/** Keeps log-odds finite. */
const NEARLY_SURE = 1e-12;

/** Every class of every example as one yes-or-no decision. */
function pooledRanking(examples: Classified[]): Ranking {
  const ranking = new Ranking();
  for (const { probabilities, truth } of examples)
    for (const [c, p] of probabilities.entries())
      ranking.add(Math.log((p + NEARLY_SURE) / (1 - p + NEARLY_SURE)), truth[c] === 1);
  return ranking;
}

/** `examples` stand in where the scorer keeps no ranking, as of many classes. */
export function curvesOf({ ranking, reliability }: Scorer, examples: Classified[]): Curves {
  const cuts = (ranking ?? pooledRanking(examples)).cuts();
  return {
    precisionRecall: thinned(cuts, MOST_POINTS).map((cut) => {
      const { precision, recall } = ratesOf(cuts, cut);
      return { threshold: rounded(sigmoid(cut.margin)), precision: rounded(precision), recall: rounded(recall) };
    }),
    reliability: reliability?.points() ?? [],
  };
}
