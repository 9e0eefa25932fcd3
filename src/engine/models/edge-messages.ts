// Messages that carry an edge's inputs. They go beside any kind's own convolution.

import { hostEdges, onHost, rowsUpTo } from "../graph/block.js";
import type { Aggregation } from "../native/operands.js";
import { log1p } from "../ops/arithmetic.js";
import type { Term } from "../ops/linear-sum.js";
import { linearSum } from "../ops/linear-sum.js";
import type { Params } from "../ops/params.js";
import { zeroVariable } from "../ops/params.js";
import type { Rows } from "../ops/rows.js";
import { allRows, asConstant, isJoined, isSparse, joinPieces, selectRows } from "../ops/rows.js";
import { segmentAggregate } from "../ops/segments.js";
import { backend, kernels } from "../tensor/active.js";
import { sketchArray } from "../tensor/shapes.js";
import { isRecording } from "../tensor/tape.js";
import type { Tensor } from "../tensor/tensor.js";
import { dispose, tidy } from "../tensor/tensor.js";
import type { Hop } from "./hop.js";
import type { ConvSize } from "./kind.js";
/** Each message has this many values. It is narrow because a layer holds one for every edge. */
export const MESSAGE_WIDTH = 32;
/** Without a gradient, a layer holds about this many messages at a time. */
const PIECE = 2 ** 18;

/** The messages of `edges`, which begin at the hop's edge `first`. */
type Send = (edges: Aggregation, first: number) => Tensor;

/** Each destination's mean and sum of its messages, from a run of destinations at a time. */
function aggregateInPieces(hop: Hop, send: Send): Tensor[] {
  const { edges } = hop.mean;
  // A trace knows no offsets, and one piece shows what is held.
  if (backend().shapesOnly) {
    const piece = { ...edges, sources: sketchArray<Int32Array>(PIECE) };
    const messages = send(piece, 0);
    return [segmentAggregate(piece, messages), segmentAggregate(piece, messages)];
  }
  const { offsets, sources, weights } = hostEdges(edges);
  const { degrees } = hop;
  const count = offsets.length - 1;
  const ids = hop.ids ? onHost(hop.ids) : rowsUpTo(count);
  const tables = [0, 1].map(() => zeroVariable([count, MESSAGE_WIDTH]));
  try {
    for (let from = 0, to = 1; to <= count; to++) {
      const first = offsets[from];
      if (to < count && offsets[to + 1] - first <= PIECE) continue;
      const piece = {
        ...edges,
        offsets: Int32Array.from(offsets.subarray(from, to + 1), (offset) => offset - first),
        sources: sources.subarray(first, offsets[to]),
        weights: weights?.subarray(first, offsets[to]),
      };
      const rows = rowsUpTo(to - from).map((i) => from + i);
      const weighing = { edges: piece, ids: ids.subarray(from, to), degrees, scale: 1, loops: false };
      from = to;
      if (piece.sources.length === 0) continue;
      tidy(() => {
        const messages = send(piece, first);
        kernels().putRows(tables[0], rows, segmentAggregate(piece, messages));
        kernels().putRows(tables[1], rows, segmentAggregate(kernels().weighEdges(weighing), messages));
      });
    }
    return tables.map((table) => table.clone());
  } finally {
    dispose(tables);
  }
}

/** `count` of the rows, from row `first` on. */
function rowsFrom(rows: Rows, first: number, count: number): Rows {
  if (first === 0) return rows;
  if (isJoined(rows)) return joinPieces(rows.pieces.map((piece) => rowsFrom(piece, first, count)));
  const { ids } = isSparse(rows) ? rows : asConstant(rows);
  return selectRows(rows, ids ? onHost(ids).subarray(first, first + count) : rowsUpTo(count).map((i) => first + i));
}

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
    const { edgeRows } = hop;
    const sent = ofSource && linearSum([[ofSource, hop.sources]]);
    const send: Send = (some, first) => {
      const { length } = some.sources;
      const terms: Term[] = [[ofEdge, { rows: rowsFrom(edgeRows, first, length), count: length }]];
      if (sent) terms.push([{}, { rows: sent, count: length, edges: kernels().separateEdges(some) }]);
      return linearSum(terms, { relu: true }); // [edges, MESSAGE_WIDTH]
    };
    const aggregateAtOnce = (): Tensor[] => {
      const messages = send(edges, 0);
      return [segmentAggregate(edges, messages), segmentAggregate(hop.summed, messages)];
    };
    const [means, sums] = isRecording()
      ? aggregateAtOnce()
      : tidy(() => (count > PIECE ? aggregateInPieces(hop, send) : aggregateAtOnce()));
    return [
      [ofMean, allRows(means)],
      [ofSum, allRows(log1p(sums))],
    ];
  };
}
