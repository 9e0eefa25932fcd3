// The non-links that a positive is ranked among in an evaluation. They are drawn anew each time, and always the same.
import { type Partners, partnersOf } from "../../graph/pairs.js";
import { below, hash } from "../../random.js";

export const EVALUATION_NEGATIVES = 99;

const LINKED = Number.POSITIVE_INFINITY;

export class EvaluationNegatives {
  /** For each destination: LINKED to the current source, or the number of the last draw that took it. */
  private readonly marks: Float64Array;
  private draws = 0;

  /** `links` are those of every part. */
  constructor(
    private readonly links: Partners,
    private readonly sizes: { destinations: number; sameType: boolean },
    private readonly key: number,
  ) {
    this.marks = new Float64Array(sizes.destinations);
  }

  /** How many each of a source's positives gets. */
  countFor(source: number): number {
    return Math.min(EVALUATION_NEGATIVES, this.freeCount(source));
  }

  /** The distinct uniform negatives that all of a source's positives share, in random order. */
  of(source: number): Int32Array {
    const negatives = new Int32Array(this.countFor(source));
    this.markLinks(source, LINKED);
    // Where most draws would hit a link, they are made from a list of the others.
    const free = 2 * this.freeCount(source) < this.marks.length ? this.listFree() : undefined;
    this.draw(hash(this.key, source), free, negatives);
    this.markLinks(source, 0);
    return negatives;
  }

  private draw(key: number, free: Int32Array | undefined, into: Int32Array): void {
    const { marks } = this;
    const draw = ++this.draws;
    for (let taken = 0, attempt = 0; taken < into.length; attempt++) {
      const node = free ? free[below(key, attempt, free.length)] : below(key, attempt, marks.length);
      if (marks[node] >= draw) continue;
      marks[node] = draw;
      into[taken++] = node;
    }
  }

  private freeCount(source: number): number {
    const linked = partnersOf(this.links, source);
    return this.marks.length - linked.length - Number(this.sizes.sameType && !linked.includes(source));
  }

  private markLinks(source: number, mark: number): void {
    for (const node of partnersOf(this.links, source)) this.marks[node] = mark;
    if (this.sizes.sameType) this.marks[source] = mark;
  }

  private listFree(): Int32Array {
    const free: number[] = [];
    for (let node = 0; node < this.marks.length; node++) if (this.marks[node] !== LINKED) free.push(node);
    return Int32Array.from(free);
  }
}
