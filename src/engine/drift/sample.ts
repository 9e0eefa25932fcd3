// A column's numbers in order. Its zeros are only counted, since a sparse column has little else.

export class Sample {
  /** The numbers that are not blank. */
  readonly count: number;
  readonly blanks: number;
  private readonly sorted: Float64Array;
  private readonly negatives: number;

  /** A blank is NaN. `zeros` are those that `values` leave out. */
  constructor(
    values: ArrayLike<number>,
    private readonly zeros = 0,
  ) {
    this.sorted = Float64Array.from(values)
      .filter((value) => Number.isFinite(value))
      .sort();
    this.blanks = values.length - this.sorted.length;
    this.count = this.sorted.length + zeros;
    this.negatives = this.listed(0, false);
  }

  /** From 0, the smallest. */
  at(rank: number): number {
    if (rank < this.negatives) return this.sorted[rank];
    return rank < this.negatives + this.zeros ? 0 : this.sorted[rank - this.zeros];
  }

  quantile(share: number): number {
    return this.at(Math.floor(share * (this.count - 1)));
  }

  under(value: number): number {
    return this.listed(value, false) + (value > 0 ? this.zeros : 0);
  }

  upTo(value: number): number {
    return this.listed(value, true) + (value >= 0 ? this.zeros : 0);
  }

  private listed(value: number, inclusive: boolean): number {
    const { sorted } = this;
    let low = 0;
    let high = sorted.length;
    while (low < high) {
      const middle = (low + high) >>> 1;
      if (sorted[middle] < value || (inclusive && sorted[middle] === value)) low = middle + 1;
      else high = middle;
    }
    return low;
  }
}
