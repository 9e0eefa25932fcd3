// Split conformal prediction (Papadopoulos et al., 2002). A score says how badly an answer missed. If a new example is like
// the n held-out ones, its score is at most their ⌈(n + 1)·level⌉th smallest with a probability of at least `level`.

import Type, { type Static } from "#typebox";

const MOST_KEPT = 1000;
const DIGITS = 5;
/** More than `DIGITS` lose, and than a served answer differs from a scored one, so that a tie stays a tie. */
const SLACK = 1 + 1e-4;
/** 0.9 · 10 must not come out above 9. */
const ROUNDING = 1e-9;

export const ConformalScores = Type.Object({
  /** The held-out examples. */
  count: Type.Integer({ minimum: 0 }),
  /** Rising. Where there are fewer than `count`, each is the largest of an equal share of the examples. */
  scores: Type.Array(Type.Number({ minimum: 0 })),
});
export type ConformalScores = Static<typeof ConformalScores>;

export function keepScores(all: number[], most = MOST_KEPT): ConformalScores {
  const rising = Float64Array.from(all).sort();
  const count = rising.length;
  const length = Math.min(count, most, MOST_KEPT);
  const scores = Array.from({ length }, (_, i) => rising[Math.ceil(((i + 1) * count) / length) - 1]);
  return { count, scores: scores.map((score) => Number(score.toPrecision(DIGITS))) };
}

/** The fewest held-out examples that can vouch for this level. */
export const examplesNeeded = (level: number): number => Math.max(1, Math.ceil((level - ROUNDING) / (1 - level)));

/** The score that a new example stays within, at this level. Nothing where the examples are too few. */
export function scoreLimit({ count, scores }: ConformalScores, level: number): number | undefined {
  const rank = Math.max(1, Math.ceil((count + 1) * level - ROUNDING));
  return rank > count ? undefined : SLACK * scores[Math.ceil((rank * scores.length) / count) - 1];
}
