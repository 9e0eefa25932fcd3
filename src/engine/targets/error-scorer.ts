// The scores of a regression, in each target's own unit.

import type { Scores } from "../../spec/job-result.js";
import type { RegressionLoss } from "../../spec/requests/task.js";
import { sum } from "../../spec/sums.js";
import { tweedie } from "../tensor/scalar.js";
import { BoundedSpread, errorOf } from "./bounds.js";
import { EvenSample } from "./even-sample.js";
import { fromLearnedScale, onLearnedScale, type ValuesHead } from "./head.js";
import { rowOf, sideAt, type TargetMatrix } from "./target-matrix.js";
import { type Scorer, scoresByTarget } from "./targets.js";

/** Up to this many targets are also scored one by one in every part and epoch. */
const MOST_SCORED_APART = 16;
const MOST_SCATTERED = 256;
/** The power of the target's unit that each loss is tallied in. */
const UNIT_POWERS = { squared: 2, absolute: 1, tweedie: 0 };

/** One target's errors. */
class Tally {
  readonly actual = new BoundedSpread();
  absolute = 0;
  squared = 0;
  tweedie = 0;

  add(predicted: number, value: number, side: number): void {
    const error = errorOf(predicted, value, side);
    this.actual.add(value, side);
    this.absolute += Math.abs(error);
    this.squared += error ** 2;
  }
}

function pooled(tallies: Tally[]): Scores {
  const count = sum(tallies.map(({ actual }) => actual.count));
  const shares = tallies.flatMap(({ actual, squared }) => {
    const { squares } = actual.fit();
    // A target that does not vary has no R².
    return squares > 0 ? 1 - squared / squares : [];
  });
  return {
    mae: sum(tallies.map(({ absolute }) => absolute)) / count,
    rmse: Math.sqrt(sum(tallies.map(({ squared }) => squared)) / count),
    r2: sum(shares) / shares.length,
  };
}

/** `offset` is the part of a row's target that the outputs leave out. */
export function errorScorer(
  matrix: TargetMatrix,
  head: ValuesHead,
  loss: RegressionLoss = "squared",
  offset?: (row: number, target: number) => number,
): Scorer {
  const { names } = head;
  const tallies = names.map(() => new Tally());
  const logTallies = names.map((_, t) => (head.logs?.[t] ? new Tally() : undefined));
  const samples = names.slice(0, MOST_SCORED_APART).map(() => new EvenSample<[number, number]>(MOST_SCATTERED));
  function scoresOf(targets: number[]): Scores {
    const scores = pooled(targets.map((t) => tallies[t]));
    const logged = targets.flatMap((t) => logTallies[t] ?? []);
    if (logged.length === 0) return scores;
    const { mae, r2 } = pooled(logged);
    return { ...scores, log_mae: mae, log_r2: r2 };
  }
  return {
    add(row, outputs) {
      rowOf(matrix, row).forEach((value, t) => {
        if (Number.isNaN(value)) return;
        const side = sideAt(matrix, row, t);
        const learned = onLearnedScale(head, t, outputs[t]) + (offset?.(row, t) ?? 0);
        const predicted = fromLearnedScale(head, t, learned);
        if (side === 0) samples[t]?.add([value, predicted]);
        tallies[t].add(predicted, value, side);
        logTallies[t]?.add(learned, Math.log10(value), side);
        if (loss === "tweedie") tallies[t].tweedie += tweedie(outputs[t], value / head.mean[t]).loss;
      });
    },
    scores() {
      const losses = tallies.map((tally, t) => (logTallies[t] ?? tally)[loss] / head.deviation[t] ** UNIT_POWERS[loss]);
      const scores: Scores = {
        ...scoresOf([...names.keys()]),
        loss: sum(losses) / sum(tallies.map(({ actual }) => actual.count)),
      };
      if (names.length === 1 || names.length > MOST_SCORED_APART) return scores;
      for (const [t, name] of names.entries())
        for (const [metric, score] of Object.entries(scoresOf([t]))) scores[`${metric}/${name}`] = score;
      return scores;
    },
    details: () => ({
      scatter: samples.map(({ items }, t) => ({
        target: names[t],
        measured: items.map(([measured]) => measured),
        predicted: items.map(([, predicted]) => predicted),
      })),
      ...scoresByTarget(names, (t) => ({ count: tallies[t].actual.count, ...scoresOf([t]) })),
    }),
  };
}
