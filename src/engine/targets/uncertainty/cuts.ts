// The thresholds worth choosing among, and the one for a wanted precision or recall.

import Type, { type Static } from "#typebox";
import type { ThresholdGoal } from "../../../spec/requests/threshold.js";
import { sigmoid } from "../../tensor/scalar.js";

const MOST_CUTS = 256;
/** A precision that is measured on fewer alarms may be far off. */
const FEWEST_ALARMS = 20;

/** From this log-odds on there are so many `alarms`, of which `hits` are right. */
export const Cut = Type.Object({
  margin: Type.Number(),
  hits: Type.Integer({ minimum: 1 }),
  alarms: Type.Integer({ minimum: 1 }),
});
export type Cut = Static<typeof Cut>;

/** At most `most`, evenly spaced, with the first and the last. */
export function thinned<Item>(items: Item[], most: number): Item[] {
  if (items.length <= most) return items;
  return Array.from({ length: most }, (_, i) => items[Math.round((i * (items.length - 1)) / (most - 1))]);
}

/** Of cuts by rising recall, those that no other beats in both precision and recall. */
export function frontier(cuts: Cut[]): Cut[] {
  const kept: Cut[] = [];
  for (const cut of cuts.toReversed()) {
    const best = kept.at(-1);
    if (!best || cut.hits * best.alarms > best.hits * cut.alarms) kept.push(cut);
  }
  return thinned(kept.reverse(), MOST_CUTS);
}

/** The last of `cuts` finds every positive. */
export const ratesOf = (cuts: Cut[], { hits, alarms }: Cut): Required<ThresholdGoal> => ({
  precision: hits / alarms,
  recall: hits / cuts[cuts.length - 1].hits,
});

/** Of a frontier: the most recall at that precision, or the most precision at that recall. */
export function cutFor(cuts: Cut[], { precision, recall = 0 }: ThresholdGoal): Cut | undefined {
  if (precision === undefined) return cuts.find((cut) => ratesOf(cuts, cut).recall >= recall);
  return cuts.findLast((cut) => ratesOf(cuts, cut).precision >= precision);
}

/** A precision that cannot be reached gets the most precise cut. */
export const nearestCut = (cuts: Cut[], goal: ThresholdGoal): Cut | undefined => cutFor(cuts, goal) ?? cuts.at(0);

export function outOfReach(cuts: Cut[], { precision }: ThresholdGoal): string {
  const best = ratesOf(cuts, cuts[0]).precision.toFixed(3);
  const probability = sigmoid(cuts[0].margin).toPrecision(3);
  return `No threshold has a precision of ${precision} on the validation part: the best is ${best}, from a probability of ${probability}.`;
}

export function goalWarnings(cuts: Cut[], goal: ThresholdGoal): string[] {
  if (cuts.length === 0)
    return [
      "task.threshold needs validation examples of both classes, so the model has no threshold. Label more, or give a probability.",
    ];
  const cut = cutFor(cuts, goal);
  if (!cut) return [`${outOfReach(cuts, goal)} The model uses that one. Ask for less, or train a better model.`];
  if (goal.precision === undefined || cut.alarms >= FEWEST_ALARMS) return [];
  return [
    `The threshold for a precision of ${goal.precision} passes only ${cut.alarms} of the validation examples, so new ones may fall well short of it. Ask for less, or enlarge split.val.`,
  ];
}
