// A column read as times, however it is stored.

import { findNamed } from "../../../spec/by-name.js";
import { unworkable } from "../../../spec/problem.js";
import { parseTime } from "../../../spec/times.js";
import { viewArray } from "../../storage/arrays.js";
import type { Columns } from "../data.js";
import { exactCopyOf, isNumberColumn, readNumbers } from "./cells.js";

/** A blank is NaN. Nothing where there is no such column. */
export function readTimes(stored: Columns & { count: number }, column: string): Float64Array | undefined {
  const exact = findNamed(stored.times, column);
  if (exact) return viewArray(exact.values, Float64Array);
  const category = findNamed(stored.categories, column);
  if (category) {
    const times = category.values.map((cell) => {
      const time = parseTime(cell);
      if (time !== undefined) return time;
      const detail = `Column "${column}" holds "${cell}", which is neither a number nor an ISO 8601 date. Name another.`;
      throw unworkable("unusable-split", "/split/column", detail);
    });
    return Float64Array.from(viewArray(category.codes, Int32Array), (code) => times[code] ?? Number.NaN);
  }
  if (!isNumberColumn(stored, column)) return undefined;
  const times = readNumbers(stored, column);
  if (exactCopyOf(stored, column) || !times.some((time) => Math.abs(time) > 2 ** 24)) return times;
  const detail = `Column "${column}" was stored to seven digits, too few for its times. Upload it again, named as "time" in the options.`;
  throw unworkable("unusable-split", "/split/column", detail);
}
