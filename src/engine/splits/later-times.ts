// A time split for a job that goes on from a stored model. The examples that are later than its training are shared out
// in thirds, so that the job learns from some of them, and is validated and tested on none that the weights have seen.
//
//   the usual split    train train train train train train  val   val   test  test
//   the stored model   seen  seen  seen  seen  seen  seen  seen
//   this job           train train train train train train train train  val   test

import { FEWEST_COMPARED } from "../../spec/comparison.js";
import { LATER_SHARES, type SplitName } from "../../spec/defaults/split.js";
import { SPLIT_CODES } from "../graph/data.js";
import { firstLater, justAfter } from "../graph/timeline.js";

export interface TrainedItems {
  /** The latest of their times. */
  until: number;
  /** How long after its time a target is known. */
  delay: number;
}

/** `earlier` has one of SPLIT_CODES for each time. */
export function trainedItems(times: Float64Array, earlier?: Uint8Array, delay = 0): TrainedItems | undefined {
  if (!earlier) return undefined;
  const isTrained = (time: number, i: number): boolean => earlier[i] === SPLIT_CODES.train && Number.isFinite(time);
  return {
    until: times.reduce((last, time, i) => (isTrained(time, i) ? Math.max(last, time) : last), -Infinity),
    delay,
  };
}

/** The parts' `starts`, moved if they hold out a trained time. A lone later time is the validation part, and leaves no test. */
export function afterTraining(
  sorted: Float64Array,
  starts: Record<SplitName, number>,
  { until, delay }: TrainedItems,
): Record<SplitName, number> {
  const { length } = sorted;
  const placeAfter = (time: number): number => firstLater(sorted, time, 0, length);
  const first = placeAfter(until);
  if (Math.min(starts.val, starts.test) > until || first === length) return starts;
  // Test examples within the delay of the last validated one cannot be compared, so the test part gets them on top.
  const gap = length - placeAfter(until + delay) >= LATER_SHARES * FEWEST_COMPARED.examples ? delay : 0;
  const share = Math.ceil((length - placeAfter(until + gap)) / LATER_SHARES);
  const lastShare = sorted[length - share];
  if (starts.test === Infinity) return { ...starts, val: lastShare };
  const hasValidation = starts.val < starts.test;
  const earliest = sorted[hasValidation ? placeAfter(sorted[first]) : first] ?? Infinity;
  const test = Math.max(Math.max(starts.test, lastShare) - gap, earliest);
  const end = earliest === Infinity ? length : placeAfter(-justAfter(-test));
  return { ...starts, val: hasValidation ? sorted[Math.max(first, end - share)] : test, test };
}
