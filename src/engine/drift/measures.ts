// A table's numeric columns, row by row. A vector is measured by its length, its sum, and a sum with fixed random signs.

import { rowReader, selectColumns } from "../graph/columns/selection.js";
import type { Columns } from "../graph/data.js";
import { hash } from "../random.js";
import { Sample } from "./sample.js";

export const VECTOR_MEASURES = 3;

/** Vectors that were scaled to one length, or to one sum, differ in it only by rounding. */
const coarse = (value: number): number => Number(value.toPrecision(3));

export class RowMeasures {
  readonly widths: number[];
  /** [columns, VECTOR_MEASURES], of the last row that was read. A scalar has only the first, and a blank is NaN. */
  readonly values: Float64Array;
  private readonly columnAt: Int32Array;
  private readonly signs: Int8Array;
  private readonly isFilled: Uint8Array;
  private readonly stored: ReturnType<typeof rowReader>;
  private filled: number[] = [];

  constructor(table: Columns, names: string[]) {
    const selection = selectColumns(table, names);
    this.widths = selection.columns.map(({ width }) => width);
    this.columnAt = Int32Array.from(this.widths.flatMap((width, c) => Array<number>(width).fill(c)));
    this.signs = Int8Array.from(
      this.widths.flatMap((length) => Array.from({ length }, (_, i) => (hash(0, i) & 2) - 1)),
    );
    this.values = new Float64Array(VECTOR_MEASURES * names.length);
    this.isFilled = new Uint8Array(names.length);
    this.stored = rowReader(selection);
  }

  /** Fills `values`, and gives the columns that are not zero. */
  read(row: number): number[] {
    const { values } = this;
    for (const c of this.filled) {
      for (let k = 0; k < VECTOR_MEASURES; k++) values[VECTOR_MEASURES * c + k] = 0;
      this.isFilled[c] = 0;
    }
    this.filled = [];
    this.stored(row, this.add);
    for (const c of this.filled)
      if (this.widths[c] > 1) values[VECTOR_MEASURES * c] = Math.sqrt(values[VECTOR_MEASURES * c]);
    return this.filled;
  }

  /** For each column, a sample of each of its measures. `rows` rise. */
  samples(rows: Int32Array): Sample[][] {
    const lists = this.widths.map((width) =>
      Array.from({ length: width > 1 ? VECTOR_MEASURES : 1 }, (): number[] => []),
    );
    for (const row of rows)
      for (const c of this.read(row)) {
        const at = VECTOR_MEASURES * c;
        const first = this.values[at];
        if (this.widths[c] === 1) lists[c][0].push(first);
        // The sums are divided by the length and rounded, so that a centred vector's is exactly zero.
        else
          for (const [k, list] of lists[c].entries())
            list.push(k === 0 ? coarse(first) : Math.round((100 * this.values[at + k]) / first) / 100);
      }
    return lists.map((measures) => measures.map((list) => new Sample(list, rows.length - list.length)));
  }

  private readonly add = (place: number, value: number): void => {
    const { values } = this;
    const c = this.columnAt[place];
    const at = VECTOR_MEASURES * c;
    if (!this.isFilled[c]) this.filled.push(c);
    this.isFilled[c] = 1;
    if (this.widths[c] === 1) {
      values[at] = value;
      return;
    }
    values[at] += value * value;
    values[at + 1] += value;
    values[at + 2] += this.signs[place] * value;
  };
}
