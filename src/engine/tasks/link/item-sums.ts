// Positive sums for the few items that a walk reaches, at a cost that does not grow with the catalogue.

import type { CloseItems } from "../ranking/close-pairs.js";

export class ItemSums {
  private readonly sums: Float64Array;
  private readonly reached: Int32Array;
  private count = 0;

  constructor(items: number) {
    this.sums = new Float64Array(items);
    this.reached = new Int32Array(items + 1);
  }

  /** `amount` is not negative. */
  add(item: number, amount: number): void {
    // Without a branch, which would be hard to predict.
    this.reached[this.count] = item;
    this.count += Number(this.sums[item] === 0) & Number(amount > 0);
    this.sums[item] += amount;
  }

  addToEach(items: Int32Array, amount: number): void {
    for (let i = 0; i < items.length; i++) this.add(items[i], amount);
  }

  /** The sums so far, as bonuses, less that of `without`. It then starts anew. */
  take(without = -1): CloseItems {
    const { sums, reached } = this;
    const items = new Int32Array(this.count - Number(without >= 0 && sums[without] > 0));
    const bonuses = new Float32Array(items.length);
    for (let i = 0, kept = 0; i < this.count; i++) {
      const item = reached[i];
      if (item !== without) {
        items[kept] = item;
        bonuses[kept++] = sums[item];
      }
      sums[item] = 0;
    }
    this.count = 0;
    return { items, bonuses };
  }
}
