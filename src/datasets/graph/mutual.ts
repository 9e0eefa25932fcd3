// Counts the edges whose pair also occurs turned round, as a loop's does.
import { lowerBound } from "../../engine/graph/pairs.js";
import { openArray } from "../store/array-files.js";
import type { StoredRelation } from "../store/manifest.js";

const BATCH_PAIRS = 512;

/** Two of 32 bits, which stand for a node in a set of a few. */
const bitsOf = (node: number): number => (1 << node) | (1 << (node >>> 5));

/** Pairs u→v wait to be looked for in u's list. Each step has a loop of its own, in which the cache misses overlap. */
class PairBatch {
  mutual = 0;
  private count = 0;
  private readonly tails = new Int32Array(BATCH_PAIRS);
  private readonly heads = new Int32Array(BATCH_PAIRS);
  /** How many edges join the pair this way. */
  private readonly copies = new Int32Array(BATCH_PAIRS);
  /** What a step read, for each pair. */
  private readonly read = new Int32Array(BATCH_PAIRS);

  /** `larger` has, for each node, the bits of its larger sources. A missing bit spares a far read of its list. */
  constructor(
    private readonly offsets: Float64Array,
    private readonly sources: Int32Array,
    private readonly larger: Int32Array,
  ) {}

  add(tail: number, head: number, copies: number): void {
    this.tails[this.count] = tail;
    this.heads[this.count] = head;
    this.copies[this.count] = copies;
    if (++this.count === BATCH_PAIRS) this.lookUp();
  }

  lookUp(): void {
    const { offsets, sources, tails, heads, copies, read } = this;
    const count = this.dropUnlikely();
    for (let i = 0; i < count; i++) read[i] = offsets[tails[i] + 1];
    // The larger sources are last in a list, which this brings into the cache.
    for (let i = 0; i < count; i++) read[i] = sources[read[i] - 1];
    for (let i = 0; i < count; i++) {
      if (read[i] < heads[i]) continue;
      const end = offsets[tails[i] + 1] | 0;
      const start = lowerBound(sources, heads[i], offsets[tails[i]] | 0, end);
      let at = start;
      while (at < end && sources[at] === heads[i]) at++;
      if (at > start) this.mutual += copies[i] + at - start;
    }
    this.count = 0;
  }

  private dropUnlikely(): number {
    const { larger, tails, heads, copies, read, count } = this;
    for (let i = 0; i < count; i++) read[i] = larger[tails[i]];
    let kept = 0;
    for (let i = 0; i < count; i++) {
      if ((bitsOf(heads[i]) & ~read[i]) !== 0) continue;
      tails[kept] = tails[i];
      heads[kept] = heads[i];
      copies[kept++] = copies[i];
    }
    return kept;
  }
}

/** Each pair is looked for once, from its larger node. A node's sources rise. */
export function countMutual(relation: StoredRelation): number {
  const offsets = openArray<Float64Array>(relation.offsets, Float64Array);
  const sources = openArray<Int32Array>(relation.sources, Int32Array);
  const larger = new Int32Array(offsets.length);
  const batch = new PairBatch(offsets, sources, larger);
  let loops = 0;
  for (let v = 0, edge = 0; v + 1 < offsets.length; v++) {
    const end = offsets[v + 1] | 0;
    while (edge < end && sources[edge] <= v) {
      const u = sources[edge];
      const start = edge;
      while (edge < end && sources[edge] === u) edge++;
      if (u === v) loops += edge - start;
      else batch.add(u, v, edge - start);
    }
    for (; edge < end; edge++) larger[v] |= bitsOf(sources[edge]);
  }
  batch.lookUp();
  return loops + batch.mutual;
}
