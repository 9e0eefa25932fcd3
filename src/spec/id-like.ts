// When a column's values only tell its rows apart.
import type { ColumnReport } from "./report.js";

/** Fewer rows than this differ by chance. */
const FEWEST_JUDGED = 20;

export const differsInNearlyAll = (distinct: number, filled: number): boolean =>
  filled >= FEWEST_JUDGED && distinct >= 0.95 * filled;

/** Also true of a label with another word in each row, which the report does not mark as useless. */
export function isIdLike(
  { useless, type, numbers, labels, distinct = 0, missing }: ColumnReport,
  rows: number,
): boolean {
  const holdsWords = type === "category" && numbers === undefined && labels === undefined;
  return useless === "id-like" || (holdsWords && differsInNearlyAll(distinct, rows - missing));
}
