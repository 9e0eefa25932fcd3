// Conformal intervals from normalised residuals (Papadopoulos et al., 2002): a score is an error over the error to expect.
// All is on the scale that the model learns, so a logarithm's interval is a ratio either way.

import Type, { type Static } from "#typebox";
import { keyOf, shuffled } from "../../random.js";
import { errorOf } from "../bounds.js";
import { ConformalScores, keepScores } from "./conformal.js";
import { Difficulty, expectedError, fitDifficulty } from "./difficulty.js";

/** With fewer examples, all are needed for scores, and every interval has one width. */
const FEWEST_TO_DIVIDE = 200;
const FITTED_SHARE = 0.25;
const MOST_FITTED = 1000;

/** Of one target. */
export const IntervalRule = Type.Object({
  ...ConformalScores.properties,
  target: Type.String(),
  difficulty: Difficulty,
  isNonNegative: Type.Boolean(),
});
export type IntervalRule = Static<typeof IntervalRule>;

export interface Measured {
  predicted: number;
  actual: number;
  /** 1 or −1 where `actual` is a bound that the truth lies above or below. */
  side: number;
}

/** A bound that the prediction keeps to says nothing of the error's size, and would pass for a perfect answer. */
export const tellsError = ({ predicted, actual, side }: Measured): boolean =>
  side === 0 || errorOf(predicted, actual, side) !== 0;

const centreOf = (predicted: number, isNonNegative: boolean): number =>
  isNonNegative ? Math.max(predicted, 0) : predicted;

/** The examples that fit the difficulty give no score, so the scores stay exchangeable with a new example's. */
export function fitIntervals(
  { target, isNonNegative }: Pick<IntervalRule, "target" | "isNonNegative">,
  examples: Measured[],
  mostScores?: number,
): IntervalRule {
  const order = shuffled(Int32Array.from(examples.keys()), keyOf(0, "difficulty"));
  const errors = Array.from(order, (place) => {
    const { actual, side } = examples[place];
    const predicted = centreOf(examples[place].predicted, isNonNegative);
    return { predicted, error: Math.abs(errorOf(predicted, actual, side)) };
  });
  const fitted = errors.length < FEWEST_TO_DIVIDE ? 0 : Math.min(MOST_FITTED, Math.floor(FITTED_SHARE * errors.length));
  const difficulty = fitDifficulty(errors.slice(0, fitted));
  const scores = errors.slice(fitted).map(({ predicted, error }) => error / expectedError(difficulty, predicted));
  return { target, isNonNegative, difficulty, ...keepScores(scores, mostScores) };
}

/** The values whose score is within `limit`. */
export function intervalOf(
  { difficulty, isNonNegative }: IntervalRule,
  limit: number,
  predicted: number,
): [number, number] {
  const centre = centreOf(predicted, isNonNegative);
  const reach = limit * expectedError(difficulty, centre);
  return [centreOf(centre - reach, isNonNegative), centre + reach];
}

/** A bound is covered by an interval that reaches its side. */
export const covers = ([low, high]: [number, number], { actual, side }: Measured): boolean =>
  (side > 0 || low <= actual) && (side < 0 || actual <= high);
