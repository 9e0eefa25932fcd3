// Message passing in parts: from nodes to a row for each edge, in the edges' order, and back to their destinations.

import { kernels } from "../tensor/active.js";
import type { Aggregation, Dropout } from "../tensor/kernels.js";
import { differentiable } from "../tensor/tape.js";
import type { Tensor } from "../tensor/tensor.js";
import { linearSum } from "./linear-sum.js";

const unweighted = (edges: Aggregation): Aggregation => ({ ...edges, weights: undefined, mean: false });

/** Each edge's source's row. */
export function gatherSources(edges: Aggregation, rows: Tensor): Tensor {
  return linearSum([[{}, { rows, count: edges.sources.length, edges: kernels().separateEdges(edges) }]]);
}

/** Each edge's destination's row. `rows` may go on past the destinations, as a block's sources do. */
export function gatherDestinations(edges: Aggregation, rows: Tensor): Tensor {
  return differentiable([rows], () => ({
    value: kernels().spreadSegments(unweighted(edges), rows),
    gradients: (gradient) => [kernels().sumSegments(unweighted(edges), gradient, rows.shape[0])],
  }));
}

/** Each destination's sum of its edges' rows, with the edges' weights and `mean`, as `linearSum` would take it. */
export function segmentAggregate(edges: Aggregation, rows: Tensor): Tensor {
  return differentiable([rows], () => ({
    value: kernels().sumSegments(edges, rows, edges.offsets.length - 1),
    gradients: (gradient) => [kernels().spreadSegments(edges, gradient)],
  }));
}

/** The plain sum. It reads no weights, since shares from `segmentSoftmax` already hold them. */
export const segmentSum = (edges: Aggregation, rows: Tensor): Tensor => segmentAggregate(unweighted(edges), rows);

/** [edges, heads]: each edge's share of its destination, in proportion to its weight times exp(score). */
export function segmentSoftmax(edges: Aggregation, scores: Tensor): Tensor {
  return differentiable([scores], () => {
    const shares = kernels().segmentSoftmax(edges, scores);
    return { value: shares, gradients: (gradient) => [kernels().segmentSoftmaxGradient(edges, shares, gradient)] };
  });
}

/** Dropout on a row for each edge. The mask goes by the ids of an edge's ends, so it is the same in every block. */
export function dropEdges(edges: Aggregation, rows: Tensor, dropout?: Dropout): Tensor {
  if (!dropout) return rows;
  return differentiable([rows], () => ({
    value: kernels().dropEdges(edges, rows, dropout),
    gradients: (gradient) => [kernels().dropEdges(edges, gradient, dropout)],
  }));
}
