// Sums that every layer needs. They add in doubles, from the first value to the last.
import type { DatasetReport } from "./report.js";

export function sum(values: ArrayLike<number>): number {
  let total = 0;
  for (let i = 0; i < values.length; i++) total += values[i];
  return total;
}

/** NaN for no values. */
export const mean = (values: ArrayLike<number>): number => sum(values) / values.length;

export const totalCount = (sets: Iterable<{ count: number }>): number => sum(Array.from(sets, ({ count }) => count));

export const totalWidth = (columns: { width: number }[]): number => sum(columns.map(({ width }) => width));

export const nodeTotal = ({ nodeTypes }: DatasetReport): number => totalCount(nodeTypes);
export const edgeTotal = ({ relations }: DatasetReport): number => totalCount(relations);
