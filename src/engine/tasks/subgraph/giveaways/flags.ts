// Columns of a few values that were set by a rule on all of a row's children, such as "ordered in the last 90 days".
// An honest column may part busy rows from idle ones too, but not along a sharp line through rows that are much alike.

import { type ChildTotals, FEWEST_ROWS, type Total } from "./children.js";

const STATUS_NAME = /status|state|stage|activ|churn|cancel|closed|dormant|lapsed|retired|deleted/i;
/** On each side of a line, the rows that show how sharp it is. */
const MOST_NEAR = 40;
const FEWEST_NEAR = 10;

/** Rows by rising value. */
interface Ranking {
  order: number[];
  values: Float64Array;
}

function rank(rows: number[], values: Float64Array): Ranking {
  return { order: rows.toSorted((a, b) => Number(values[a] > values[b]) - Number(values[a] < values[b])), values };
}

/** The line that best parts the flagged rows from the others lies before `place`. `smaller` is the size of the smaller group. */
function bestLine({ order, values }: Ranking, flags: Uint8Array): { place: number; errors: number; smaller: number } {
  let flagged = 0;
  for (const row of order) flagged += flags[row];
  const smaller = Math.min(flagged, order.length - flagged);
  const best = { place: 0, errors: smaller, smaller };
  for (let place = 1, below = 0; place < order.length; place++) {
    below += flags[order[place - 1]];
    if (values[order[place - 1]] === values[order[place]]) continue;
    const wrong = place - below + flagged - below;
    const errors = Math.min(wrong, order.length - wrong);
    if (errors < best.errors) Object.assign(best, { place, errors });
  }
  return best;
}

/** Whether there are rows within `width` of the line on both sides, and it parts even those. */
function isSharp(
  { order, values }: Ranking,
  flags: Uint8Array,
  place: number,
  width: (line: number) => number,
): boolean {
  const line = (values[order[place - 1]] + values[order[place]]) / 2;
  const isNear = (row: number): boolean => Math.abs(values[row] - line) <= width(line);
  const [below, above] = [
    order.slice(Math.max(0, place - MOST_NEAR), place),
    order.slice(place, place + MOST_NEAR),
  ].map((side) => side.filter(isNear));
  const share = (side: number[]): number => side.filter((row) => flags[row]).length / side.length;
  return Math.min(below.length, above.length) >= FEWEST_NEAR && Math.abs(share(below) - share(above)) >= 0.85;
}

/**
 * Makes the function that finds the total that a flag was set from. `words` are its column's name and its value.
 * With `judgesStatus`, these children are the rows' main activity, and all the rows are read at one time.
 */
export function flagFinder(
  { table, last, count, sums }: ChildTotals,
  times: Float64Array,
  judgesStatus: boolean,
): (words: string, flags: Uint8Array) => Total | undefined {
  const all = [...count.whole.keys()];
  const begun = all.filter((i) => count.past[i] > 0);
  const recency = last.past.map((time, i) => time - times[i]);
  const lasts = last.whole.filter(Number.isFinite).sort();
  const span = lasts[lasts.length - 1] - lasts[0];
  const candidates = [
    { total: last, past: recency, width: () => span / 10 },
    { total: count, past: count.past, width: (line: number) => Math.max(0.5, 0.2 * line) },
    ...sums.map((total) => ({ total, past: total.past, width: (line: number) => 0.25 * Math.abs(line) })),
  ].map(({ total, past, width }) => ({ total, width, whole: rank(all, total.whole), past: rank(all, past) }));
  const endings = { whole: rank(begun, last.whole), recency: rank(begun, recency), count: rank(begun, count.past) };
  const stem = table.toLowerCase().replace(/(ie|e)?s$/, "");

  return (words, flags) => {
    const isStatus = STATUS_NAME.test(words);
    for (const { total, whole, past, width } of candidates) {
      const { place, errors, smaller } = bestLine(whole, flags);
      if (smaller < FEWEST_ROWS || errors > 0.05 * smaller) continue;
      if (bestLine(past, flags).errors < 3 * errors + FEWEST_NEAR) continue;
      // Between none and some, only the name tells "was returned" from "is to be shipped".
      const isPresence = count.whole[whole.order[place - 1]] === 0;
      if (isPresence ? isStatus || words.toLowerCase().includes(stem) : isSharp(whole, flags, place, width))
        return isPresence ? count : total;
    }
    if (!isStatus || !judgesStatus) return undefined;
    // A status that was set by hand has no sharp line. It tells who is idle at the end far better than who was idle
    // then, and unlike a segment it says little of who had been busy.
    const { errors, smaller } = bestLine(endings.whole, flags);
    if (errors > 0.7 * smaller) return undefined;
    const isFinal =
      bestLine(endings.recency, flags).errors >= 1.5 * errors + FEWEST_ROWS &&
      bestLine(endings.count, flags).errors >= 0.75 * smaller;
    return isFinal ? last : undefined;
  };
}
