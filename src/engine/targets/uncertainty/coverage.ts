// The coverage that intervals and sets reach on the test part, where a split by time or scaffold may break their guarantee.

import { mean, sum, totalCount } from "../../../spec/sums.js";
import type { Coverage } from "../../../spec/uncertainty.js";
import { type ClassHead, fromLearnedScale, type ValuesHead } from "../head.js";
import { MOST_LISTED } from "../targets.js";
import { type ConformalScores, scoreLimit } from "./conformal.js";
import type { Classified } from "./held-part.js";
import { covers, type IntervalRule, intervalOf, type Measured } from "./intervals.js";
import { setOf } from "./sets.js";

const LEVEL = 0.9;
/** Fewer examples say too little. */
const FEWEST_TESTED = 30;
/** A smaller shortfall is not worth a warning, however sure it is. */
const LEAST_SHORTFALL = 0.02;
/** A bound on the chance that a sound model is warned about. */
const FALSE_ALARMS = 0.01;

export interface Reached {
  coverage?: Coverage;
  warnings: string[];
}

/** Chance moves both the limit, which `scored` examples set, and the share of the `count` that were tested. */
export function fallsShort(
  { reached, count }: Pick<Coverage, "reached" | "count">,
  scored: number,
  tests = 1,
): boolean {
  const variance = LEVEL * (1 - LEVEL) * (1 / scored + 1 / count);
  const byChance = Math.sqrt(2 * variance * Math.log(tests / FALSE_ALARMS));
  return count >= FEWEST_TESTED && LEVEL - reached > Math.max(byChance, LEAST_SHORTFALL);
}

const shortfall = (what: string, reached: number): string =>
  `The ${100 * LEVEL}% ${what} cover only ${(100 * reached).toFixed(1)}% of the test part, which is harder than the validation part. Expect as little of new examples, or ask for a higher "coverage".`;

/** `tested` has each rule's examples. */
export function intervalCoverage(head: ValuesHead, rules: IntervalRule[], tested: Measured[][]): Reached {
  const each = rules.flatMap((rule, t) => {
    const limit = scoreLimit(rule, LEVEL);
    if (limit === undefined || tested[t].length === 0) return [];
    const intervals = tested[t].map(({ predicted }) => intervalOf(rule, limit, predicted));
    return {
      rule,
      reached: mean(intervals.map((interval, i) => Number(covers(interval, tested[t][i])))),
      count: intervals.length,
      width: mean(intervals.map(([low, high]) => fromLearnedScale(head, t, high) - fromLearnedScale(head, t, low))),
    };
  });
  if (each.length === 0) return { warnings: [] };
  const count = totalCount(each);
  const pooled = (figure: "reached" | "width"): number => sum(each.map((one) => one[figure] * one.count)) / count;
  const coverage: Coverage = { level: LEVEL, reached: pooled("reached"), count, width: pooled("width") };
  if (rules.length > 1 && rules.length <= MOST_LISTED)
    coverage.targets = Object.fromEntries(each.map(({ rule, ...figures }) => [rule.target, figures]));
  const [worst] = each
    .filter((one) => fallsShort(one, one.rule.count, each.length))
    .sort((a, b) => a.reached - b.reached);
  return { coverage, warnings: worst ? [shortfall(`intervals of "${worst.rule.target}"`, worst.reached)] : [] };
}

export function setCoverage({ kind }: ClassHead, scores: ConformalScores, tested: Classified[]): Reached {
  const limit = scoreLimit(scores, LEVEL);
  if (limit === undefined || tested.length === 0) return { warnings: [] };
  let covered = 0;
  let members = 0;
  for (const { probabilities, truth, isAnswer } of tested) {
    const set = setOf(kind, probabilities, limit, isAnswer);
    const wanted = probabilities.reduce((total, _, c) => total + Number(truth[c] === 1), 0);
    covered += Number(set.filter((c) => truth[c] === 1).length === wanted);
    members += set.length;
  }
  const count = tested.length;
  const coverage = { level: LEVEL, reached: covered / count, count, size: members / count };
  return { coverage, warnings: fallsShort(coverage, scores.count) ? [shortfall("sets", coverage.reached)] : [] };
}
