// How large an error to expect of a prediction: a broken line through the mean errors of bins of like predictions.

import Type, { type Static } from "#typebox";
import { mean, sum } from "../../../spec/sums.js";

const MOST_BINS = 8;
/** n examples make √(n / this) bins, so that both the bins and their number grow. */
const BIN_FACTOR = 12;
/** Each bin also counts this many examples with the mean error of all, which keeps it from zero. */
const PRIOR_EXAMPLES = 5;
/** The mean error of an amount that is nearly always zero is twice its mean, and none grows faster. */
const STEEPEST = 2;

/** The line's corners, by rising prediction. */
export const Difficulty = Type.Array(
  Type.Object({ predicted: Type.Number(), error: Type.Number({ exclusiveMinimum: 0 }) }),
  { minItems: 1, maxItems: MOST_BINS },
);
export type Difficulty = Static<typeof Difficulty>;

/** `examples` have absolute errors. */
export function fitDifficulty(examples: Difficulty): Difficulty {
  const overall = mean(examples.map(({ error }) => error));
  if (!(overall > 0)) return [{ predicted: 0, error: 1 }];
  const rising = examples.toSorted((a, b) => a.predicted - b.predicted);
  const bins = Math.max(1, Math.min(MOST_BINS, Math.floor(Math.sqrt(rising.length / BIN_FACTOR))));
  const size = Math.ceil(rising.length / bins);
  const corners: Difficulty = [];
  for (let from = 0; from < rising.length; ) {
    let to = from + size;
    // Equal predictions share a bin.
    while (to < rising.length && rising[to].predicted === rising[to - 1].predicted) to++;
    const bin = rising.slice(from, to);
    corners.push({
      predicted: mean(bin.map(({ predicted }) => predicted)),
      error: (sum(bin.map(({ error }) => error)) + PRIOR_EXAMPLES * overall) / (bin.length + PRIOR_EXAMPLES),
    });
    from = to;
  }
  return corners;
}

/** Beyond the corners, it goes on rising with the line's overall slope, and never falls. */
export function expectedError(corners: Difficulty, predicted: number): number {
  const next = corners.findIndex((corner) => corner.predicted > predicted);
  if (next > 0) {
    const left = corners[next - 1];
    const right = corners[next];
    return (
      left.error + ((right.error - left.error) * (predicted - left.predicted)) / (right.predicted - left.predicted)
    );
  }
  const first = corners[0];
  const last = corners[corners.length - 1];
  const slope = (last.error - first.error) / (last.predicted - first.predicted) || 0;
  const end = next === 0 ? first : last;
  return end.error + Math.max(0, Math.max(-STEEPEST, Math.min(slope, STEEPEST)) * (predicted - end.predicted));
}
