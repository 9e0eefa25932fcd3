const SLICE_MS = 15;
/** A slice may take this many times as long as the briefest, which is about the cost of a call whatever its size. */
const OVERHEAD_FACTOR = 3;
const MOST_GROWTH = 4;
/** Less work than this says little about the rest. */
const TELLING_MS = 1000;

/** Measures a question's slices, to size the next and to foresee the end. */
export class Pace {
  nextSize = 1;
  #briefestMs = Infinity;
  /** Of all slices but the first, which may have filled caches. */
  #later?: { items: number; ms: number };

  record(items: number, ms: number): void {
    this.#briefestMs = Math.min(this.#briefestMs, ms);
    const growth = Math.max(SLICE_MS, OVERHEAD_FACTOR * this.#briefestMs) / ms;
    this.nextSize = Math.max(1, Math.floor(items * Math.min(MOST_GROWTH, growth)));
    this.#later = this.#later ? { items: this.#later.items + items, ms: this.#later.ms + ms } : { items: 0, ms: 0 };
  }

  timeFor(items: number): number | undefined {
    const later = this.#later;
    return later && later.ms >= TELLING_MS ? (items * later.ms) / later.items : undefined;
  }
}
