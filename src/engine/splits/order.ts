// Gives each of a list of items its part of a split, at random, by group or by time.

import { namesHeldOutTimes, refuseSplit, SPLITS, type SplitName, splitSizes } from "../../spec/defaults/split.js";
import type { DrawnSplit, SplitSpec } from "../../spec/job-spec.js";
import { parseTime } from "../../spec/times.js";
import { rowsUpTo } from "../graph/block.js";
import { SPLIT_CODES } from "../graph/data.js";
import { keyOf, shuffled } from "../random.js";
import { dealAgain, mostSeen } from "./earlier-parts.js";
import { afterTraining, type TrainedItems } from "./later-times.js";

/** One of SPLIT_CODES for each item. `order` lists them all, and without `earlier` parts each part takes a run of it. */
export function partsInOrder(order: Int32Array, spec: DrawnSplit, earlier?: Uint8Array): Uint8Array {
  const parts = new Uint8Array(order.length);
  const sizes = splitSizes(spec, order.length);
  if (sizes.train + sizes.val + sizes.test > order.length || SPLITS.some((name) => sizes[name] < 0))
    throw refuseSplit(
      `The split asks for more than the ${order.length} distinct items that there are. Lower its sizes.`,
    );
  const before = new Uint8Array(order.length);
  for (let i = 0; earlier && i < order.length; i++) before[i] = earlier[order[i]];
  const mayGrow = spec.train.count === undefined && sizes.train + sizes.val + sizes.test === order.length;
  const dealt = dealAgain(before, sizes, mayGrow);
  for (let i = 0; i < order.length; i++) parts[order[i]] = dealt[i];
  return parts;
}

/**
 * Whole groups, in random order, each to the part that is furthest below its size. An item of group −1 is one alone.
 * Before that, a group with an item that was trained on `earlier` goes to training, and one that was held out keeps its
 * part while that has room.
 */
export function partsByGroup(
  groups: Int32Array,
  spec: SplitSpec & { kind: "group" },
  earlier?: Uint8Array,
): Uint8Array {
  let count = groups.reduce((most, group) => Math.max(most, group + 1), 0);
  const groupOf = groups.map((group) => (group < 0 ? count++ : group));
  const members = new Int32Array(count);
  const partOf = new Uint8Array(count);
  for (const group of groupOf) members[group]++;
  const sizes = splitSizes(spec, groups.length);
  const wanted = [groups.length - sizes.train - sizes.val - sizes.test, sizes.train, sizes.val, sizes.test];
  const filled = wanted.map(() => 0);
  const open = [SPLIT_CODES.train, SPLIT_CODES.val, SPLIT_CODES.test, SPLIT_CODES.none].filter(
    (code) => wanted[code] > 0,
  );
  const order = shuffled(rowsUpTo(count), keyOf(spec.seed, "split"));
  earlier?.forEach((part, item) => {
    partOf[groupOf[item]] = mostSeen(partOf[groupOf[item]], part);
  });
  for (const group of order) {
    const part = partOf[group];
    if (part === SPLIT_CODES.none) continue;
    if (part === SPLIT_CODES.train || filled[part] < wanted[part]) filled[part] += members[group];
    else partOf[group] = SPLIT_CODES.none;
  }
  for (const group of order) {
    if (partOf[group] !== SPLIT_CODES.none) continue;
    partOf[group] = open.reduce((best, code) =>
      filled[code] / wanted[code] < filled[best] / wanted[best] ? code : best,
    );
    filled[partOf[group]] += members[group];
  }
  return Uint8Array.from(groupOf, (group) => partOf[group]);
}

/**
 * The earliest time of each part. Items of one time stay together, in the later part. Held-out parts
 * that are given by size start after the items that a stored model was `trained` on, if any time is that late.
 */
export function partStarts(
  times: Float64Array,
  spec: SplitSpec & { kind: "time" },
  trained?: TrainedItems,
): Record<SplitName, number> {
  const sorted = times.toSorted();
  const sizes = splitSizes({ train: spec.train ?? {}, val: spec.val ?? {}, test: spec.test ?? {} }, sorted.length);
  const starts = { train: -Infinity, val: Infinity, test: Infinity };
  let end = sorted.length;
  let asked = sorted.length;
  for (const name of SPLITS.toReversed()) {
    const { from } = spec[name] ?? { from: -Infinity };
    asked = from === undefined ? asked - sizes[name] : Number.NaN;
    const start = typeof from === "string" ? (parseTime(from) ?? Number.NaN) : from;
    // What ties moved into a later part comes off this one, unless that part's size was never known.
    const first = Number.isNaN(asked) ? end - sizes[name] : Math.min(asked, end - Number(sizes[name] > 0));
    starts[name] = start ?? (first >= sorted.length ? Infinity : sorted[Math.max(0, first)]);
    while (end > 0 && sorted[end - 1] >= starts[name]) end--;
  }
  const late = SPLITS.find((name) => spec[name]?.from !== undefined && starts[name] > sorted[sorted.length - 1]);
  if (late)
    throw refuseSplit(
      `No time reaches split.${late}.from. Give an earlier one, as a date or a number like the column's.`,
    );
  if (spec.val?.from !== undefined && starts.val >= starts.test)
    throw refuseSplit(
      "The test part would start before split.val.from. Give split.test a later `from`, or a smaller size.",
    );
  return trained && !namesHeldOutTimes(spec) ? afterTraining(sorted, starts, trained) : starts;
}

export const partAt = (time: number, starts: Record<SplitName, number>): number =>
  SPLIT_CODES[SPLITS.findLast((name) => time >= starts[name]) ?? "none"];
