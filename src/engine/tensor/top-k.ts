// What the top-k kernel takes and gives, on every backend.

import type { Tensor } from "@tensorflow/tfjs-core";
import type { Partners } from "../graph/pairs.js";

/** A backend that holds scores holds no more at once, unless one query has more. */
const MOST_SCORES = 1 << 24;

export interface Ranking {
  /** [queries, width] */
  queries: Tensor;
  /** [items, width]. An item's score is its dot product with the query. */
  catalogue: Tensor;
  /** From 1 to the number of items. */
  k: number;
  /** For each query, the items that it is not offered. */
  excluded: Partners;
  /** [items]: 0 for those that no query is offered. */
  allowed?: Uint8Array;
}

/** [queries, k], best first; of equal scores, the lower row. NaN and −∞ never rank. Vacant places hold −1 and −∞. */
export interface Leaders {
  rows: Int32Array;
  scores: Float32Array;
}

export const vacantLeaders = ({ queries, k }: Ranking): Leaders => ({
  rows: new Int32Array(queries.shape[0] * k).fill(-1),
  scores: new Float32Array(queries.shape[0] * k).fill(Number.NEGATIVE_INFINITY),
});

/** Runs of queries whose scores fit in memory together. */
export function* queryRuns({ queries, catalogue }: Ranking): Generator<{ first: number; count: number }> {
  const [total] = queries.shape;
  const size = Math.max(1, Math.floor(MOST_SCORES / catalogue.shape[0]));
  for (let first = 0; first < total; first += size) yield { first, count: Math.min(size, total - first) };
}
