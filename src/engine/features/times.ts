// A column read as times, however it is stored.
import { unworkable } from "../../spec/problem.js";
import { parseTime } from "../../spec/times.js";
import type { Columns } from "../graph/data.js";
import { viewArray } from "../storage/arrays.js";
import { rowReader, selectColumns } from "./columns.js";

/** A blank is NaN. Nothing where there is no such column. */
export function readTimes(stored: Columns & { count: number }, column: string): Float64Array | undefined {
  const exact = stored.times?.find(({ name }) => name === column);
  if (exact) return viewArray(exact.values, Float64Array);
  const category = stored.categories.find(({ name }) => name === column);
  if (category) {
    const times = category.values.map((cell) => {
      const time = parseTime(cell);
      if (time !== undefined) return time;
      const detail = `Column "${column}" holds "${cell}", which is neither a number nor an ISO 8601 date. Name another.`;
      throw unworkable("unusable-split", "/split/column", detail);
    });
    return Float64Array.from(viewArray(category.codes, Int32Array), (code) => times[code] ?? Number.NaN);
  }
  if (!stored.numbers.some(({ columns }) => columns.some(({ name }) => name === column))) return undefined;
  const [times, read] = [new Float64Array(stored.count), rowReader(selectColumns(stored, [column]))];
  let row = 0;
  const take = (_: number, value: number): void => {
    times[row] = value;
  };
  for (; row < stored.count; row++) read(row, take);
  return times;
}
