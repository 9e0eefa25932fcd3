// A bound, such as >10000, is wrong only for a prediction on its other side. `side` is 1, −1, or 0 for a plain value.

import { Spread } from "../graph/columns/spread.js";

const HALVINGS = 64;
/** What the halving leaves of an error that should be none, as a share of the mean. */
const ROUNDING = 1e-12;

export const errorOf = (predicted: number, value: number, side = 0): number =>
  side * (predicted - value) > 0 ? 0 : predicted - value;

/** The spread of values and bounds around the one number that has the least squared error. */
export class BoundedSpread {
  private readonly values = new Spread();
  private readonly bounds: { value: number; side: number }[] = [];

  get count(): number {
    return this.values.count + this.bounds.length;
  }

  add(value: number, side = 0): void {
    if (side === 0) this.values.add(value);
    else this.bounds.push({ value, side });
  }

  /** `count` leaves out the bounds that the mean keeps to. */
  fit(): Pick<Spread, "mean" | "squares" | "count"> {
    const { values, bounds } = this;
    if (bounds.length === 0) return values;
    const start = values.count > 0 ? values.mean : bounds[0].value;
    let low = bounds.reduce((least, { value }) => Math.min(least, value), start);
    let high = bounds.reduce((most, { value }) => Math.max(most, value), start);
    for (let i = 0; i < HALVINGS; i++) {
      const middle = (low + high) / 2;
      let slope = values.count * (middle - values.mean);
      for (const { value, side } of bounds) slope += errorOf(middle, value, side);
      if (slope < 0) low = middle;
      else high = middle;
    }
    let squares = values.squares + values.count * (high - values.mean) ** 2;
    let count = values.count;
    for (const { value, side } of bounds) {
      const error = errorOf(high, value, side);
      squares += error ** 2;
      count += Number(error !== 0);
    }
    return { mean: high, squares: squares > this.count * (ROUNDING * high) ** 2 ? squares : 0, count };
  }
}
