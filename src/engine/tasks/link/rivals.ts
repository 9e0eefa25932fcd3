// Where links recur, a positive is also set against all its source's habits. A sample of the catalogue would seldom hold
// any, and the model would never learn which of them comes next, or that something new may.

import { rowsUpTo } from "../../graph/block.js";
import { bySource, type Pairs, type Partners } from "../../graph/pairs.js";
import { add } from "../../ops/arithmetic.js";
import { linearSum } from "../../ops/linear-sum.js";
import { pairScores, pickRows } from "../../ops/pairs.js";
import { reshape } from "../../ops/pointwise.js";
import { type Tensor, tensor } from "../../tensor/tensor.js";
import type { RepeatScores } from "../ranking/repeat-scores.js";
import type { LinkVectors } from "../ranking/vectors.js";
import type { RivalScores, Rivals } from "./loss.js";
import { type LinkHabits, type LinkPast, linkHabits } from "./timed-past.js";

/** Each distinct source has a row of `width` slots for its habits. */
interface HabitRivals extends Rivals {
  /** Their sources are places among the positives. */
  habits: LinkHabits;
  /** The habit in each slot. An empty one is masked, and names the first. */
  slots: Int32Array;
  /** For each positive, its habit, if it is one. */
  ofPositives: Partners;
}

/** Of some of a batch's `positives`. No pair that is `linked` in the batch is a rival. Nothing if there is no habit. */
export function rivalsOf(past: LinkPast, positives: Pairs, linked: Pairs[]): HabitRivals | undefined {
  const firsts: number[] = [];
  const placeOf = new Map<number, number>();
  for (const [i, source] of positives.sources.entries())
    if (!placeOf.has(source)) placeOf.set(source, firsts.push(i) - 1);
  const sources = Int32Array.from(placeOf.keys());
  const habits = linkHabits(past, sources);
  if (habits.sources.length === 0) return undefined;

  const keyOf = (source: number, destination: number): number => source * past.sizes.destinations + destination;
  const isLinked = new Set(
    linked.flatMap((pairs) => Array.from(pairs.sources, (u, i) => keyOf(u, pairs.destinations[i]))),
  );
  const habitOf = new Map<number, number>();
  const lists = Array.from(sources, (): number[] => []);
  for (const [habit, place] of habits.sources.entries()) {
    const key = keyOf(sources[place], habits.destinations[habit]);
    if (isLinked.has(key)) habitOf.set(key, habit);
    else lists[place].push(habit);
  }
  const width = lists.reduce((most, { length }) => Math.max(most, length), 1);
  const slots = new Int32Array(sources.length * width);
  const empty = { offsets: new Int32Array(sources.length + 1), partners: new Int32Array(slots.length) };
  for (const [place, list] of lists.entries()) {
    slots.set(list, place * width);
    let at = empty.offsets[place];
    for (let column = list.length; column < width; column++) empty.partners[at++] = column;
    empty.offsets[place + 1] = at;
  }
  const repeated = positives.sources.map((source, i) => habitOf.get(keyOf(source, positives.destinations[i])) ?? -1);
  const isRepeat = (_: number, i: number): boolean => repeated[i] >= 0;
  const repeats = { sources: rowsUpTo(repeated.length).filter(isRepeat), destinations: repeated.filter(isRepeat) };
  return {
    habits: { ...habits, sources: habits.sources.map((place) => firsts[place]) },
    slots,
    ofPositives: bySource([repeats], repeated.length),
    places: positives.sources.map((source) => placeOf.get(source) ?? 0),
    width,
    masked: { offsets: empty.offsets, partners: empty.partners.subarray(0, empty.offsets[sources.length]) },
  };
}

export interface BatchRivals extends HabitRivals {
  /** The habits, by their rows in the batch's vectors. */
  rows: Pairs;
  /** The destinations that each sampled negative stands for. */
  standsFor: number;
}

/** A habit stands only for itself, so its logit is lowered by the logarithm of what a sampled negative stands for. */
export function rivalScores(bonusesOf: RepeatScores, vectors: LinkVectors, rivals: BatchRivals): RivalScores {
  const { habits, slots, ofPositives, width, rows, standsFor } = rivals;
  const bonuses: Tensor = add(bonusesOf(vectors, { ...habits, ...rows }), tensor([-Math.log(standsFor)], [1, 1]));
  const scores = add(pairScores(vectors.queries, vectors.catalogue, rows), bonuses);
  const { offsets, partners } = ofPositives;
  const edges = { offsets, sources: partners, sourceCount: bonuses.shape[0], mean: false };
  return {
    ...rivals,
    bonuses: linearSum([[{}, { rows: bonuses, count: offsets.length - 1, edges }]]),
    scores: reshape(pickRows(scores, slots), [slots.length / width, width]),
  };
}
