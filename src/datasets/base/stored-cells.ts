// Reads stored columns back as the cells that would store them again.
import type { Columns } from "../../engine/graph/data.js";
import type { ColumnReport } from "../../spec/report.js";
import { openArray } from "../store/array-files.js";
import { rowReader } from "../store/number-rows.js";
import { doubleText, float32Text, timeText, vectorText } from "../tables/sources/cell-text.js";

export interface StoredColumn {
  report: ColumnReport;
  /** Blank for a missing value. */
  text(row: number): string;
  /** Of words: the distinct ones. */
  words?: string[];
  /** Of numbers that have a matrix to themselves. Each row may overwrite the one before. */
  numbers?(row: number): Float32Array;
}

export const secondsText = (seconds: number): string =>
  Number.isNaN(seconds) ? "" : timeText(BigInt(Math.round(seconds * 1e6)), 6);

/** In the order of `reports`. A column that is stored twice is read from its more exact form. */
export function storedColumns(
  { numbers, times = [], exact = [], categories }: Columns,
  reports: ColumnReport[],
): StoredColumn[] {
  const types = new Map(reports.map(({ name, type }) => [name, type]));
  const readers = new Map<string, Omit<StoredColumn, "report">>();
  for (const block of numbers) {
    const read = rowReader(block);
    let next = 0;
    for (const { name, width } of block.columns) {
      const start = next;
      next += width;
      const vector = (row: number): string => {
        const cells = read(row).subarray(start, start + width);
        return cells.every(Number.isNaN) ? "" : vectorText(Array.from(cells, float32Text));
      };
      const text = types.get(name) === "vector" ? vector : (row: number): string => float32Text(read(row)[start]);
      readers.set(name, { text, numbers: block.columns.length === 1 ? read : undefined });
    }
  }
  for (const { name, values } of [...exact, ...times]) {
    const view = openArray(values, Float64Array);
    const spell = types.get(name) === "date" ? secondsText : doubleText;
    readers.set(name, { text: (row) => spell(view[row]) });
  }
  for (const { name, values, codes } of categories) {
    const view = openArray(codes, Int32Array);
    readers.set(name, { text: (row) => (view[row] < 0 ? "" : values[view[row]]), words: values });
  }
  return reports.flatMap((report) => {
    const reader = readers.get(report.name);
    return reader ? { report, ...reader } : [];
  });
}
