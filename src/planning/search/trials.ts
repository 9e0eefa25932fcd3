// What a search knows of its trials, and their order of merit.

import { tieMargin } from "../../engine/training/ensemble/choose.js";
import type { Scores, Trial } from "../../spec/job-result.js";
import type { TrainSpec } from "../../spec/job-spec.js";
import { lowerIsBetter } from "../../spec/metrics.js";
import type { ProblemBody } from "../../spec/problem.js";
import type { Fields } from "../../spec/requests/search.js";
import { mean } from "../../spec/sums.js";

export interface Proposal {
  /** From 1, in the order of proposal. */
  number: number;
  changes: Fields;
  spec: TrainSpec;
  /** The trial whose settings it has, with another seed. */
  repeats?: number;
}

/** The best merit so far, at epochs that lie ever further apart. */
export type Curve = [epoch: number, merit: number][];

export interface Outcome {
  status: Trial["status"];
  val: Scores;
  seconds: number;
  error?: ProblemBody;
  /** Of a trial that did not fail. */
  run?: {
    steps: number;
    epochs: number;
    curve: Curve;
    validationCount: number;
    /** Of building the model, of one validation, and of all that led up to its best epoch. */
    setupSeconds: number;
    validationSeconds: number;
    secondsToBest: number;
  };
}

export type Finished = Proposal & Outcome;

/** More is better. A score that the examples cannot have, such as the AUC of one class, leaves it to the loss. */
export function meritOf(scores: Scores, metric: string): number {
  if (!Number.isFinite(scores[metric])) return -scores.loss;
  return lowerIsBetter(metric) ? -scores[metric] : scores[metric];
}

/** Those that did not fail, by the metric alone. The order in which they ended does not matter. */
export const byMerit = (trials: Finished[], metric: string): Finished[] =>
  trials
    .filter(({ run }) => run)
    .sort((a, b) => meritOf(b.val, metric) - meritOf(a.val, metric) || a.val.loss - b.val.loss || a.number - b.number);

/** How much worse than this trial another may be by chance. */
export const marginOf = ({ val, run }: Finished, metric: string): number =>
  tieMargin(metric, val[metric], run?.validationCount ?? 1);

/** One trial for each of the settings, the best first by the mean over their seeds. A near tie goes to the lower loss. */
export function bestSettings(trials: Finished[], metric: string): Finished[] {
  const scored = byMerit(trials, metric);
  const left = scored
    .filter(({ repeats }) => repeats === undefined)
    .map((trial) => {
      const seeds = [trial, ...scored.filter(({ repeats }) => repeats === trial.number)];
      const merit = mean(seeds.map(({ val }) => meritOf(val, metric)));
      return { trial, merit, loss: mean(seeds.map(({ val }) => val.loss)) };
    })
    .sort((a, b) => b.merit - a.merit);
  const ranked: Finished[] = [];
  while (left.length > 0) {
    const least = left[0].merit - marginOf(left[0].trial, metric);
    const best = left.filter(({ merit }) => merit >= least).reduce((a, b) => (b.loss < a.loss ? b : a), left[0]);
    ranked.push(best.trial);
    left.splice(left.indexOf(best), 1);
  }
  return ranked;
}
