// When a table's rows happened, so that a forecast can be planned without opening them.
import { periodOf } from "../../engine/forecast/period.js";
import type { PeriodReport } from "../../spec/report.js";
import { openArray } from "../store/array-files.js";
import type { StoredColumns } from "../store/manifest.js";

const SAMPLED = 20_000;

/** Nothing where no row has a time. */
export function reportPeriod(stored: Pick<StoredColumns, "times">, time: string | undefined): PeriodReport | undefined {
  const column = stored.times?.find(({ name }) => name === time);
  if (!column) return undefined;
  const times = openArray<Float64Array>(column.values, Float64Array);
  let earliest = Infinity;
  let latest = -Infinity;
  for (let row = 0; row < times.length; row++) {
    if (times[row] < earliest) earliest = times[row];
    if (times[row] > latest) latest = times[row];
  }
  if (earliest > latest) return undefined;
  const count = Math.min(SAMPLED, times.length);
  const { start, end } = periodOf(
    new Float64Array(count).map((_, i) => times[Math.floor((i * times.length) / count)]),
    0,
  );
  return { earliest, latest, span: end - start || latest - earliest };
}
