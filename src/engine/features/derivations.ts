// The inputs that are not a stored number as it lies: words, dates, blanks, degrees, and numbers that need centring in
// float64. Each is fitted on training rows, and kept with the model.
import { truthIn } from "../../spec/cells.js";
import { CYCLES, MOST_CATEGORIES, WORD_BUCKETS } from "../../spec/encodings.js";
import { Spread } from "../graph/columns/spread.js";
import { keyOf } from "../random.js";

export interface Standard {
  mean: number;
  deviation: number;
}

/** With `blanks`, a last input marks a blank cell, whose others are zero. */
export type Derivation = {
  column: string;
  blanks: boolean;
} & ( // `counts` are the training rows of each of the `values`. With them, a value's frequency is a further input.
  | { kind: "category"; values: string[]; counts?: number[] }
  // `edges` rise. Every input is zero at the edge `middle`.
  | { kind: "bins"; edges: number[]; middle: number }
  | { kind: "boolean" | "text" | "blank" }
  | ({ kind: "number" } & Standard)
  | ({ kind: "date"; cycles: number[] } & Standard)
  | ({ kind: "degree"; relation: string[]; end: "in" | "out"; weight?: string } & Standard)
);

/** Places and values, by rising place. */
export type Entries = [place: number, value: number][];

/** Standardised values stop here, so that one extreme row cannot swamp its neighbours. */
export const LIMIT = 10;

export const bounded = (value: number): number => Math.max(-LIMIT, Math.min(LIMIT, value));

export function derivedWidth(own: Derivation): number {
  if (own.kind === "bins") return own.edges.length - 1 + Number(own.blanks);
  const widths = { boolean: 1, number: 1, degree: 1, text: WORD_BUCKETS, blank: 0 };
  const width =
    own.kind === "category"
      ? own.values.length + (own.counts ? 2 : 1)
      : own.kind === "date"
        ? 1 + 2 * own.cycles.length
        : widths[own.kind];
  return width + Number(own.blanks);
}

export function standardOf(values: Float64Array, rows: Int32Array): Standard {
  const spread = new Spread();
  for (const row of rows) if (!Number.isNaN(values[row])) spread.add(values[row]);
  return { mean: spread.mean, deviation: Math.sqrt(spread.squares / spread.count) || 1 };
}

/** A rarer value than this would let its input learn its few rows by heart. */
const FEWEST_ROWS = 3;

/**
 * The commonest values first. Those that occur once, among many, share the input of unknown ones. Where there are many,
 * `rare` is how many more may follow the usual ones, and given at all, it adds their counts.
 */
export function commonValues(
  cells: string[],
  counts: Float64Array,
  rare?: number,
): { values: string[]; counts?: number[] } {
  const seen = [...cells.keys()].filter((code) => counts[code] > 0).sort((a, b) => counts[b] - counts[a] || a - b);
  if (seen.length <= MOST_CATEGORIES) return { values: seen.map((code) => cells[code]) };
  const kept = seen
    .slice(0, MOST_CATEGORIES + (rare ?? 0))
    .filter((code, rank) => counts[code] >= (rank < MOST_CATEGORIES ? 2 : FEWEST_ROWS));
  const values = kept.map((code) => cells[code]);
  return { values, ...(rare !== undefined && { counts: kept.map((code) => counts[code]) }) };
}

const placesByValue = new WeakMap<string[], Map<string, number>>();

function placeOf(values: string[], cell: string): number {
  const places = placesByValue.get(values) ?? new Map(values.map((value, place) => [value, place]));
  placesByValue.set(values, places);
  return places.get(cell) ?? values.length;
}

/** Those that the times go round more than once, and have more than one place in. */
export function cyclesOf(times: Float64Array, rows: Int32Array): number[] {
  let first = Infinity;
  let last = -Infinity;
  for (let i = 0; i < rows.length; i++) {
    if (times[rows[i]] < first) first = times[rows[i]];
    if (times[rows[i]] > last) last = times[rows[i]];
  }
  const goesRound = (cycle: number): boolean => rows.some((row) => (times[row] - first) % cycle > 0);
  return Object.values(CYCLES).filter((cycle) => last - first > cycle && goesRound(cycle));
}

const UNSPACED = /[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}]/gu;

/** Each word's presence, hashed to a place and a sign, at length 1. Scripts without spaces go by character. */
function wordEntries(text: string): Entries {
  const words = text
    .normalize("NFKC")
    .toLowerCase()
    .replace(UNSPACED, " $& ")
    .match(/[\p{L}\p{M}\p{N}]+/gu);
  const sums = new Map<number, number>();
  for (const word of new Set(words)) {
    const key = keyOf(0, word);
    sums.set((key >>> 1) % WORD_BUCKETS, (sums.get((key >>> 1) % WORD_BUCKETS) ?? 0) + (key & 1 ? 1 : -1));
  }
  const length = Math.sqrt([...sums.values()].reduce((total, sum) => total + sum * sum, 0));
  return [...sums]
    .filter(([, sum]) => sum !== 0)
    .map(([place, sum]): Entries[0] => [place, sum / length])
    .sort(([a], [b]) => a - b);
}

/** A value of this many training rows has an input of a half. The fainter an input, the slower it is learned by heart. */
const HALF_TRUSTED = 30;

function categoryEntries({ values, counts }: Derivation & { kind: "category" }, cell: string): Entries {
  const place = placeOf(values, cell);
  if (!counts || place === values.length) return [[place, 1]];
  return [
    [place, counts[place] / (counts[place] + HALF_TRUSTED)],
    [values.length + 1, Math.log(counts[place]) / Math.log(counts[0])],
  ];
}

/** For a cell that is not blank. */
export function cellEntries(own: Derivation, cell: string): Entries {
  if (own.kind === "text") return wordEntries(cell);
  if (own.kind === "category") return categoryEntries(own, cell);
  const truth = truthIn(cell) ?? (cell === "0" || cell === "1" ? cell === "1" : undefined);
  return truth === undefined ? [] : [[0, truth ? 1 : -1]];
}

export function measureEntries(own: Derivation & Standard, value: number): Entries {
  const angles = own.kind === "date" ? own.cycles.map((cycle) => (2 * Math.PI * (value % cycle)) / cycle) : [];
  const values = [
    bounded((value - own.mean) / own.deviation),
    ...angles.flatMap((angle) => [Math.sin(angle), Math.cos(angle)]),
  ];
  return [...values.entries()];
}
