/** Counts of decisions for each class, and the F1 scores that follow from them. */
export class F1Counts {
  private readonly hits: Float64Array;
  /** Predicted plus actual positives: 2·TP + FP + FN. */
  private readonly totals: Float64Array;

  constructor(classes: number) {
    this.hits = new Float64Array(classes);
    this.totals = new Float64Array(classes);
  }

  add(label: number, predicted: boolean, actual: boolean): void {
    this.hits[label] += Number(predicted && actual);
    this.totals[label] += Number(predicted) + Number(actual);
  }

  /** `macro_f1` averages over the classes that occur or are predicted. */
  scores(): { acc: number; macro_f1: number } {
    const sum = (values: Float64Array): number => values.reduce((total, value) => total + value, 0);
    const each = this.totals.map((total, c) => (2 * this.hits[c]) / total).filter((f1) => !Number.isNaN(f1));
    return { acc: (2 * sum(this.hits)) / sum(this.totals), macro_f1: sum(each) / each.length };
  }
}
