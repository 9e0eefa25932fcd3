// Which targets are learned as logarithms, and what becomes of the values that have none.

import { unworkable } from "../../../spec/problem.js";
import type { ColumnTask } from "../../../spec/requests/task.js";
import { rounded } from "../../targets/head.js";
import type { TargetMatrix } from "../../targets/target-matrix.js";

/** A vector's values, such as "spectrum[3]", go by their column. */
export const isLogged = ({ transform }: ColumnTask, name: string): boolean =>
  typeof transform === "object"
    ? (transform[name] ?? transform[name.replace(/\[\d+]$/, "")]) === "log"
    : transform === "log";

function noLogarithm(name: string, value: number): Error {
  const fault = `"${name}" holds ${rounded(value)}, which has no logarithm.`;
  const wayOut = 'Set task.transform to "none", or list the value in task.unlabelled if it means "unknown".';
  return unworkable("unusable-target", "/task/transform", `${fault} ${wayOut}`);
}

export function checkNoNegative({ names, values }: TargetMatrix, task: ColumnTask): void {
  const logs = names.map((name) => isLogged(task, name));
  const at = logs.includes(true) ? values.findIndex((value, i) => logs[i % names.length] && value < 0) : -1;
  if (at >= 0) throw noLogarithm(names[at % names.length], values[at]);
}

/** A zero was too small to measure, so it becomes a bound: below the least positive value of the training rows. */
export function zerosAsBounds(matrix: TargetMatrix, task: ColumnTask, trainRows: Int32Array): TargetMatrix {
  const { names } = matrix;
  const width = names.length;
  const logs = names.map((name) => isLogged(task, name));
  const isZero = (value: number, i: number): boolean => value === 0 && logs[i % width];
  if (!matrix.values.some(isZero)) return matrix;
  const floors = names.map((_, t) =>
    trainRows.reduce((least, row) => Math.min(least, matrix.values[row * width + t] || Infinity), Infinity),
  );
  const values = matrix.values.slice();
  const sides = matrix.sides?.slice() ?? new Int8Array(values.length);
  for (const [i, value] of matrix.values.entries()) {
    if (!isZero(value, i)) continue;
    if (floors[i % width] === Infinity) throw noLogarithm(names[i % width], 0);
    // ">0" says nothing of a logarithm.
    values[i] = sides[i] > 0 ? Number.NaN : floors[i % width];
    sides[i] = -1;
  }
  return { names, values, sides };
}
