// The range outside which a number is far from a column's. It widens with the tail, so a heavy one is not marked.

import type { Sample } from "./sample.js";

/** As multiples of the distance from the median to the end of the tail. */
const LIGHT_REACH = 3;
const HEAVY_REACH = 100;
/** With fewer values on a side of the median, its tail is unknown. */
const FEWEST_VALUES = 20;
const UNKNOWN_REACH = 10;
/** This share of a side's values, and at least one, may be wild themselves. */
const TRIMMED = 0.002;

/** `distanceAt(0)` is that of the farthest of a side's `count` values from the median. */
function reachOf(count: number, distanceAt: (rank: number) => number): number {
  if (count === 0) return 0;
  if (count < FEWEST_VALUES) return UNKNOWN_REACH * distanceAt(0);
  const trimmed = Math.ceil(TRIMMED * count);
  const end = distanceAt(trimmed);
  // A power law grows by this factor for each tenth of the rows, so the fence leaves a hundredth of the trimmed share.
  const growth = end / distanceAt(Math.min(10 * (trimmed + 1), count >> 1));
  return end * Math.min(HEAVY_REACH, Math.max(LIGHT_REACH, growth ** 2));
}

/** The lowest and the highest usual value. Nothing for a column of blanks. */
export function fencesOf(sample: Sample): [low: number, high: number] | undefined {
  const { count } = sample;
  if (count === 0) return undefined;
  const median = sample.quantile(0.5);
  const below = reachOf(sample.under(median), (rank) => median - sample.at(rank));
  const above = reachOf(count - sample.upTo(median), (rank) => sample.at(count - 1 - rank) - median);
  // A flag that was never set is not far away when it is.
  const otherwise = below || above || UNKNOWN_REACH * Math.max(1, Math.abs(median));
  return [median - (below || otherwise), median + (above || otherwise)];
}
