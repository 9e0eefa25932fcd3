/**
 * A weighted draw without replacement: each item finishes at an exponential time whose rate is its weight, and the
 * first few to finish are drawn. The leaders are kept in a heap, the slowest on top.
 */
export class Race {
  private readonly times: Float64Array;
  private readonly items: Int32Array;

  constructor(private readonly places: number) {
    this.times = new Float64Array(places).fill(Infinity);
    this.items = new Int32Array(places);
  }

  /** `variate` is uniform in (0, 1). */
  enter(item: number, weight: number, variate: number): void {
    const { times, items, places } = this;
    // −ln(1 − u) ≥ u, which rules most items out without a logarithm.
    if (!(variate < times[0] * weight)) return;
    const time = -Math.log1p(-variate) / weight;
    if (time >= times[0]) return;
    let at = 0;
    for (let child = 1; child < places; child = 2 * at + 1) {
      if (child + 1 < places && times[child + 1] > times[child]) child++;
      if (times[child] <= time) break;
      times[at] = times[child];
      items[at] = items[child];
      at = child;
    }
    times[at] = time;
    items[at] = item;
  }

  /** The winners, valid until the next entry, which starts a new race. There must have been enough for all places. */
  finish(): Int32Array {
    this.times.fill(Infinity);
    return this.items;
  }
}
