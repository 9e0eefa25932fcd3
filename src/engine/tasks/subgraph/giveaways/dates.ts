// Dates that are overwritten whenever a child row arrives. Such a date is blank exactly while more children are to come.

import { type ChildTotals, FEWEST_ROWS } from "./children.js";

const DAY = 86_400;
const OVERWRITTEN_NAME = /last|latest|recent|updated|modified/i;

/** `dates` and `times` are a sample's: the column, and when each row is read. */
export function followsLastChild(name: string, dates: Float64Array, times: Float64Array, totals: ChildTotals): boolean {
  const { growing, last, count } = totals;
  const all = [...last.whole.keys()];
  const share = (rows: number[], holds: (i: number) => boolean): number =>
    rows.length < FEWEST_ROWS ? Number.NaN : rows.filter(holds).length / rows.length;
  if (OVERWRITTEN_NAME.test(name)) {
    const grows = (i: number): boolean => count.whole[i] > count.past[i];
    const hidden = all.filter((i) => dates[i] > times[i]);
    const shown = all.filter((i) => dates[i] <= times[i]);
    if (share(hidden, grows) - share(shown, grows) >= 0.2) return true;
    if (share(growing, (i) => dates[i] > times[i] && dates[i] > last.whole[i] - DAY) >= 0.8) return true;
  }
  // The date of a single event, such as a shipment, is honest. So is that of an ending, which many rows lack.
  const begun = all.filter((i) => count.past[i] > 0);
  const midway = growing.filter((i) => count.past[i] > 0);
  return (
    midway.length >= 0.05 * begun.length &&
    share(begun, (i) => !Number.isNaN(dates[i])) >= 0.98 &&
    share(midway, (i) => dates[i] > times[i] && Math.abs(dates[i] - last.whole[i]) < DAY) >= 0.8
  );
}
