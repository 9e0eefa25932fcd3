// From when to when a forecast's table has data. A mistyped year, or a date that stands for "never", is no part of that.

import type { TaskRequest } from "../../spec/requests/task.js";
import { parseDuration } from "../../spec/times.js";
import type { GraphData } from "../graph/data.js";
import { forecastOf, forecastTable, rowTimes } from "./rows.js";

export interface Period {
  start: number;
  end: number;
  /** The numbers of rows that lie far before the start, and far after the end. */
  early: number;
  late: number;
}

/** The share of the rows at each end that may be strays. The others show how the times are spaced. */
const TAIL = 0.1;
/** This many rows, or this share of them, are strays beyond a gap that is merely unusual. */
const FEW = { rows: 5, share: 0.001 };

/** Without any time, `start` and `end` are NaN. */
export function periodOf(times: Float64Array, window: number): Period {
  const all = times.toSorted();
  let count = all.length;
  while (count > 0 && Number.isNaN(all[count - 1])) count--;
  if (count === 0) return { start: Number.NaN, end: Number.NaN, early: 0, late: 0 };
  const tail = Math.floor(TAIL * count);
  let first = tail;
  let last = count - 1 - tail;
  const span = all[last] - all[first];
  let widest = 0;
  for (let i = first; i < last; i++) widest = Math.max(widest, all[i + 1] - all[i]);
  const few = Math.max(FEW.rows, FEW.share * count);
  const cutsOff = (gap: number, rows: number): boolean =>
    span > 0 && gap > Math.max(2 * window, 4 * widest, rows <= few ? span / 10 : 4 * span);
  while (first > 0 && !cutsOff(all[first] - all[first - 1], first)) first--;
  while (last + 1 < count && !cutsOff(all[last + 1] - all[last], count - 1 - last)) last++;
  return { start: all[first], end: all[last], early: first, late: count - 1 - last };
}

export const forecastPeriod = (data: GraphData, task: Pick<TaskRequest, "forecast">): Period =>
  periodOf(rowTimes(forecastTable(data, task)), parseDuration(forecastOf(task).window));
