// The sizes of columns that are no numbers, once they are encoded for a model.
import type { ColumnReport } from "./report.js";

/** The commonest values that get an input of their own. */
export const MOST_CATEGORIES = 100;
export const WORD_BUCKETS = 512;
/** In seconds. A date gets its place in each of them that its column varies in. */
export const CYCLES = { day: 86_400, week: 604_800, year: 31_556_952 };

/** At most. */
export function encodedWidth({ type, width, distinct = 0, missing }: ColumnReport): number {
  const widths = {
    number: 1,
    vector: width,
    boolean: 1,
    category: Math.min(distinct, MOST_CATEGORIES) + 1,
    text: WORD_BUCKETS,
    date: 1 + 2 * Object.keys(CYCLES).length,
  };
  return widths[type] + Number(missing > 0);
}
