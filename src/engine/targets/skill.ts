// Whether a model beats a trivial baseline by more than chance would.

import type { SplitName } from "../../spec/defaults/split.js";
import type { JobResult } from "../../spec/job-result.js";
import { Spread } from "../graph/columns/spread.js";

/** One-sided, at 1%. */
const SIGNIFICANT_Z = 2.33;

/** How far from zero chance may put the mean. */
const marginOf = ({ squares, count }: Spread): number => SIGNIFICANT_Z * Math.sqrt(squares / (count - 1) / count);

/** Paired tests of the model against the baseline, one for each of several errors that an item has. */
export class Lead {
  private readonly gains: Spread[] = [];

  add(errors: number[], baselineErrors: number[]): void {
    for (const [i, error] of errors.entries()) {
      this.gains[i] ??= new Spread();
      this.gains[i].add(baselineErrors[i] - error);
    }
  }

  get isSignificant(): boolean {
    return this.gains.some((gains) => gains.mean > marginOf(gains));
  }

  /** Whether the error at this place is larger than the baseline's, by more than chance would make it. */
  isBehindIn(error: number): boolean {
    const gains = this.gains.at(error);
    return gains !== undefined && gains.mean < -marginOf(gains);
  }
}

/** The Mann–Whitney test, which sees a good ranking of a rare class where a few items' errors cannot. */
export function beatsChanceRanking(auc: number, positives: number, negatives: number): boolean {
  return auc - 0.5 > SIGNIFICANT_Z * Math.sqrt((positives + negatives + 1) / (12 * positives * negatives));
}

export function trivialBaselineWarning(baseline: string, part: SplitName): string {
  const finding = `On the "${part}" part, the model does not beat the trivial baseline, "${baseline}", by more than chance would.`;
  return `${finding} Do not rely on its answers: it needs more telling features, more examples or longer training.`;
}

/** The baselines that need no training, and a warning where the model does not beat them. */
export interface Baselines {
  scores: NonNullable<JobResult["baselines"]>;
  warnings: string[];
}
