// Lazy rows. Nothing is gathered or aggregated until `linearSum` consumes it, inside one kernel.

import type { Block, BlockRelation, Indices } from "../graph/block.js";
import { onHost, rowsUpTo } from "../graph/block.js";
import { kernels } from "../tensor/active.js";
import type { Aggregation, SparseRows } from "../tensor/kernels.js";
import { Tensor } from "../tensor/tensor.js";

/** Rows of a matrix that gets no gradient; with `ids`, row r is table[ids[r]]. */
export interface ConstantRows {
  table: Tensor;
  ids?: Indices;
}

/** One row for each node. Gradients flow into a tensor, and not into the other two. */
export type PlainRows = Tensor | ConstantRows | SparseRows;

/** Pieces side by side, which are never copied into one matrix: each meets its own columns of a weight. */
export interface JoinedPieces {
  pieces: PlainRows[];
}

export type Rows = PlainRows | JoinedPieces;

/** `count` rows: the first of `rows`, or their sums along `edges`. */
export interface Operand {
  rows: Rows;
  count: number;
  edges?: Aggregation;
}

/** Rows by node type, in the order of a block's sources. */
export type State = Record<string, Rows>;

export const allRows = (rows: Tensor): Operand => ({ rows, count: rows.shape[0] });
export const isSparse = (rows: Rows): rows is SparseRows => "indices" in rows;

export const asConstant = (rows: Tensor | ConstantRows): ConstantRows =>
  rows instanceof Tensor ? { table: rows } : rows;

export const isJoined = (rows: Rows): rows is JoinedPieces => "pieces" in rows;

export const piecesOf = (rows: Rows): PlainRows[] => (isJoined(rows) ? rows.pieces : [rows]);

/** Side by side. A lone piece stays as it is. */
export const joinPieces = (parts: Rows[]): Rows =>
  parts.length === 1 ? parts[0] : { pieces: parts.flatMap(piecesOf) };

export const isDense = (rows: Rows): rows is Tensor | ConstantRows => !isSparse(rows) && !isJoined(rows);

export function rowWidth(rows: Rows): number {
  if (isJoined(rows)) return rows.pieces.reduce((width, piece) => width + rowWidth(piece), 0);
  return isSparse(rows) ? rows.width : (asConstant(rows).table.shape[1] ?? 0);
}

/** The rows `ids` of a whole graph's rows, as constants. */
export function selectRows(rows: PlainRows, ids: Indices): PlainRows;
export function selectRows(rows: Rows, ids: Indices): Rows;
export function selectRows(rows: Rows, ids: Indices): Rows {
  if (isJoined(rows)) return { pieces: rows.pieces.map((piece) => selectRows(piece, ids)) };
  return isSparse(rows) ? { ...rows, ids } : { table: asConstant(rows).table, ids };
}

/** The destinations' own rows. */
export function destinations(block: Block, type: string, rows: Rows): Operand {
  return { rows, count: block.nodes[type].destinations };
}

/** For each of a relation's destinations, the sum or mean of its sources' rows, times the edges' weights. */
export function aggregate(
  block: Block,
  relation: BlockRelation,
  rows: Rows,
  reduce: "sum" | "mean",
): Operand & { edges: Aggregation } {
  const { offsets, sources, weights, src } = relation;
  const edges = { offsets, sources, weights, sourceCount: block.nodes[src].sources, mean: reduce === "mean" };
  return { rows, count: offsets.length - 1, edges };
}

/** A copy of the rows `ids`, which the tape does not see. */
export const takeRows = (table: Tensor, ids: Indices): Tensor =>
  kernels().linearSum([{ table, ids }], [ids.length, rowWidth(table)], { relu: false }).output;

/** The rows `ids` of a tensor, copied to the host. */
export function readRows(table: Tensor, ids: Indices): Float32Array {
  const output = takeRows(table, ids);
  const values = output.dataSync() as Float32Array;
  output.dispose();
  return values;
}

function joinedValues(rows: JoinedPieces, count: number): Float32Array {
  const width = rowWidth(rows);
  const values = new Float32Array(count * width);
  let from = 0;
  for (const piece of rows.pieces) {
    for (const [i, row] of denseRows(piece, count).entries()) values.set(row, i * width + from);
    from += rowWidth(piece);
  }
  return values;
}

/** The first `count` rows, one after another on the host. */
export function denseValues(rows: Rows, count: number): Float32Array {
  if (isJoined(rows)) return joinedValues(rows, count);
  const { ids = rowsUpTo(count) } = isSparse(rows) ? rows : asConstant(rows);
  if (!isSparse(rows)) return readRows(asConstant(rows).table, ids);
  const { offsets, indices, width } = rows;
  const values = new Float32Array(count * width);
  for (const [i, id] of onHost(ids).entries())
    for (let at = offsets[id]; at < offsets[id + 1]; at++) values[i * width + indices[at]] = rows.values[at];
  return values;
}

/** The same, as a list of rows. */
export function denseRows(rows: Rows, count: number): Float32Array[] {
  const values = denseValues(rows, count);
  const width = rowWidth(rows);
  return Array.from({ length: count }, (_, i) => values.subarray(i * width, (i + 1) * width));
}
