// Deals an edge list into buckets of destinations. Looking up a bucket misses the cache, so a piece's lookups have a
// loop to themselves, where they overlap.
import type { ArrayWriter } from "../store/array-files.js";

const NO_BUCKET = -1;

export class Dealer {
  /** For each node of a piece, the bucket of the edge that leads to it. */
  private buckets = new Int32Array(0);
  /** The piece's edges, bucket after bucket. */
  private dealt = new Int32Array(0);
  private rows = 0;

  /** With `mirror`, each row but a loop is dealt turned round too. */
  constructor(
    private readonly bucketOf: Uint16Array,
    private readonly writers: ArrayWriter<Int32Array>[],
    private readonly mirror: boolean,
  ) {}

  /** `piece` is the list's next [rows, 2]. Its edges are written as a Bucket of csc.ts holds them. */
  deal(piece: Int32Array): void {
    if (this.buckets.length < piece.length) {
      this.buckets = new Int32Array(piece.length);
      this.dealt = new Int32Array((this.mirror ? 3 : 1.5) * piece.length);
    }
    this.findBuckets(piece);
    const starts = this.startsOf(piece.length);
    this.scatter(piece, starts.slice());
    for (const [b, writer] of this.writers.entries()) writer.appendNow(this.dealt.subarray(starts[b], starts[b + 1]));
    this.rows += piece.length / 2;
  }

  private findBuckets(piece: Int32Array): void {
    const { buckets, bucketOf, mirror } = this;
    for (let i = 0; i < piece.length; i += 2) {
      const source = piece[i];
      const destination = piece[i + 1];
      buckets[i] = mirror && source >= 0 && source !== destination ? bucketOf[source] : NO_BUCKET;
      buckets[i + 1] = source >= 0 ? bucketOf[destination] : NO_BUCKET;
    }
  }

  private startsOf(ends: number): Int32Array {
    const { buckets } = this;
    const starts = new Int32Array(this.writers.length + 1);
    for (let i = 0; i < ends; i++) if (buckets[i] !== NO_BUCKET) starts[buckets[i] + 1] += 3;
    for (let b = 1; b < starts.length; b++) starts[b] += starts[b - 1];
    return starts;
  }

  private scatter(piece: Int32Array, next: Int32Array): void {
    const { buckets, dealt, rows } = this;
    for (let i = 0; i < piece.length; i++) {
      const bucket = buckets[i];
      if (bucket === NO_BUCKET) continue;
      const destination = piece[i];
      const source = piece[i ^ 1];
      const at = next[bucket];
      next[bucket] = at + 3;
      dealt[at] = destination;
      dealt[at + 1] = source;
      dealt[at + 2] = 2 * rows + (i ^ 1);
    }
  }
}
