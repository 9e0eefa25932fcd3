// The best of a catalogue for each of many sources, a few sources at a time.

import { rowsUpTo } from "../../graph/block.js";
import type { Pairs, Partners } from "../../graph/pairs.js";
import { takeRows } from "../../ops/rows.js";
import { kernels } from "../../tensor/active.js";
import { type Tensor, tidy } from "../../tensor/tensor.js";

/** A chunk of this many scores stays in the processor's cache. */
const CACHED_SCORES = 1 << 19;
/** A chunk holds no more, unless one source has more. */
const MOST_SCORES = 1 << 24;
/** A product for fewer sources takes as long. */
const LANES = 16;

export interface Scorer {
  /** In the catalogue. */
  items: number;
  /** [items, sources], in an array that the caller may change. */
  scores(sources: Int32Array): Float32Array;
}

export interface RankingRules {
  k: number;
  /** Each source's items that are left out. */
  known: Partners;
  /** Whether sources are items too. None is then offered itself. */
  sameType: boolean;
}

/** Best first; of equal scores, the lower row. */
export interface Ranked {
  rows: Int32Array;
  scores: Float32Array;
}

/** Dot products of rows. The queries are the weight, which a kernel copies; the catalogue is read in place. */
export function dotScorer({ queries, catalogue }: { queries: Tensor; catalogue: Tensor }): Scorer {
  const [items] = catalogue.shape;
  let lone: Pairs | undefined;
  const scores = (sources: Int32Array): Float32Array => {
    // An array returned from `tidy` would be searched for tensors, value by value.
    const output = tidy(() => {
      const weight = takeRows(queries, sources);
      if (sources.length > 1)
        return kernels().linearSum([{ table: catalogue, weight }], [items, sources.length], { relu: false }).output;
      // A product would compute a whole vector of columns for the one.
      lone ??= { sources: new Int32Array(items), destinations: rowsUpTo(items) };
      return kernels().pairDots(weight, catalogue, lone);
    });
    const values = output.dataSync<"float32">();
    output.dispose();
    return values;
  };
  return { items, scores };
}

export function* chunksOf(sources: Int32Array, items: number): Generator<Int32Array> {
  const cached = LANES * Math.max(1, Math.floor(CACHED_SCORES / LANES / items));
  const size = Math.max(1, Math.min(cached, Math.floor(MOST_SCORES / items)));
  for (let from = 0; from < sources.length; from += size) yield sources.subarray(from, from + size);
}

/** The k best items so far, as a heap whose root is the worst of them. */
class Leaders {
  private readonly rows: Int32Array;
  private readonly scores: Float32Array;

  constructor(k: number) {
    this.rows = new Int32Array(k);
    this.scores = new Float32Array(k).fill(Number.NEGATIVE_INFINITY);
  }

  /** Puts an item in the worst one's place among the first `size`, and returns the score to beat from now on. */
  admit(row: number, score: number, size = this.rows.length): number {
    const { rows, scores } = this;
    let place = 0;
    for (let child = 1; child < size; child = 2 * place + 1) {
      if (child + 1 < size && this.isBehind(child + 1, rows[child], scores[child])) child++;
      if (!this.isBehind(child, row, score)) break;
      rows[place] = rows[child];
      scores[place] = scores[child];
      place = child;
    }
    rows[place] = row;
    scores[place] = score;
    return scores[0];
  }

  /** Sorts the heap in place. */
  finish(): Ranked {
    const { rows, scores } = this;
    for (let last = rows.length - 1; last > 0; last--) {
      const row = rows[0];
      const score = scores[0];
      this.admit(rows[last], scores[last], last);
      rows[last] = row;
      scores[last] = score;
    }
    const vacant = scores.indexOf(Number.NEGATIVE_INFINITY);
    return vacant < 0 ? { rows, scores } : { rows: rows.subarray(0, vacant), scores: scores.subarray(0, vacant) };
  }

  private isBehind(place: number, row: number, score: number): boolean {
    return this.scores[place] < score || (this.scores[place] === score && this.rows[place] > row);
  }
}

function admitAll(scores: Float32Array, leaders: Leaders[]): void {
  const count = leaders.length;
  const toBeat = new Float32Array(count).fill(Number.NEGATIVE_INFINITY);
  for (let row = 0, at = 0; at < scores.length; row++, at += count)
    for (let i = 0; i < count; i++) if (scores[at + i] > toBeat[i]) toBeat[i] = leaders[i].admit(row, scores[at + i]);
}

/** Ranks a chunk's `scores`, overwriting those that are left out. NaN and −∞ never rank. */
export function rankChunk(scores: Float32Array, sources: Int32Array, { k, known, sameType }: RankingRules): Ranked[] {
  const count = sources.length;
  for (const [i, source] of sources.entries()) {
    const end = known.offsets[source + 1];
    for (let e = known.offsets[source]; e < end; e++) scores[known.partners[e] * count + i] = Number.NaN;
    if (sameType) scores[source * count + i] = Number.NaN;
  }
  const leaders = Array.from(sources, () => new Leaders(Math.min(k, scores.length / count)));
  admitAll(scores, leaders);
  return leaders.map((own) => own.finish());
}

export function topItems(scorer: Scorer, sources: Int32Array, rules: RankingRules): Ranked[] {
  return [...chunksOf(sources, scorer.items)].flatMap((chunk) => rankChunk(scorer.scores(chunk), chunk, rules));
}
