// From the held-out parts to what a model needs to say how sure it is, and what its job reports of that.

import Type, { type Static } from "#typebox";
import type { JobResult } from "../../../spec/job-result.js";
import { sigmoid } from "../../tensor/scalar.js";
import type { ClassHead, ValuesHead } from "../head.js";
import type { NodeTargets } from "../targets.js";
import { ConformalScores, keepScores } from "./conformal.js";
import { intervalCoverage, setCoverage } from "./coverage.js";
import { curvesOf } from "./curves.js";
import { Cut, frontier, goalWarnings, nearestCut, ratesOf } from "./cuts.js";
import { classifiedIn, type HeldPart, measuredIn } from "./held-part.js";
import { fitIntervals, IntervalRule } from "./intervals.js";
import { setScore } from "./sets.js";

/** The scores that a file keeps of all its targets together, and the fewest of each. */
const KEPT_SCORES = 1 << 15;
const FEWEST_KEPT_SCORES = 50;

/** It goes by names, since a refit may have more outputs than the run that it comes from. */
export const Uncertainty = Type.Object({
  intervals: Type.Optional(Type.Array(IntervalRule)),
  sets: Type.Optional(ConformalScores),
  /** Of two classes: the one that a threshold is about. */
  positive: Type.Optional(Type.String()),
  /** Of two classes, or of all labels together: the frontier on the validation part. */
  cuts: Type.Optional(Type.Array(Cut)),
});
export type Uncertainty = Static<typeof Uncertainty>;

export interface Assessment {
  uncertainty: Uncertainty;
  result: Pick<JobResult, "coverage" | "curves" | "threshold">;
  warnings: string[];
}

export type HeldParts = Partial<Record<"val" | "test", HeldPart>>;

function assessValues(targets: NodeTargets, head: ValuesHead, { val, test }: HeldParts, known: Int32Array): Assessment {
  if (!val) return { uncertainty: {}, result: {}, warnings: [] };
  const nonNegative = head.names.map((_, t) => !head.logs?.[t]);
  for (const row of known) {
    const truth = targets.truth(row);
    for (let t = 0; t < truth.length; t++) if (truth[t] < 0) nonNegative[t] = false;
  }
  const mostScores = Math.max(FEWEST_KEPT_SCORES, Math.floor(KEPT_SCORES / head.names.length));
  const intervals = measuredIn(val, targets, head).map((examples, t) => {
    const isNonNegative = nonNegative[t] && examples.every(({ actual }) => actual >= 0);
    return fitIntervals({ target: head.names[t], isNonNegative }, examples, mostScores);
  });
  const { coverage, warnings = [] } = test ? intervalCoverage(head, intervals, measuredIn(test, targets, head)) : {};
  return { uncertainty: { intervals }, result: { ...(coverage && { coverage }) }, warnings };
}

function assessClasses(targets: NodeTargets, head: ClassHead, { val, test }: HeldParts): Assessment {
  const validated = val ? classifiedIn(val, targets, head) : [];
  const tested = test ? classifiedIn(test, targets, head) : [];
  const sets = keepScores(validated.map(({ probabilities, truth }) => setScore(head.kind, probabilities, truth)));
  const cuts = frontier(val?.scorer.ranking?.cuts() ?? []);
  const positive = targets.positive === undefined ? undefined : head.names[targets.positive];
  const { coverage, warnings } = setCoverage(head, sets, tested);
  const result: Assessment["result"] = { ...(coverage && { coverage }) };
  const reported = test ?? val;
  if (reported) result.curves = { class: positive, ...curvesOf(reported.scorer, test ? tested : validated) };
  const { goal } = targets;
  if (goal && positive !== undefined) {
    warnings.push(...goalWarnings(cuts, goal));
    const cut = nearestCut(cuts, goal);
    if (cut) result.threshold = { class: positive, probability: sigmoid(cut.margin), validation: ratesOf(cuts, cut) };
  }
  return { uncertainty: { sets, positive, cuts }, result, warnings };
}

/** `trainRows` may be a sample. They tell whether a target can be negative. */
export function assess(targets: NodeTargets, parts: HeldParts, trainRows: Int32Array): Assessment {
  const { head } = targets;
  return head.kind === "values" ? assessValues(targets, head, parts, trainRows) : assessClasses(targets, head, parts);
}
