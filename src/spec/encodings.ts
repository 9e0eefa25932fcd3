// The sizes of columns that are no numbers, once they are encoded for a model.
import type { ColumnReport } from "./report.js";
import { sum } from "./sums.js";

/** The commonest values that get an input of their own. */
export const MOST_CATEGORIES = 100;
export const WORD_BUCKETS = 512;
/** In seconds. A date gets its place in each of them that its column varies in. */
export const CYCLES = { day: 86_400, week: 604_800, year: 31_556_952 };

/** The bins of one table's numbers together. */
const MOST_BINS = 256;

export interface Encodings {
  bins?: number;
  categories?: number;
}

/** How many bins each of a table's `numbers` may have. One would only repeat the number. */
export function binsEach(bins: number, numbers: number): number {
  const each = Math.min(bins, Math.floor(MOST_BINS / numbers));
  return each > 1 ? each : 0;
}

export const hasManyValues = ({ type, distinct = 0 }: ColumnReport): boolean =>
  type === "category" && distinct > MOST_CATEGORIES;

/** The most inputs that the rarer values of these columns get. */
export const rareWidth = (columns: ColumnReport[], { categories = 0 }: Encodings): number =>
  sum(columns.filter(hasManyValues).map(({ distinct = 0 }) => Math.min(distinct - MOST_CATEGORIES, categories)));

/** The most inputs that a table's columns become, besides their `rareWidth`. */
export function tableWidth(columns: ColumnReport[], { bins = 0, categories }: Encodings): number {
  const numbers = columns.filter(({ type, numbers }) => type === "number" && numbers !== "binary").length;
  const frequencies = categories ? columns.filter(hasManyValues).length : 0;
  return sum(columns.map(encodedWidth)) + numbers * binsEach(bins, numbers) + frequencies;
}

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
