// A few nodes' encoded columns on the host, to which edited copies of their rows can be added.

import { normalise } from "../../features/encode.js";
import { onHost } from "../../graph/block.js";
import { denseValues, isSparse, type PlainRows, rowWidth } from "../../ops/rows.js";
import type { SparseRows } from "../../tensor/kernels.js";
import { type Tensor, tensor } from "../../tensor/tensor.js";
import type { Span } from "./column-spans.js";

export interface Edit {
  node: number;
  spans: Span[];
}

export interface EditableRows {
  /** How many values it holds. */
  size: number;
  width: number;
  /** Only of dense rows: [nodes, width]. */
  dense?: Float32Array;
  valueAt(node: number, place: number): number;
  /** The rising nodes whose rows the spans would change. */
  differing(spans: Span[]): number[];
  /** All the rows, followed by one for each edit. */
  withEdits(edits: Edit[]): Tensor | SparseRows;
}

function denseRowsOf(dense: Float32Array, count: number, width: number, perRow: boolean): EditableRows {
  return {
    size: dense.length,
    width,
    dense,
    valueAt: (node, place) => dense[node * width + place],
    differing(spans) {
      const nodes: number[] = [];
      for (let node = 0; node < count; node++)
        if (spans.some(({ from, values }) => values.some((value, i) => value !== dense[node * width + from + i])))
          nodes.push(node);
      return nodes;
    },
    withEdits(edits) {
      const all = new Float32Array((count + edits.length) * width);
      all.set(dense);
      for (const [i, { node, spans }] of edits.entries()) {
        const at = (count + i) * width;
        all.copyWithin(at, node * width, (node + 1) * width);
        for (const { from, values } of spans) all.set(values, at + from);
        if (perRow) normalise(all, at, at + width);
      }
      return tensor(all, [count + edits.length, width]);
    },
  };
}

/** The spans' value for an input, if they cover it. */
function spanValue(spans: Span[], place: number): number | undefined {
  for (const { from, values } of spans) if (place >= from && place < from + values.length) return values[place - from];
  return undefined;
}

export const nonZeros = (spans: Span[]): number =>
  spans.reduce((count, { values }) => values.reduce((more, value) => more + Number(value !== 0), count), 0);

/** `ids` are the nodes' rows in `stored`. */
function sparseRowsOf(stored: SparseRows, ids: ArrayLike<number>, perRow: boolean): EditableRows {
  const { width } = stored;
  const count = ids.length;
  const offsets = new Float64Array(count + 1);
  for (let node = 0; node < count; node++)
    offsets[node + 1] = offsets[node] + stored.offsets[ids[node] + 1] - stored.offsets[ids[node]];
  const size = offsets[count];
  const indices = new Int32Array(size);
  const values = new Float32Array(size);
  for (let node = 0, at = 0; node < count; node++) {
    for (let entry = stored.offsets[ids[node]]; at < offsets[node + 1]; entry++, at++) {
      indices[at] = stored.indices[entry];
      values[at] = stored.values[entry];
    }
  }
  return {
    size,
    width,
    valueAt(node, place) {
      const at = indices.subarray(offsets[node], offsets[node + 1]).indexOf(place);
      return at < 0 ? 0 : values[offsets[node] + at];
    },
    differing(spans) {
      const wanted = nonZeros(spans);
      const first = spans[0].from;
      const end = Math.max(...spans.map(({ from, values: { length } }) => from + length));
      const nodes: number[] = [];
      for (let node = 0; node < count; node++) {
        let held = 0;
        let differs = false;
        for (let at = offsets[node]; at < offsets[node + 1]; at++) {
          const value = indices[at] >= first && indices[at] < end ? spanValue(spans, indices[at]) : undefined;
          if (value === undefined) continue;
          differs ||= value !== values[at];
          held += Number(value !== 0);
        }
        if (differs || held < wanted) nodes.push(node);
      }
      return nodes;
    },
    withEdits(edits) {
      const most = edits.reduce(
        (total, { node, spans }) => total + offsets[node + 1] - offsets[node] + nonZeros(spans),
        size,
      );
      const all = {
        offsets: new Float64Array(count + edits.length + 1),
        indices: new Int32Array(most),
        values: new Float32Array(most),
      };
      all.offsets.set(offsets);
      all.indices.set(indices);
      all.values.set(values);
      let next = size;
      const put = (place: number, value: number): void => {
        all.indices[next] = place;
        all.values[next++] = value;
      };
      for (const [i, { node, spans }] of edits.entries()) {
        for (let at = offsets[node]; at < offsets[node + 1]; at++)
          if (spanValue(spans, indices[at]) === undefined) put(indices[at], values[at]);
        for (const span of spans)
          for (let j = 0; j < span.values.length; j++) if (span.values[j] !== 0) put(span.from + j, span.values[j]);
        all.offsets[count + i + 1] = next;
        if (perRow) normalise(all.values, all.offsets[count + i], next);
      }
      return {
        width,
        offsets: all.offsets,
        indices: all.indices.subarray(0, next),
        values: all.values.subarray(0, next),
      };
    },
  };
}

/** A copy of the first `count` rows. With `perRow`, an edited one is scaled again to Σ|x| = 1. */
export function editableRows(rows: PlainRows, count: number, perRow: boolean): EditableRows {
  if (!isSparse(rows)) return denseRowsOf(denseValues(rows, count), count, rowWidth(rows), perRow);
  return sparseRowsOf(rows, rows.ids ? onHost(rows.ids) : Array.from({ length: count }, (_, node) => node), perRow);
}
