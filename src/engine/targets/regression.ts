// Numbers for each node. The model learns them standardised, or as logarithms of their means, and errors are given in each target's own unit.

import { unworkable } from "../../spec/problem.js";
import type { ColumnTask } from "../../spec/requests/task.js";
import { ambiguousCode, loneNegative } from "../../spec/unlabelled.js";
import type { NodeSet } from "../graph/data.js";
import { BoundedSpread, errorOf } from "./bounds.js";
import { targetNames } from "./defaults.js";
import { errorScorer } from "./error-scorer.js";
import { type Head, inOwnUnit, rounded, type ValuesHead } from "./head.js";
import { checkSameOutputs } from "./inherited-head.js";
import { isRegressionLoss } from "./loss-defaults.js";
import { batchValues, readMatrix, rowOf, sideAt, type TargetMatrix } from "./target-matrix.js";
import type { TargetColumns } from "./targets.js";

const FEWEST_CODED = 5;
/** An exponential runs away on unusual inputs, so its answers end at this many times the largest training target. */
const HEADROOM = 2;

/** A target that is blank throughout takes its statistics from the `stored` head. */
export function fitHead(matrix: TargetMatrix, trainRows: Int32Array, stored?: ValuesHead): ValuesHead {
  const { names } = matrix;
  const spreads = names.map(() => new BoundedSpread());
  for (const row of trainRows) {
    rowOf(matrix, row).forEach((value, t) => {
      if (!Number.isNaN(value)) spreads[t].add(value, sideAt(matrix, row, t));
    });
  }
  const statistics = spreads.map((spread, t) => {
    const { mean, squares, count } = spread.fit();
    if (spread.count > 0) return { mean, deviation: Math.sqrt(squares / count) || 1 };
    if (stored) return { mean: stored.mean[t], deviation: stored.deviation[t] };
    const detail = `"${names[t]}" is blank throughout the training split. Fill some in, or take it out of task.target.`;
    throw unworkable("unusable-target", "/task/target", detail);
  });
  return {
    kind: "values",
    names,
    mean: statistics.map(({ mean }) => mean),
    deviation: statistics.map(({ deviation }) => deviation),
  };
}

/** For the Tweedie loss. A stored model keeps its means, and its ceilings may rise. */
function logHead(matrix: TargetMatrix, trainRows: Int32Array, head: ValuesHead): ValuesHead {
  const { names, values } = matrix;
  const ceilings = names.map((_, t) =>
    trainRows.reduce(
      (most, row) => Math.max(most, HEADROOM * values[row * names.length + t] || 0),
      head.ceilings?.[t] ?? 0,
    ),
  );
  return { ...head, mean: head.mean.map((mean) => mean || 1), ceilings };
}

function refuseNegatives({ names, values }: TargetMatrix): void {
  const at = values.findIndex((value) => value < 0);
  if (at < 0) return;
  const fault = `"${names[at % names.length]}" holds ${rounded(values[at])}, and the "tweedie" loss takes no negative target.`;
  const wayOut = 'Set task.loss to "squared", or list the value in task.unlabelled if it means "unknown".';
  throw unworkable("unusable-target", "/task/loss", `${fault} ${wayOut}`);
}

/** A stored model's statistics, if there is one: its outputs are in their terms. */
export function headFor(matrix: TargetMatrix, trainRows: Int32Array, stored?: Head): ValuesHead {
  const fitted = fitHead(matrix, trainRows);
  checkSameOutputs(fitted, stored);
  return stored?.kind === "values" ? stored : fitted;
}

/** One stratum, of the rows that have any target. */
export const labelledStrata = (matrix: TargetMatrix, count: number): Int32Array =>
  new Int32Array(count).map((_, row) => (rowOf(matrix, row).every(Number.isNaN) ? -1 : 0));

/** A row's squared and absolute error, in deviations of `plain`, whose means are the answers where none are given. */
export function rowErrors(matrix: TargetMatrix, plain: ValuesHead, row: number, predicted = plain.mean): number[] {
  const errors = [0, 0];
  for (const [t, value] of rowOf(matrix, row).entries()) {
    const error = Math.abs(errorOf(predicted[t], value, sideAt(matrix, row, t))) / plain.deviation[t];
    if (Number.isNaN(value)) continue;
    errors[0] += error ** 2;
    errors[1] += error;
  }
  return errors;
}

/** A code is written on many rows, where one negative measurement may well stand alone. */
export function checkValueCodes({ names, values, sides }: TargetMatrix): void {
  for (const [t, name] of names.entries()) {
    const negatives = new Set<number>();
    const others = new Set<number>();
    let count = 0;
    for (let at = t; at < values.length; at += names.length) {
      if (sides?.[at]) continue;
      const value = values[at];
      const kept = value < 0 ? negatives : others;
      if (kept.size < 2 && !Number.isNaN(value)) kept.add(value);
      count += Number(value < 0);
    }
    const code = loneNegative([...negatives, ...others]);
    if (code !== undefined && count >= FEWEST_CODED) throw ambiguousCode(name, code);
  }
}

export function regressionTargets(nodes: NodeSet, task: ColumnTask, stored?: Head): TargetColumns {
  const matrix = readMatrix(nodes, targetNames(task), task.unlabelled);
  const loss = isRegressionLoss(task.loss) ? task.loss : "squared";
  const isLog = loss === "tweedie";
  if (isLog) refuseNegatives(matrix);
  return {
    strata: labelledStrata(matrix, nodes.count),
    checkCodes: () => checkValueCodes(matrix),
    fit(trainRows) {
      const linked = (fitted: ValuesHead): ValuesHead => (isLog ? logHead(matrix, trainRows, fitted) : fitted);
      const head = linked(headFor(matrix, trainRows, stored));
      const plain = stored ? linked(fitHead(matrix, trainRows)) : head;
      const { names, mean, deviation } = head;
      const scale = (row: number, into: Float32Array): void => {
        for (let t = 0; t < names.length; t++) {
          const value = matrix.values[row * names.length + t];
          into[t] = isLog ? value / mean[t] : (value - mean[t]) / deviation[t];
        }
      };
      return {
        head,
        loss: (rows) => ({ kind: loss, ...batchValues(rows, names.length, scale) }),
        scorer: () => errorScorer(matrix, head, loss),
        constantScorer: () => [errorScorer(matrix, plain, loss), new Float32Array(names.length)],
        truth: (row) => rowOf(matrix, row),
        side: (row, t) => sideAt(matrix, row, t),
        errors: (row, outputs) =>
          rowErrors(matrix, plain, row, outputs && names.map((_, t) => inOwnUnit(head, t, outputs[t]))),
      };
    },
  };
}
