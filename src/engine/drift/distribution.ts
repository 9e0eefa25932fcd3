// Small summaries of a column, and how far other rows lie from them.

import Type, { type Static } from "#typebox";
import { sum } from "../../spec/sums.js";
import type { Sample } from "./sample.js";

const QUANTILES = 20;
export const MOST_VALUES = 50;
/** Among more values than those, the share of a rarer one is mostly chance. */
const FEWEST_ROWS = 5;

const Counts = Type.Array(Type.Integer({ minimum: 0 }));
const totals = { rows: Type.Integer({ minimum: 1 }), blanks: Type.Integer({ minimum: 0 }) };

/** For each of the `points`, the rows below it, and those up to and including it. */
export const Distribution = Type.Object({ ...totals, points: Type.Array(Type.Number()), under: Counts, upTo: Counts });
export type Distribution = Static<typeof Distribution>;

/** The rows that are neither blank nor counted have other values. */
export const Frequencies = Type.Object({ ...totals, values: Type.Array(Type.String()), counts: Counts });
export type Frequencies = Static<typeof Frequencies>;

export interface Comparison {
  /** From 0 to 1. */
  distance: number;
  /** 1/n + 1/m, of the two numbers of rows. */
  variance: number;
  /** What two samples of one distribution have on average, beyond the noise that `variance` describes. */
  bias: number;
}

export function distributionOf(sample: Sample): Distribution {
  const { count, blanks } = sample;
  const quantiles = Array.from({ length: count && QUANTILES }, (_, i) => sample.quantile((i + 0.5) / QUANTILES));
  const points = [...new Set(quantiles)];
  return {
    rows: count + blanks,
    blanks,
    points,
    under: points.map((point) => sample.under(point)),
    upTo: points.map((point) => sample.upTo(point)),
  };
}

/** The Kolmogorov-Smirnov distance at the kept points, with blanks as the lowest value or the highest, whichever is more. */
export function compare(trained: Distribution, now: Sample): Comparison {
  const rows = now.count + now.blanks;
  const gap = (before: number, after: number): number => after / rows - before / trained.rows;
  const blank = gap(trained.blanks, now.blanks);
  const gaps = trained.points.flatMap((point, i) => [
    gap(trained.under[i], now.under(point)),
    gap(trained.upTo[i], now.upTo(point)),
  ]);
  const distance = Math.max(...[0, ...gaps].flatMap((share) => [Math.abs(share), Math.abs(share + blank)]));
  return { distance, variance: 1 / rows + 1 / trained.rows, bias: 0 };
}

/** A blank is undefined. */
type Cells = (string | undefined)[];

function tally(cells: Cells): Map<string | undefined, number> {
  const counts = new Map<string | undefined, number>();
  for (const cell of cells) counts.set(cell, (counts.get(cell) ?? 0) + 1);
  return counts;
}

export function frequenciesOf(cells: Cells): Frequencies {
  const counts = tally(cells);
  const seen = [...counts].filter((entry): entry is [string, number] => entry[0] !== undefined);
  const kept = seen
    .filter(([, count]) => seen.length <= MOST_VALUES || count >= FEWEST_ROWS)
    .sort((a, b) => b[1] - a[1])
    .slice(0, MOST_VALUES);
  return {
    rows: cells.length,
    blanks: counts.get(undefined) ?? 0,
    values: kept.map(([value]) => value),
    counts: kept.map(([, count]) => count),
  };
}

/** The total variation distance. Blanks are one more value, and so are all the others together. */
export function compareCells(trained: Frequencies, cells: Cells): Comparison {
  const counts = tally(cells);
  const sharesOf = (known: number[], rows: number): number[] =>
    [...known, rows - sum(known)].map((count) => count / rows);
  const before = sharesOf([trained.blanks, ...trained.counts], trained.rows);
  const after = sharesOf(
    [undefined, ...trained.values].map((value) => counts.get(value) ?? 0),
    cells.length,
  );
  const variance = 1 / cells.length + 1 / trained.rows;
  return {
    distance: sum(before.map((share, i) => Math.abs(share - after[i]))) / 2,
    variance,
    bias: sum(before.map((share) => Math.sqrt(Math.max(0, share * (1 - share)) * variance))) / 2,
  };
}
