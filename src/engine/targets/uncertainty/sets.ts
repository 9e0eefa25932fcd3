// Conformal sets. Of classes they are adaptive prediction sets (Romano et al., 2020), without the random draw: the likeliest
// classes until their probabilities add up to enough. Of labels, a set holds all of an example's true labels.

import { sum } from "../../../spec/sums.js";
import type { ClassHead } from "../head.js";

/** Keeps a logarithm finite. */
const TINY = 1e-300;

type Kind = ClassHead["kind"];

/** `tail` is the probability of a class and of all that are no likelier. Its logarithm keeps the digits of small ones. */
const tailScore = (tail: number, total: number): number => Math.log(total / Math.max(tail, TINY));

/** `truth` has 1 for each true class or label. The likeliest class scores 0, as does an example without labels. */
export function setScore(kind: Kind, probabilities: Float64Array, truth: ArrayLike<number>): number {
  const least = probabilities.reduce((found, p, c) => (truth[c] === 1 ? Math.min(found, p) : found), 1);
  if (kind === "labels") return tailScore(least, 1);
  return tailScore(sum(probabilities.filter((p) => p <= least)), sum(probabilities));
}

function leastProbability(kind: Kind, probabilities: Float64Array, limit: number): number {
  if (kind === "labels") return limit >= tailScore(0, 1) ? 0 : Math.exp(-limit);
  const rising = probabilities.toSorted();
  const total = sum(rising);
  let tail = 0;
  for (const probability of rising) {
    tail += probability;
    if (tailScore(tail, total) <= limit) return probability;
  }
  return rising[rising.length - 1];
}

/** The outputs whose score is within `limit`, and those that the model answers with. The likeliest comes first. */
export function setOf(
  kind: Kind,
  probabilities: Float64Array,
  limit: number,
  isAnswer: (output: number) => boolean,
): number[] {
  const least = leastProbability(kind, probabilities, limit);
  return [...probabilities.keys()]
    .filter((c) => probabilities[c] >= least || isAnswer(c))
    .sort((a, b) => probabilities[b] - probabilities[a]);
}
