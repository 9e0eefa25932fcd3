/** Welford's running mean and sum of squares about it, which a large offset does not swallow. */
export class Spread {
  count = 0;
  mean = 0;
  squares = 0;

  add(value: number): void {
    const step = value - this.mean;
    this.mean += step / ++this.count;
    this.squares += step * (value - this.mean);
  }
}
