// What scoring pairs costs, and how much of it an evaluation does.

import type { SplitName } from "../../../spec/defaults/split.js";

/** A pair's logit, its share of the softmax, and their gradient. */
export const SCORE_BYTES = 12;
/** A habit's inputs, its hidden layer and their gradients. */
export const HABIT_BYTES = 1024;

/** Each evaluated source meets every destination, so a sample of sources keeps a part to about this many scores. */
const SCORES = { train: 1e6, val: 3e6, test: 4e9 };
const FEWEST_SOURCES = { train: 200, val: 600, test: 2000 };

/** A longer epoch pays for a larger validation, which tells the best epoch more surely. */
const VALIDATED_FOR_A_LINK = 256;

export function mostSources(part: SplitName, destinations: number, trainCount = 0): number {
  const earned = part === "val" ? Math.min(VALIDATED_FOR_A_LINK * trainCount, SCORES.test) : 0;
  return Math.max(FEWEST_SOURCES[part], Math.floor(Math.max(SCORES[part], earned) / destinations));
}
