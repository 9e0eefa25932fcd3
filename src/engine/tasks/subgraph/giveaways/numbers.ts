// Numbers that were computed from all of a row's children. An honest one may predict their total, but not its noise.

import { sum } from "../../../../spec/sums.js";
import { type ChildTotals, FEWEST_ROWS, type Sum, type Total } from "./children.js";

const isClose = (a: number, b: number): boolean => Math.abs(a - b) <= 0.005 * Math.max(Math.abs(a), Math.abs(b));

/** Whether nearly every row has the total over all time, where neither the total so far nor chance would give it. */
function equalsTotal(values: Float64Array, { whole, past }: Total): boolean {
  const all = [...whole.keys()];
  const changed = all.filter((i) => !isClose(whole[i], past[i]));
  const misses = (rows: number[], shift = 0): number =>
    rows.filter((i) => !isClose(values[(i + shift) % whole.length] || 0, whole[i])).length;
  return changed.length >= FEWEST_ROWS && misses(changed) <= 0.2 * changed.length && misses(all) < 0.1 * misses(all, 1);
}

/**
 * Whether the values tell a total more closely than its own noise allows, and more closely than the total so far, as one
 * of only the completed orders does. Later children can only add to what an honest column leaves unexplained.
 */
function tracksTotal(values: Float64Array, { whole, past, squares }: Sum): boolean {
  const rows = [...whole.keys()].filter((i) => squares[i] > 0 && !Number.isNaN(values[i]));
  /** The mean squared residual of the best multiple of the values, in variances of the noise. */
  function unexplained(totals: Float64Array): number {
    const dot = (a: Float64Array, b: Float64Array): number => sum(rows.map((i) => (a[i] * b[i]) / squares[i]));
    return (dot(totals, totals) - dot(values, totals) ** 2 / dot(values, values)) / rows.length;
  }
  if (rows.filter((i) => past[i] !== 0 && past[i] !== whole[i]).length < 2 * FEWEST_ROWS) return false;
  const left = unexplained(whole);
  // A constant tracks a total that hardly varies.
  const mean = sum(rows.map((i) => whole[i] / squares[i])) / sum(rows.map((i) => 1 / squares[i]));
  const spread = sum(rows.map((i) => (whole[i] - mean) ** 2 / squares[i])) / rows.length;
  return left < 0.5 && left < 0.5 * spread && unexplained(past) > 2 * left + 0.01;
}

function squaredCorrelation(rows: number[], a: Float64Array, b: Float64Array): number {
  const centred = (values: Float64Array): number[] => {
    const mean = sum(rows.map((i) => values[i])) / rows.length;
    return rows.map((i) => values[i] - mean);
  };
  const dot = (x: number[], y: number[]): number => sum(x.map((value, i) => value * y[i]));
  const x = centred(a);
  const y = centred(b);
  return dot(x, y) ** 2 / dot(x, x) / dot(y, y);
}

/** Whether it is the last child's time in another unit, as the days since the last order are. */
export function measuresLastChild(values: Float64Array, { growing, count, last }: ChildTotals): boolean {
  const rows = growing.filter((i) => count.past[i] > 0 && !Number.isNaN(values[i]));
  return (
    rows.length >= FEWEST_ROWS &&
    squaredCorrelation(rows, values, last.whole) > 0.99 &&
    squaredCorrelation(rows, values, last.past) < 0.9
  );
}

const meanOf = ({ name, whole, past }: Sum, count: Total): Total => ({
  name: name.replace("total", "mean"),
  whole: whole.map((total, i) => total / count.whole[i] || 0),
  past: past.map((total, i) => total / count.past[i] || 0),
});

/** The total that the values were computed from. With `isOneTime`, all the rows are read at the same time. */
export function findTotal(values: Float64Array, { count, sums }: ChildTotals, isOneTime: boolean): Total | undefined {
  const totals = [count, ...sums];
  return (
    [...totals, ...sums.map((total) => meanOf(total, count))].find((total) => equalsTotal(values, total)) ??
    totals.find((total) => isOneTime && tracksTotal(values, total))
  );
}

/** The values' size over the number of children. It is far higher in the newest rows if the column is a plan, as a loan's amount is. */
export const sizePerChild = (values: Float64Array, { count }: ChildTotals): number =>
  sum(count.whole.map((_, i) => Math.abs(values[i]) || 0)) / sum(count.whole);
