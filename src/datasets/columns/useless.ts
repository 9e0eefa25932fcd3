// Which columns can teach a model nothing.
import type { ColumnReport } from "../../spec/report.js";
import { listed } from "../refusals.js";

const REASONS = ["empty", "constant", "id-like"] as const;

/** One value beside blanks is no constant: it flags the rows that have it. */
export function uselessness(
  rows: number,
  missing: number,
  hasOneValue: boolean,
  isIdLike = false,
): Pick<ColumnReport, "useless"> {
  if (rows > 0 && missing === rows) return { useless: "empty" };
  if (rows > 1 && missing === 0 && hasOneValue) return { useless: "constant" };
  return isIdLike ? { useless: "id-like" } : {};
}

/** A column with a role, such as the label, has its use unless it is empty. */
export const sparing = (columns: ColumnReport[], roles: (string | undefined)[]): ColumnReport[] =>
  columns.map((column) => {
    const { useless, ...rest } = column;
    return roles.includes(column.name) && useless !== "empty" ? rest : column;
  });

export function uselessWarnings(columns: ColumnReport[]): string[] {
  const groups = REASONS.flatMap((reason) => {
    const names = new Set(columns.filter(({ useless }) => useless === reason).map(({ name }) => name));
    return names.size > 0 ? `${listed([...names], 5)} (${reason})` : [];
  });
  return groups.length > 0 ? [`Not used as features unless a job names them: ${groups.join("; ")}.`] : [];
}
