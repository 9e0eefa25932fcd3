// Messages that carry an edge's inputs. They go beside any kind's own convolution.

import { log1p } from "../ops/arithmetic.js";
import type { Term } from "../ops/linear-sum.js";
import { linearSum } from "../ops/linear-sum.js";
import type { Params } from "../ops/params.js";
import { allRows } from "../ops/rows.js";
import { segmentAggregate } from "../ops/segments.js";
import { kernels } from "../tensor/active.js";
import type { Hop } from "./hop.js";
import type { ConvSize } from "./kind.js";
/** Each message has this many values. It is narrow because a layer holds one for every edge. */
export const MESSAGE_WIDTH = 32;

/**
 * m = relu(W_s·h_u + W_e·x_e + b), so that an edge's columns, its age and its source are read together. The layer gains
 * W_mean·mean(m) + W_sum·ln(1 + Σ m), which lets it count and sum as well as average.
 */
export function edgeMessages(
  params: Params,
  size: ConvSize,
  edgeInputs: number,
  readsSource: boolean,
): (hop: Hop) => Term[] {
  const ofEdge = params.linear("edge", edgeInputs, MESSAGE_WIDTH);
  const ofSource = readsSource ? params.linear("source", size.sources, MESSAGE_WIDTH, { bias: false }) : undefined;
  const [ofMean, ofSum] = ["mean", "sum"].map((name) =>
    params.output(params.linear(name, MESSAGE_WIDTH, size.outputs, { bias: false })),
  );

  return (hop) => {
    const { edges } = hop.mean;
    const count = edges.sources.length;
    if (count === 0) return [];
    const terms: Term[] = [[ofEdge, { rows: hop.edgeRows, count }]];
    if (ofSource)
      terms.push([{}, { rows: linearSum([[ofSource, hop.sources]]), count, edges: kernels().separateEdges(edges) }]);
    const messages = linearSum(terms, { relu: true }); // [edges, MESSAGE_WIDTH]
    return [
      [ofMean, allRows(segmentAggregate(edges, messages))],
      [ofSum, allRows(log1p(segmentAggregate(hop.summed, messages)))],
    ];
  };
}
