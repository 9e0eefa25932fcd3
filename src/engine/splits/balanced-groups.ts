// Deals whole groups of very different sizes into parts that come near their sizes, and that share the strata out.

import { SPLITS, splitSizes } from "../../spec/defaults/split.js";
import type { DrawnSplit } from "../../spec/job-spec.js";
import { rowsUpTo } from "../graph/block.js";
import { SPLIT_CODES } from "../graph/data.js";
import { keyOf, shuffled } from "../random.js";
import { mostSeen } from "./earlier-parts.js";

const { none, train, val, test } = SPLIT_CODES;

interface Group {
  size: number;
  /** Its items, by stratum. */
  strata: Map<number, number>;
  /** The most that a stored model saw of it. */
  earlier: number;
  part?: number;
}

/** The groups that each part has so far, by SPLIT_CODES. */
class Deal {
  private readonly filled = [0, 0, 0, 0];
  private readonly strata = this.filled.map(() => new Map<number, number>());
  private readonly totals = new Map<number, number>();
  /** The parts that are to get anything. */
  readonly open: number[];

  constructor(
    groups: Group[],
    private readonly wanted: number[],
  ) {
    for (const group of groups) addCounts(this.totals, group, 1);
    this.open = [train, val, test, none].filter((part) => wanted[part] > 0);
  }

  place(group: Group, part: number): void {
    if (group.part !== undefined) this.count(group, group.part, -1);
    this.count(group, part, 1);
    group.part = part;
  }

  isFull(part: number): boolean {
    return this.filled[part] >= this.wanted[part];
  }

  hasRoom({ size }: Group, part: number): boolean {
    return this.filled[part] + size <= this.wanted[part];
  }

  /** Of those with room, the one that most lacks the group's strata. Without room, the one that is overfilled least. */
  bestPart(group: Group): number {
    const roomy = this.open.filter((part) => this.hasRoom(group, part));
    const fullness = (part: number): number => {
      if (roomy.length === 0) return (this.filled[part] + group.size / 2) / this.wanted[part];
      let total = 0;
      for (const [stratum, count] of group.strata)
        total += (count * ((this.strata[part].get(stratum) ?? 0) + count / 2)) / (this.totals.get(stratum) ?? 1);
      return total / this.wanted[part];
    };
    return (roomy.length > 0 ? roomy : this.open).reduce((best, part) =>
      fullness(part) < fullness(best) ? part : best,
    );
  }

  /** Moves the smallest groups that will do into a part that has fewer than `fewest` strata. */
  vary(groups: Group[], part: number, fewest: number): void {
    const held = this.strata[part];
    while (held.size < Math.min(fewest, this.totals.size)) {
      const movable = groups.filter(
        (group) => [...group.strata.keys()].some((stratum) => !held.has(stratum)) && this.canSpare(group, fewest),
      );
      if (movable.length === 0) return;
      this.place(
        movable.reduce((best, group) => (group.size < best.size ? group : best)),
        part,
      );
    }
  }

  private canSpare({ part = none, strata, earlier }: Group, fewest: number): boolean {
    if (part === none) return true;
    const held = this.strata[part];
    const lost = [...strata].filter(([stratum, count]) => held.get(stratum) === count).length;
    return earlier !== train && (lost === 0 || held.size - lost >= fewest);
  }

  private count(group: Group, part: number, sign: number): void {
    this.filled[part] += sign * group.size;
    addCounts(this.strata[part], group, sign);
  }
}

function addCounts(counts: Map<number, number>, { strata }: Group, sign: number): void {
  for (const [stratum, count] of strata) {
    const total = (counts.get(stratum) ?? 0) + sign * count;
    if (total > 0) counts.set(stratum, total);
    else counts.delete(stratum);
  }
}

/**
 * One of SPLIT_CODES for each item. Items with one number in `groupOf` share a part. A group with an item that was
 * trained on `earlier` goes to training, and one that was held out keeps its part while that has room.
 */
export function partsOfGroups(
  groupOf: Int32Array,
  strata: Int32Array,
  spec: DrawnSplit,
  earlier?: Uint8Array,
): Uint8Array {
  const byNumber = new Map<number, Group>();
  const ofItems = Array.from(groupOf, (number, item) => {
    const group = byNumber.get(number) ?? { size: 0, strata: new Map<number, number>(), earlier: none };
    byNumber.set(number, group);
    group.size++;
    group.strata.set(strata[item], (group.strata.get(strata[item]) ?? 0) + 1);
    group.earlier = mostSeen(group.earlier, earlier?.[item] ?? none);
    return group;
  });
  const listed = [...byNumber.values()];
  const groups = Array.from(shuffled(rowsUpTo(listed.length), keyOf(spec.seed, "split")), (i) => listed[i]);
  const sizes = splitSizes(spec, groupOf.length);
  const deal = new Deal(groups, [
    groupOf.length - sizes.train - sizes.val - sizes.test,
    sizes.train,
    sizes.val,
    sizes.test,
  ]);

  for (const group of groups)
    if (group.earlier === train || (group.earlier !== none && !deal.isFull(group.earlier)))
      deal.place(group, group.earlier);

  // A group that would be most of a held-out part is trained on if it fits. Lone items come last, and fill the gaps.
  const heldOut = [sizes.val, sizes.test].filter((size) => size > 0);
  const isLarge = ({ size }: Group): boolean => size > 1 && 2 * size > Math.min(...heldOut);
  const urgency = (group: Group): number =>
    group.size > Math.max(1, ...heldOut) ? 1 + group.size : Number(isLarge(group)) + Number(group.size > 1);
  for (const group of groups.filter(({ part }) => part === undefined).sort((a, b) => urgency(b) - urgency(a)))
    deal.place(group, isLarge(group) && deal.hasRoom(group, train) ? train : deal.bestPart(group));

  for (const fewest of [1, 2])
    for (const name of SPLITS) if (sizes[name] >= fewest) deal.vary(groups, SPLIT_CODES[name], fewest);
  return Uint8Array.from(ofItems, ({ part = none }) => part);
}
