// One table's rows as inputs: a node type's or a relation's. Rows that a question gives lie over the stored ones.

import { unworkable } from "../../../spec/problem.js";
import { withDerived } from "../../features/derive.js";
import { encodeFeatures } from "../../features/encode.js";
import type { Encoder } from "../../features/encoder.js";
import { givenExactNumber, givenTime } from "../../features/given-cells.js";
import { readNumbers } from "../../graph/columns/cells.js";
import type { Visit } from "../../graph/columns/selection.js";
import { readTimes } from "../../graph/columns/times.js";
import type { Columns, DenseValues, NodeSet, SparseValues } from "../../graph/data.js";
import type { GivenNode } from "../../graph/growth.js";
import type { Sheet } from "../../native/sheet-binding.js";
import { viewArray } from "../../storage/arrays.js";
import { cellOf, GivenFeatures } from "../given-input.js";

/** A dense matrix is viewed in pieces of about this many values, since a buffer ends at 4 GiB. */
const PIECE = 1 << 26;

interface GivenRow {
  /** Encoded. */
  values: Float32Array;
  /** By the table's `measured` columns. */
  measures: number[];
  cells: GivenNode["values"];
}

export const asTable = (stored: Columns & { count: number }, name: string): NodeSet => ({ ...stored, name }) as NodeSet;

/** A column of times, or else a clear refusal. */
export function timesOf(stored: NodeSet, column: string): Float64Array {
  const times = readTimes(stored, column);
  if (times) return times;
  const detail = `The model reads the times in column "${column}" of "${stored.name}", which the dataset lacks. Use one that has it.`;
  throw unworkable("unknown-column", "/dataset", detail);
}

export class InputTable {
  readonly width: number;
  readonly isSparse: boolean;
  readonly bytes: number;
  private readonly matrix: DenseValues | SparseValues;
  private readonly sparse?: { offsets: Float64Array; indices: Int32Array; values: Float32Array };
  private readonly pieces: Float32Array[] = [];
  private readonly measures: Float64Array[];
  private readonly given = new Map<number, GivenRow>();
  private givenFeatures?: GivenFeatures;

  /** `measured` are the columns that are read exactly, as times or as numbers. */
  constructor(
    readonly stored: NodeSet,
    readonly encoder: Encoder | undefined,
    private readonly measured: { column: string; isTime: boolean }[],
    scratchFolder: string,
  ) {
    const data = { nodeTypes: [], relations: [] };
    const features = encoder?.columns.length
      ? encodeFeatures(withDerived(data, stored, encoder.derivations), encoder, scratchFolder)
      : undefined;
    const matrix = features?.matrix ?? { layout: "dense", values: new Float32Array() };
    this.matrix = matrix;
    this.width = features?.width ?? 0;
    this.isSparse = matrix.layout === "sparse";
    if (matrix.layout === "sparse")
      this.sparse = {
        offsets: viewArray(matrix.offsets, Float64Array),
        indices: viewArray(matrix.indices, Int32Array),
        values: viewArray(matrix.values, Float32Array),
      };
    this.measures = measured.map(({ column, isTime }) => (isTime ? timesOf : readNumbers)(stored, column));
    this.bytes = ("file" in matrix.values ? 0 : 4 * matrix.values.length) + 8 * stored.count * measured.length;
  }

  /** Reads one of the `measured` columns. A blank is NaN. */
  measure(column: string): (row: number) => number {
    const place = this.measured.findIndex((known) => known.column === column);
    const values = this.measures[place];
    const { given } = this;
    return (row) => (given.size > 0 ? given.get(row)?.measures[place] : undefined) ?? values[row] ?? Number.NaN;
  }

  /** As `measure`, for many rows. A row of −1 is a blank. */
  measureRows(column: string, rows: Int32Array): Float64Array {
    const place = this.measured.findIndex((known) => known.column === column);
    const stored = this.measures[place];
    const values = new Float64Array(rows.length);
    for (let i = 0; i < rows.length; i++)
      values[i] = rows[i] >= 0 && rows[i] < stored.length ? stored[rows[i]] : Number.NaN;
    for (let i = 0; this.given.size > 0 && i < rows.length; i++)
      values[i] = this.given.get(rows[i])?.measures[place] ?? values[i];
    return values;
  }

  /** Writes these rows' encoded values to a sheet's first columns. A row of −1 stays zero. */
  copyRows(rows: Int32Array, { values, width }: Sheet): void {
    for (let i = 0; this.width > 0 && i < rows.length; i++) if (rows[i] >= 0) this.copy(rows[i], values, i * width);
  }

  /** Writes a row's encoded values over zeros. */
  copy(row: number, into: Float32Array, at: number): void {
    const { width, sparse } = this;
    const given = this.given.size > 0 ? this.given.get(row) : undefined;
    if (given) into.set(given.values, at);
    else if (sparse)
      for (let e = sparse.offsets[row]; e < sparse.offsets[row + 1]; e++)
        into[at + sparse.indices[e]] = sparse.values[e];
    else if (width > 0) {
      const rows = Math.ceil(PIECE / width);
      const index = Math.floor(row / rows);
      const { values } = this.matrix;
      this.pieces[index] ??= viewArray(
        values,
        Float32Array,
        index * rows * width,
        Math.min(values.length, (index + 1) * rows * width),
      );
      const piece = this.pieces[index];
      for (let c = 0, from = (row - index * rows) * width; c < width; c++) into[at + c] = piece[from + c];
    }
  }

  /** A row's encoded values that are not zero. */
  visit(row: number, visit: Visit): void {
    const { sparse } = this;
    const given = this.given.get(row);
    if (given) for (const [place, value] of given.values.entries()) if (value !== 0) visit(place, value);
    if (given || !sparse) return;
    for (let e = sparse.offsets[row]; e < sparse.offsets[row + 1]; e++) visit(sparse.indices[e], sparse.values[e]);
  }

  /** Lays these rows over the stored ones, until `forget`. A cell that is left out stays as stored, or is blank. */
  give(rows: Map<number, GivenNode>): void {
    const { stored, encoder, width } = this;
    const encoded = new Map<number, Float32Array>();
    if (encoder && width > 0 && rows.size > 0) {
      this.givenFeatures ??= new GivenFeatures({ nodeTypes: [], relations: [] }, stored, encoder);
      const patch = this.givenFeatures.patch({ counts: {}, nodes: { [stored.name]: rows }, edges: [], merged: [] });
      const values = patch?.table.dataSync<"float32">() ?? new Float32Array();
      patch?.table.dispose();
      for (const [i, row] of patch?.rows.entries() ?? []) encoded.set(row, values.subarray(i * width, (i + 1) * width));
    }
    for (const [row, cells] of rows) {
      const measures = this.measured.map(
        ({ column, isTime }, place) =>
          (isTime ? givenTime : givenExactNumber)(cellOf(cells, column)) ?? this.measures[place][row] ?? Number.NaN,
      );
      this.given.set(row, { values: encoded.get(row) ?? new Float32Array(), measures, cells: cells.values });
    }
  }

  givenCells(row: number): GivenNode["values"] | undefined {
    return this.given.size > 0 ? this.given.get(row)?.cells : undefined;
  }

  forget(): void {
    this.given.clear();
  }
}
