// Ops that set rows against each other.

import { rowsUpTo } from "../graph/block.js";
import { bySource, type Pairs, type Partners, turnedRound } from "../graph/pairs.js";
import { kernels } from "../tensor/active.js";
import { differentiable } from "../tensor/tape.js";
import type { Tensor } from "../tensor/tensor.js";
import { linearSum } from "./linear-sum.js";

/** Row r is rows[ids[r]]. Ids may repeat. */
export function pickRows(rows: Tensor, ids: Int32Array): Tensor {
  const edges = { offsets: rowsUpTo(ids.length + 1), sources: ids, sourceCount: rows.shape[0], mean: false };
  return linearSum([[{}, { rows, count: ids.length, edges }]]);
}

/** [pairs, 1]: the dot product of each pair's row of `sources` and of `destinations`. */
export function pairScores(sources: Tensor, destinations: Tensor, pairs: Pairs): Tensor {
  return differentiable([sources, destinations], () => ({
    value: kernels().pairDots(sources, destinations, pairs),
    gradients: (gradient) => [
      kernels().pairDotsGradient(sources.shape[0], destinations, pairs, gradient),
      kernels().pairDotsGradient(destinations.shape[0], sources, turnedRound(pairs), gradient),
    ],
  }));
}

export function unitRows(rows: Tensor): Tensor {
  return differentiable([rows], () => ({
    value: kernels().unitRows(rows),
    gradients: (gradient) => [kernels().unitRows(rows, gradient)],
  }));
}

/** [rows, 1]: ln Σ exp over each row's columns, less the `masked` ones. */
export function logSums(scores: Tensor, masked: Partners = bySource([], scores.shape[0])): Tensor {
  return differentiable([scores], () => {
    const { shares, sums } = kernels().logSums(scores, masked);
    return { value: sums, saved: [shares], gradients: (gradient) => [kernels().binary("multiply", shares, gradient)] };
  });
}
