// Applies an encoder to every node. Stored values that need no change are used where they lie.

import { randomUUID } from "node:crypto";
import fs from "node:fs";
import path from "node:path";
import { MOST_CATEGORIES } from "../../spec/encodings.js";
import { unworkable } from "../../spec/problem.js";
import { sum } from "../../spec/sums.js";
import { hasBlank, rowReader, type Selection, selectColumns } from "../graph/columns/selection.js";
import type { DenseValues, NodeSet, SparseValues } from "../graph/data.js";
import type { PlainRows } from "../ops/rows.js";
import { viewArray } from "../storage/arrays.js";
import { kernels } from "../tensor/active.js";
import { bounded } from "./derivations.js";
import { type Encoder, tamed } from "./encoder.js";

/** A dense result of more values than this is written to a file, this many at a time. */
export const IN_MEMORY_VALUES = 1 << 24;

type RowReader = ReturnType<typeof rowReader>;

export interface Features {
  count: number;
  width: number;
  matrix: DenseValues | SparseValues;
}

function valueEncoder({ knee, fill, shift, scale, clips }: Encoder): (place: number, value: number) => number {
  return (place, value) => {
    const scaled = ((Number.isNaN(value) ? fill[place] : tamed(value, knee[place])) - shift[place]) * scale[place];
    return clips && (scale[place] !== 1 || shift[place] !== 0) ? bounded(scaled) : scaled;
  };
}

export function normalise(values: Float32Array, from: number, to: number): void {
  let total = 0;
  for (let i = from; i < to; i++) total += Math.abs(values[i]);
  for (let i = from; total > 0 && i < to; i++) values[i] /= total;
}

function encodeSparse(selection: Selection, read: RowReader, count: number, encoder: Encoder): SparseValues {
  const { shift, perRow } = encoder;
  const encode = valueEncoder(encoder);
  // Where a zero does not stay one, every row has an entry. Those come first.
  const centred = [...shift.keys()].filter((place) => shift[place] !== 0);
  const zeros = centred.map((place) => encode(place, 0));
  const slots = new Int32Array(selection.width).fill(-1);
  for (const [slot, place] of centred.entries()) slots[place] = slot;
  const most = count * centred.length + sum(selection.sources.map(({ block }) => block.matrix.values.length));
  const [offsets, indices, values] = [new Float64Array(count + 1), new Int32Array(most), new Float32Array(most)];
  let start = 0;
  let at = 0;
  const put = (place: number, value: number): void => {
    const entry = slots[place] < 0 ? at++ : start + slots[place];
    indices[entry] = place;
    values[entry] = encode(place, value);
  };
  for (let row = 0; row < count; row++, start = at) {
    indices.set(centred, at);
    values.set(zeros, at);
    at += centred.length;
    read(row, put);
    offsets[row + 1] = at;
    if (perRow) normalise(values, start, at);
  }
  return { layout: "sparse", offsets, indices: indices.subarray(0, at), values: values.subarray(0, at) };
}

/** Whether most inputs are those of categories' rarer values. A sparse matrix is then the smaller, whatever the rest are. */
function isMostlyRare({ derivations, shift }: Encoder): boolean {
  const rare = derivations.map((input) => (input.kind === "category" ? input.values.length - MOST_CATEGORIES : 0));
  return 2 * sum(rare.filter((count) => count > 0)) > shift.length;
}

function encodeDense(
  selection: Selection,
  read: RowReader,
  count: number,
  encoder: Encoder,
  scratchFolder: string,
): DenseValues {
  const [encode, { shift, perRow }] = [valueEncoder(encoder), encoder];
  const { width } = selection;
  const zeros = shift.map((_, place) => encode(place, 0));
  const encodeRows = (from: number, to: number): Float32Array => {
    const values = new Float32Array((to - from) * width);
    let at = 0;
    const put = (place: number, value: number): void => {
      values[at + place] = encode(place, value);
    };
    for (let row = from; row < to; row++, at += width) {
      values.set(zeros, at);
      read(row, put);
      if (perRow) normalise(values, at, at + width);
    }
    return values;
  };
  if (count * width <= IN_MEMORY_VALUES) return { layout: "dense", values: encodeRows(0, count) };

  const file = path.join(scratchFolder, `features-${randomUUID()}`);
  const piece = Math.ceil(IN_MEMORY_VALUES / width);
  for (let from = 0; from < count; from += piece) {
    fs.appendFileSync(file, new Uint8Array(encodeRows(from, Math.min(count, from + piece)).buffer));
  }
  return { layout: "dense", values: { file, length: count * width } };
}

function checkWidths({ columns }: Selection, encoder: Encoder): void {
  encoder.columns.forEach(({ name, width }, i) => {
    if (columns[i].width === width) return;
    const detail = `Column "${name}" has ${columns[i].width} values a node, and the model reads ${width}.`;
    throw unworkable("column-mismatch", "/dataset", `${detail} Use a dataset like the one that it was trained on.`);
  });
}

/** `nodes` has the encoder's derived block. With `rows`, which rise, it makes a copy of just those. */
export function encodeFeatures(nodes: NodeSet, encoder: Encoder, scratchFolder: string, rows?: Int32Array): Features {
  const selection = selectColumns(
    nodes,
    encoder.columns.map(({ name }) => name),
  );
  checkWidths(selection, encoder);
  const { sources, width } = selection;
  const [count, stored] = [rows?.length ?? nodes.count, rowReader(selection)];
  const read: RowReader = rows ? (place, visit) => stored(rows[place], visit) : stored;
  const centred = encoder.shift.some((value) => value !== 0);
  const scaled = encoder.perRow || encoder.scale.some((value) => value !== 1);
  const inOrder = sources.length === 1 && sources[0].places.every((place, i) => place === i);
  if (!rows && inOrder && !centred && !scaled && !hasBlank(sources[0].block))
    return { count, width, matrix: sources[0].block.matrix };
  const sparse = isMostlyRare(encoder) || (!centred && sources.every(({ block }) => block.matrix.layout === "sparse"));
  const matrix = sparse
    ? encodeSparse(selection, read, count, encoder)
    : encodeDense(selection, read, count, encoder, scratchFolder);
  return { count, width, matrix };
}

/** Every node's input, for the active backend. */
export function featureRows({ count, width, matrix }: Features): PlainRows {
  if (matrix.layout === "dense") return { table: kernels().table(matrix.values, [count, width]) };
  return {
    width,
    offsets: viewArray(matrix.offsets, Float64Array),
    indices: viewArray(matrix.indices, Int32Array),
    values: viewArray(matrix.values, Float32Array),
  };
}
