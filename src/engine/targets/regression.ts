// Numbers for each node. The model learns them standardised, or as logarithms of their means, and errors are given in each target's own unit.

import type { Scores } from "../../spec/job-result.js";
import { unworkable } from "../../spec/problem.js";
import type { ColumnTask, RegressionLoss } from "../../spec/requests/task.js";
import { sum } from "../../spec/sums.js";
import { ambiguousCode, loneNegative } from "../../spec/unlabelled.js";
import { Spread } from "../graph/columns/spread.js";
import type { NodeSet } from "../graph/data.js";
import { tweedie } from "../tensor/scalar.js";
import { targetNames } from "./defaults.js";
import { EvenSample } from "./even-sample.js";
import { type Head, inOwnUnit, rounded, type ValuesHead } from "./head.js";
import { checkSameOutputs } from "./inherited-head.js";
import { isRegressionLoss } from "./loss-defaults.js";
import { batchValues, readMatrix, rowOf, type TargetMatrix } from "./target-matrix.js";
import type { Scorer, TargetColumns } from "./targets.js";

/** Up to this many targets are also scored one by one. */
const MOST_SCORED_APART = 16;
const MOST_SCATTERED = 256;
const FEWEST_CODED = 5;
/** The power of the target's unit that each loss is tallied in. */
const UNIT_POWERS = { squared: 2, absolute: 1, tweedie: 0 };
/** An exponential runs away on unusual inputs, so its answers end at this many times the largest training target. */
const HEADROOM = 2;

export function fitHead(matrix: TargetMatrix, trainRows: Int32Array): ValuesHead {
  const { names } = matrix;
  const spreads = names.map(() => new Spread());
  for (const row of trainRows) {
    rowOf(matrix, row).forEach((value, t) => {
      if (!Number.isNaN(value)) spreads[t].add(value);
    });
  }
  const unseen = spreads.findIndex(({ count }) => count === 0);
  if (unseen >= 0) {
    const detail = `"${names[unseen]}" is blank throughout the training split. Fill some in, or take it out of task.target.`;
    throw unworkable("unusable-target", "/task/target", detail);
  }
  return {
    kind: "values",
    names,
    mean: spreads.map(({ mean }) => mean),
    deviation: spreads.map(({ squares, count }) => Math.sqrt(squares / count) || 1),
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

/** `offset` is the part of a row's target that the outputs leave out. */
export function errorScorer(
  matrix: TargetMatrix,
  head: ValuesHead,
  loss: RegressionLoss = "squared",
  offset?: (row: number, target: number) => number,
): Scorer {
  const tallies = head.names.map(() => ({ actual: new Spread(), absolute: 0, squared: 0, tweedie: 0 }));
  const samples = head.names.slice(0, MOST_SCORED_APART).map(() => new EvenSample<[number, number]>(MOST_SCATTERED));
  const pooled = (some: typeof tallies): Scores => {
    const count = sum(some.map(({ actual }) => actual.count));
    // A target that does not vary has no R².
    const varying = some.filter(({ actual }) => actual.squares > 0);
    return {
      mae: sum(some.map(({ absolute }) => absolute)) / count,
      rmse: Math.sqrt(sum(some.map(({ squared }) => squared)) / count),
      r2: sum(varying.map(({ squared, actual }) => 1 - squared / actual.squares)) / varying.length,
    };
  };
  return {
    add(row, outputs) {
      rowOf(matrix, row).forEach((value, t) => {
        if (Number.isNaN(value)) return;
        const predicted = inOwnUnit(head, t, outputs[t]) + (offset?.(row, t) ?? 0);
        const error = predicted - value;
        samples[t]?.add([value, predicted]);
        tallies[t].actual.add(value);
        tallies[t].absolute += Math.abs(error);
        tallies[t].squared += error ** 2;
        if (loss === "tweedie") tallies[t].tweedie += tweedie(outputs[t], value / head.mean[t]).loss;
      });
    },
    scores() {
      const standardised = sum(tallies.map((tally, t) => tally[loss] / head.deviation[t] ** UNIT_POWERS[loss]));
      const scores: Scores = {
        ...pooled(tallies),
        loss: standardised / sum(tallies.map(({ actual }) => actual.count)),
      };
      if (tallies.length === 1 || tallies.length > MOST_SCORED_APART) return scores;
      for (const [t, name] of head.names.entries()) {
        for (const [metric, score] of Object.entries(pooled([tallies[t]]))) scores[`${metric}/${name}`] = score;
      }
      return scores;
    },
    details: () => ({
      scatter: samples.map(({ items }, t) => ({
        target: head.names[t],
        measured: items.map(([measured]) => measured),
        predicted: items.map(([, predicted]) => predicted),
      })),
    }),
  };
}

/** One stratum, of the rows that have any target. */
export const labelledStrata = (matrix: TargetMatrix, count: number): Int32Array =>
  new Int32Array(count).map((_, row) => (rowOf(matrix, row).every(Number.isNaN) ? -1 : 0));

/** A row's squared and absolute error, in deviations of `plain`, whose means are the answers where none are given. */
export function rowErrors(matrix: TargetMatrix, plain: ValuesHead, row: number, predicted = plain.mean): number[] {
  const errors = [0, 0];
  for (const [t, value] of rowOf(matrix, row).entries()) {
    const error = Math.abs(predicted[t] - value) / plain.deviation[t];
    if (Number.isNaN(value)) continue;
    errors[0] += error ** 2;
    errors[1] += error;
  }
  return errors;
}

/** A code is written on many rows, where one negative measurement may well stand alone. */
export function checkValueCodes({ names, values }: TargetMatrix): void {
  for (const [t, name] of names.entries()) {
    const negatives = new Set<number>();
    const others = new Set<number>();
    let count = 0;
    for (let at = t; at < values.length; at += names.length) {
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
        errors: (row, outputs) =>
          rowErrors(matrix, plain, row, outputs && names.map((_, t) => inOwnUnit(head, t, outputs[t]))),
      };
    },
  };
}
