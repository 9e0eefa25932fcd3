import type { Pairs } from "../../graph/pairs.js";
import { pairScores } from "../../ops/pairs.js";
import { tidy } from "../../tensor/tensor.js";
import type { LinkVectors } from "../ranking/vectors.js";

const PAIRS_AT_ONCE = 1 << 18;

export function scorePairs({ queries, catalogue }: LinkVectors, { sources, destinations }: Pairs): Float32Array {
  const scores = new Float32Array(sources.length);
  for (let from = 0; from < scores.length; from += PAIRS_AT_ONCE) {
    const to = from + PAIRS_AT_ONCE;
    const pairs = { sources: sources.subarray(from, to), destinations: destinations.subarray(from, to) };
    tidy(() => scores.set(pairScores(queries, catalogue, pairs).dataSync(), from));
  }
  return scores;
}
