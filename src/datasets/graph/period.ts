// When a table's rows happened, so that a forecast can be planned without opening them.
import { periodOf } from "../../engine/forecast/period.js";
import type { ArrayFile } from "../../engine/storage/arrays.js";
import type { PeriodReport } from "../../spec/report.js";
import { openElements, readPieces } from "../store/array-files.js";
import type { StoredColumns } from "../store/manifest.js";

const SAMPLED = 20_000;

export type TimeRange = Pick<PeriodReport, "earliest" | "latest">;

export function timeRange(values: ArrayFile): TimeRange {
  let earliest = Infinity;
  let latest = -Infinity;
  for (const times of readPieces<Float64Array>(values, Float64Array)) {
    for (let row = 0; row < times.length; row++) {
      if (times[row] < earliest) earliest = times[row];
      if (times[row] > latest) latest = times[row];
    }
  }
  return { earliest, latest };
}

/** Nothing where no row has a time. A `range` that is known spares reading them all. */
export function reportPeriod(
  stored: Pick<StoredColumns, "times">,
  time: string | undefined,
  range?: TimeRange,
): PeriodReport | undefined {
  const column = stored.times?.find(({ name }) => name === time);
  if (!column) return undefined;
  const { earliest, latest } = range ?? timeRange(column.values);
  if (earliest > latest) return undefined;
  const times = openElements(column.values);
  const count = Math.min(SAMPLED, times.length);
  const { start, end } = periodOf(
    new Float64Array(count).map((_, i) => times.at(Math.floor((i * times.length) / count))),
    0,
  );
  return { earliest, latest, span: end - start || latest - earliest };
}
