// Weighted sums of a table's rows: what aggregations, sparse products and their transposes all come to.
import * as tf from "@tensorflow/tfjs-core";
import { widthOf } from "../reference/values.js";
import type { Ops } from "./ops.js";

/** Sum s is Σ weights[e] · table[rows[e]], for e from offsets[s] to offsets[s + 1]. */
export interface Runs {
  offsets: Int32Array | Float64Array;
  rows: Int32Array;
  weights?: Float32Array;
}

/** Weighting copies a row for each entry, so a whole graph goes in pieces of about this many values. */
const PIECE_VALUES = 2 ** 24;

/** For each of `count` rows, the sums that it enters, in their order. */
export function transposed({ offsets, rows, weights }: Runs, count: number): Runs {
  const [first, end] = [offsets[0], offsets[offsets.length - 1]];
  const starts = new Float64Array(count + 1);
  for (let e = first; e < end; e++) starts[rows[e] + 1]++;
  for (let r = 0; r < count; r++) starts[r + 1] += starts[r];
  const next = starts.slice();
  const [sums, moved] = [new Int32Array(end - first), weights && new Float32Array(end - first)];
  for (let s = 0; s + 1 < offsets.length; s++) {
    for (let e = offsets[s]; e < offsets[s + 1]; e++) {
      const at = next[rows[e]]++;
      sums[at] = s;
      if (weights && moved) moved[at] = weights[e];
    }
  }
  return { offsets: starts, rows: sums, weights: moved };
}

function sumPiece(ops: Ops, table: tf.Tensor, { offsets, rows, weights }: Runs, from: number, to: number): tf.Tensor {
  const [first, end, count] = [offsets[from], offsets[to], to - from];
  if (first === end || table.size === 0) return ops.zeros([count, widthOf(table)]);
  const segments = new Int32Array(end - first);
  for (let s = from; s < to; s++) segments.fill(s - from, offsets[s] - first, offsets[s + 1] - first);
  const own = rows.subarray(first, end);
  if (!weights) return ops.gatheredSegmentSum(table, own, segments, count);
  const scales = tf.tensor(weights.subarray(first, end), [end - first, 1]);
  return ops.segmentSum(ops.multiply(ops.gather(table, own), scales), segments, count);
}

/** [offsets.length − 1, the table's width] */
export function sumRuns(ops: Ops, table: tf.Tensor, runs: Runs, pieceValues = PIECE_VALUES): tf.Tensor {
  const { offsets, weights } = runs;
  const [count, entries] = [offsets.length - 1, weights ? pieceValues / widthOf(table) : pieceValues];
  return tf.tidy(() => {
    const pieces: tf.Tensor[] = [];
    let from = 0;
    do {
      let to = Math.min(from + 1, count);
      while (to < count && offsets[to + 1] - offsets[from] <= entries) to++;
      pieces.push(tf.tidy(() => sumPiece(ops, table, runs, from, to)));
      from = to;
    } while (from < count);
    return ops.concat(pieces, 0);
  });
}
