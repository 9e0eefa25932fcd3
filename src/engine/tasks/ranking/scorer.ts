// What evaluations, baselines and predictions ask of a model that ranks.

import type { Pairs } from "../../graph/pairs.js";
import { pairScores } from "../../ops/pairs.js";
import { tidy } from "../../tensor/tensor.js";
import { type Ranked, type RankingRules, topItems } from "./top-k.js";
import type { LinkVectors } from "./vectors.js";

const PAIRS_AT_ONCE = 1 << 18;

/** A list of `top` is what sorting `scores` would give. */
export interface LinkScorer {
  scores(pairs: Pairs): Float32Array;
  top(sources: Int32Array, rules: RankingRules): Ranked[];
}

export function scorePairs({ queries, catalogue }: LinkVectors, { sources, destinations }: Pairs): Float32Array {
  const scores = new Float32Array(sources.length);
  for (let from = 0; from < scores.length; from += PAIRS_AT_ONCE) {
    const to = from + PAIRS_AT_ONCE;
    const pairs = { sources: sources.subarray(from, to), destinations: destinations.subarray(from, to) };
    tidy(() => scores.set(pairScores(queries, catalogue, pairs).dataSync(), from));
  }
  return scores;
}

/** By dot products alone. `queryRows` has each source's row in `queries`, if that is not its number. */
export function dotScorer(vectors: LinkVectors, queryRows?: Int32Array): LinkScorer {
  const rowsOf = (sources: Int32Array): Int32Array => (queryRows ? sources.map((u) => queryRows[u]) : sources);
  return {
    scores: ({ sources, destinations }) => scorePairs(vectors, { sources: rowsOf(sources), destinations }),
    top: (sources, rules) => topItems(vectors, sources, rules, rowsOf(sources)),
  };
}
