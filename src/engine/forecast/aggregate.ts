// Each entity's rows in order of time, and what those of a window amount to.

import type { Forecast } from "../../spec/requests/forecast.js";
import { rowsUpTo } from "../graph/block.js";
import { firstLater, Timeline } from "../graph/timeline.js";
import type { ForecastRows } from "./rows.js";

/** Of `count` entities. It leaves out the rows that have no entity, no time or no value. */
export function entityTimeline(count: number, { entities, times, values }: Omit<ForecastRows, "owners">): Timeline {
  const zeros = new Int32Array(times.length);
  const counts = (row: number): boolean => entities[row] >= 0 && !Number.isNaN(times[row] + values[row]);
  return new Timeline(count, {
    destinations: entities.map((entity) => Math.max(entity, 0)),
    sources: zeros,
    ties: zeros,
    rows: rowsUpTo(times.length),
    times: times.map((time, row) => (counts(row) ? time : Infinity)),
  });
}

/** An entity's rows with a time in (from, to], in order of time. */
export function rowsWithin(
  { starts, ends, times, rows }: Timeline,
  entity: number,
  from: number,
  to: number,
): Int32Array {
  const first = firstLater(times, from, starts[entity], ends[entity]);
  return rows.subarray(first, firstLater(times, to, first, ends[entity]));
}

/** Of no rows, it is 0 for `count` and `sum`, and otherwise NaN. */
export function aggregate(of: Forecast["of"], values: Float64Array, rows: Int32Array): number {
  if (of === "count") return rows.length;
  if (rows.length === 0) return of === "sum" ? 0 : Number.NaN;
  let total = 0;
  let least = Infinity;
  let most = -Infinity;
  for (let i = 0; i < rows.length; i++) {
    const value = values[rows[i]];
    total += value;
    least = Math.min(least, value);
    most = Math.max(most, value);
  }
  return of === "min" ? least : of === "max" ? most : of === "mean" ? total / rows.length : total;
}
