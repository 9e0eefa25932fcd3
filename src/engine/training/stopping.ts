import type { JobResult, Scores } from "../../spec/job-result.js";
import type { StopSpec } from "../../spec/job-spec.js";
import { lowerIsBetter } from "../../spec/metrics.js";

export type StopReason = NonNullable<JobResult["stopReason"]>;

export interface Best {
  epoch: number;
  step: number;
  score: number;
  /** Breaks ties. A preset has none, so that it stops as its original does. */
  loss?: number;
}

/** How much of each limit is used. `epochs` may have a fraction. */
export interface Spent {
  epochs: number;
  steps: number;
  seconds: number;
}

/** Of the loss. A smaller fall does not break a tie, or a separable problem would never stop. */
const CLEAR_FALL = 0.05;

const LIMITS = ["epochs", "steps", "seconds"] as const;

/**
 * A score that is tied, as it often is on a small or an easy validation part, goes to the lower loss. At 0 the later
 * epoch wins, since F1 stays there until outputs first cross their threshold. Outputs that are not finite never do.
 */
export function improves(metric: string, scores: Scores, best?: Best): boolean {
  const score = scores[metric];
  if (!Number.isFinite(score) || !Number.isFinite(scores.loss)) return false;
  if (!best) return true;
  if (score !== best.score) return lowerIsBetter(metric) ? score < best.score : score > best.score;
  if (score === 0 && !lowerIsBetter(metric)) return true;
  return best.loss !== undefined && scores.loss < (1 - CLEAR_FALL) * best.loss;
}

/** `metric` names the score that `best` holds. */
export function stopReason(stop: StopSpec, spent: Spent, best?: Best, metric = "acc"): StopReason | undefined {
  if (spent.steps === 0) return undefined;
  const limit = LIMITS.find((name) => spent[name] >= (stop[name] ?? Infinity));
  if (limit || !best || spent.steps < (stop.minSteps ?? 0) || !Number.isInteger(spent.epochs)) return limit;
  const { target } = stop;
  if (target !== undefined && (lowerIsBetter(metric) ? best.score <= target : best.score >= target)) return "target";
  return stop.patience !== null && spent.epochs - best.epoch >= stop.patience ? "patience" : undefined;
}

/** Of the nearest limit. */
export const fractionDone = (stop: StopSpec, spent: Spent): number =>
  Math.min(1, Math.max(...LIMITS.map((name) => spent[name] / (stop[name] ?? Infinity))));
