import type { Scores } from "../../spec/job-result.js";
import { mean, sum } from "../../spec/sums.js";

const MOST_LISTED = 1000;

/** Counts of decisions for each class, and the F1 scores that follow from them. */
export class F1Counts {
  private readonly hits: Float64Array;
  /** Predicted plus actual positives: 2·TP + FP + FN. */
  private readonly totals: Float64Array;
  private readonly actuals: Float64Array;

  constructor(classes: number) {
    this.hits = new Float64Array(classes);
    this.actuals = new Float64Array(classes);
    this.totals = new Float64Array(classes);
  }

  add(label: number, predicted: boolean, actual: boolean): void {
    this.hits[label] += Number(predicted && actual);
    this.actuals[label] += Number(actual);
    this.totals[label] += Number(predicted) + Number(actual);
  }

  /** Nothing for very many. */
  byClass(names: string[]): Record<string, Scores> | undefined {
    if (names.length > MOST_LISTED) return undefined;
    const scoresOf = (c: number): Scores => {
      const hits = this.hits[c];
      const total = this.totals[c];
      const support = this.actuals[c];
      return { precision: hits / (total - support), recall: hits / support, f1: (2 * hits) / total, support };
    };
    return Object.fromEntries(names.map((name, c) => [name, scoresOf(c)]));
  }

  /** `macro_f1` averages over the classes that occur or are predicted. */
  scores(): { acc: number; macro_f1: number } {
    const each = this.totals.map((total, c) => (2 * this.hits[c]) / total).filter((f1) => !Number.isNaN(f1));
    return { acc: (2 * sum(this.hits)) / sum(this.totals), macro_f1: mean(each) };
  }
}
