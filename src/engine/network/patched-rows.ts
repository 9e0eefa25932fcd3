// A kept table of rows, read through a few that replace or follow them.

import { lowerBound } from "../graph/pairs.js";
import { pointwise } from "../ops/pointwise.js";
import type { PlainRows } from "../ops/rows.js";
import { asConstant, isSparse, joinPieces, piecesOf, type Rows, selectRows } from "../ops/rows.js";
import type { SparseRows } from "../tensor/kernels.js";
import type { Tensor } from "../tensor/tensor.js";

export interface Patch {
  /** Rising. Row i of `table` stands for node rows[i]. */
  rows: Int32Array;
  table: Tensor;
}

/** For joined rows, a patch for each piece. `rows` are all that any of them has. */
export interface JoinedPatch {
  rows: Int32Array;
  pieces: (Patch | undefined)[];
}

export function joinPatches(pieces: (Patch | undefined)[]): Patch | JoinedPatch | undefined {
  if (pieces.length === 1) return pieces[0];
  const rows = Int32Array.from(new Set(pieces.flatMap((piece) => [...(piece?.rows ?? [])]))).sort();
  return rows.length > 0 ? { rows, pieces } : undefined;
}

export const patchesOf = (patch?: Patch | JoinedPatch): (Patch | undefined)[] =>
  patch && "pieces" in patch ? patch.pieces : [patch];

function placeIn({ rows }: Patch, v: number): number {
  const place = lowerBound(rows, v);
  return rows[place] === v ? place : -1;
}

function patchedSparse(kept: SparseRows, patch: Patch, ids: Int32Array): SparseRows {
  const { width } = kept;
  const given = patch.table.dataSync<"float32">();
  const pieces = Array.from(ids, (v) => {
    const place = placeIn(patch, v);
    const from = kept.offsets[v];
    const to = kept.offsets[v + 1];
    if (place < 0) return { indices: kept.indices.subarray(from, to), values: kept.values.subarray(from, to) };
    const row = given.subarray(place * width, (place + 1) * width);
    return { indices: [...row.keys()].filter((column) => row[column] !== 0), values: row.filter((x) => x !== 0) };
  });
  const offsets = new Float64Array(ids.length + 1);
  for (const [i, { values }] of pieces.entries()) offsets[i + 1] = offsets[i] + values.length;
  const indices = new Int32Array(offsets[ids.length]);
  const values = new Float32Array(offsets[ids.length]);
  for (const [i, piece] of pieces.entries()) {
    indices.set(piece.indices, offsets[i]);
    values.set(piece.values, offsets[i]);
  }
  return { width, offsets, indices, values };
}

function patchedPiece(kept: PlainRows, patch: Patch | undefined, ids: Int32Array): Rows {
  if (!patch) return selectRows(kept, ids);
  const places = ids.map((v) => placeIn(patch, v));
  const unchanged = ids.filter((_, i) => places[i] < 0);
  if (unchanged.length === ids.length) return selectRows(kept, ids);
  if (isSparse(kept)) return patchedSparse(kept, patch, ids);
  if (unchanged.length === 0) return { table: patch.table, ids: places };
  const tail = { table: patch.table, count: patch.rows.length };
  let next = 0;
  return {
    table: pointwise({ table: asConstant(kept).table, ids: unchanged }, unchanged.length, {}, tail),
    ids: places.map((place) => (place < 0 ? next++ : unchanged.length + place)),
  };
}

/** The rows `ids`. It copies them only where both tables have some; the surrounding `tidy` frees the copy. */
export function patchedRows(kept: Rows, patch: Patch | JoinedPatch | undefined, ids: Int32Array): Rows {
  const patches = patchesOf(patch);
  return joinPieces(piecesOf(kept).map((piece, i) => patchedPiece(piece, patches[i], ids)));
}
