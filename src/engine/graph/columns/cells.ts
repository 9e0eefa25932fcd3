// One column's cells as numbers or as words, however it is stored.
import { findNamed } from "../../../spec/by-name.js";
import { numberIn } from "../../../spec/cells.js";
import { unworkable } from "../../../spec/problem.js";
import { viewArray } from "../../storage/arrays.js";
import type { Columns, TimeColumn } from "../data.js";
import { columnReader } from "./selection.js";

type Rows = Columns & { count: number };

export const isNumberColumn = ({ numbers }: Columns, column: string): boolean =>
  numbers.some(({ columns }) => findNamed(columns, column));

/** As `numberIn`, with all of the cell's digits. */
export function exactNumberIn(cell: string): number | undefined {
  const rounded = numberIn(cell);
  return Number.isFinite(rounded) ? Number(cell) : rounded;
}

export const exactCopyOf = ({ exact }: Columns, column: string): TimeColumn | undefined => findNamed(exact, column);

/** Of a numeric column of one value a row. A blank is NaN. */
export function readNumbers(stored: Rows, column: string): Float64Array {
  const exact = exactCopyOf(stored, column);
  if (exact) return viewArray(exact.values, Float64Array);
  const values = new Float64Array(stored.count);
  const read = columnReader(stored, column);
  let row = 0;
  const take = (_: number, value: number): void => {
    values[row] = value;
  };
  for (; row < stored.count; row++) read(row, take);
  return values;
}

/** The shortest text that reads back as this float32. */
function shortest(value: number): string {
  let digits = Number.isInteger(value) ? 17 : 1;
  while (Math.fround(Number(value.toPrecision(digits))) !== value) digits++;
  return String(Number(value.toPrecision(digits)));
}

/** The distinct cells, and each row's place among them, or −1 for a blank. Numbers and times are written out. */
export function readCells(stored: Rows, column: string): { names: string[]; codes: Int32Array } {
  const category = findNamed(stored.categories, column);
  if (category) return { names: category.values, codes: viewArray(category.codes, Int32Array) };
  const times = findNamed(stored.times, column);
  if (!times && !isNumberColumn(stored, column))
    throw unworkable("unknown-column", "/dataset", `The dataset has no column "${column}". Use one that has.`);
  const values = times ? viewArray(times.values, Float64Array) : readNumbers(stored, column);
  const distinct = Float64Array.from(new Set(values))
    .filter((value) => !Number.isNaN(value))
    .sort();
  const codeOf = new Map(Array.from(distinct, (value, code) => [value, code]));
  return {
    names: Array.from(distinct, times || exactCopyOf(stored, column) ? String : shortest),
    codes: new Int32Array(values.length).map((_, row) => codeOf.get(values[row]) ?? -1),
  };
}

export const columnNames = ({ numbers, categories, times = [] }: Columns): string[] =>
  [...numbers.flatMap(({ columns }) => columns), ...categories, ...times].map(({ name }) => name);
