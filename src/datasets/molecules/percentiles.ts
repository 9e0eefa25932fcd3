// How far a positive property's values spread, from which a job chooses whether to learn their logarithms.

import { readNumbers } from "../../engine/graph/columns/cells.js";
import type { Columns } from "../../engine/graph/data.js";
import type { ColumnReport } from "../../spec/report.js";
import { loneNegative } from "../../spec/unlabelled.js";

/** `sides` mark the bounds, which are left out unless there is nothing else. */
export function percentilesOf(
  stored: Columns & { count: number },
  { name, type, amounts }: ColumnReport,
  sides: number[] = [],
): Pick<ColumnReport, "percentiles"> {
  if (type !== "number") return {};
  const all = readNumbers(stored, name);
  // A code such as -999 may turn out to mean "unknown".
  if (!amounts && loneNegative([...new Set(all)].filter(Number.isFinite)) === undefined) return {};
  const exact = all.filter((value, row) => value > 0 && !sides[row]);
  const sorted = (exact.length > 0 ? exact : all.filter((value) => value > 0)).sort();
  const at = (share: number): number => Number(sorted[Math.round(share * (sorted.length - 1))].toPrecision(4));
  return { percentiles: { p5: at(0.05), p50: at(0.5), p95: at(0.95) } };
}
