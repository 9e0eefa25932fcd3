// Codes such as -1, which people write where a label is unknown.
import { type Problem, unworkable } from "./problem.js";
import type { ColumnReport } from "./report.js";
import { totalCount } from "./sums.js";

/** Whether a target's cell is one of a job's `task.unlabelled` values. "-1.0" is "-1". */
export const isUnlabelled = (cell: string, unlabelled: string[] = []): boolean =>
  unlabelled.some((code) => code === cell || (code.trim() !== "" && Number(code) === Number(cell)));

/** The one negative whole number among a target's distinct values, where at least two others are not negative. */
export function loneNegative(distinct: number[]): number | undefined {
  const negatives = distinct.filter((value) => value < 0);
  const isLone = negatives.length === 1 && distinct.length > 2 && !distinct.some(Number.isNaN);
  return isLone && Number.isInteger(negatives[0]) ? negatives[0] : undefined;
}

export function ambiguousCode(column: string, code: number): Problem {
  const fault = `Column "${column}" holds ${code} and no other negative value, so ${code} may mean that the label is unknown.`;
  const wayOut = `Set task.unlabelled to ["${code}"] if it does, or to [] if ${code} is a value to predict.`;
  return unworkable("ambiguous-label", "/task/unlabelled", `${fault} ${wayOut}`);
}

/** The report of a target column, with those codes counted as blanks. */
export function withoutUnlabelled(column: ColumnReport, unlabelled?: string[]): ColumnReport {
  const dropped = column.classes?.filter(({ value }) => isUnlabelled(value, unlabelled)) ?? [];
  if (!column.classes || dropped.length === 0) return column;
  const classes = column.classes.filter((own) => !dropped.includes(own));
  const isBinary = classes.every(({ value }) => Number(value) === 0 || Number(value) === 1);
  return {
    ...column,
    classes,
    distinct: classes.length,
    missing: column.missing + totalCount(dropped),
    ...(isBinary && { numbers: "binary" }),
  };
}
