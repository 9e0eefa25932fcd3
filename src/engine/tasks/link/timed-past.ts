// The links of one relation that are earlier than a time, as a timed model's head reads them.

import { sum } from "../../../spec/sums.js";
import { rowsUpTo } from "../../graph/block.js";
import type { Pairs } from "../../graph/pairs.js";
import { firstLater } from "../../graph/timeline.js";
import type { Clock } from "../../native/sheet-binding.js";
import { HABIT_INPUTS, habitsOf } from "../ranking/habits.js";
import type { Past } from "../ranking/history.js";
import type { Catalogue } from "../ranking/timed-nodes.js";
import { itemKnnBytes } from "./item-knn.js";
import type { Adjacency, KnownLinks, LinkSizes } from "./known-links.js";

/** In the time that the training links span. A window is then about two batches, and half the validation part. */
const WINDOWS = 16;

export const windowOf = ({ span }: Clock): number => span / WINDOWS;

/** Its history has each link from just after its time, so no link is part of its own past. */
export interface LinkPast extends Past {
  sizes: LinkSizes;
  /** An order of the destinations that no later row moves. Without it, their numbers break ties. */
  order?: Pick<Catalogue, "nodes" | "places">;
}

/** The destination of each of a source's links, or with `turned` the source of each of a destination's. */
export const partnersIn = ({ history, time }: Past, node: number, turned = false): Int32Array =>
  turned ? history.entitiesOf(node, time) : history.rowsOf(node, -Infinity, time).items;

/** Pairs that were linked before: a source by its place in some list, and a destination. */
export interface LinkHabits extends Pairs {
  /** [pairs, HABIT_INPUTS] */
  inputs: Float32Array;
}

/** Of `sources`, in their order, with the destinations that are wanted. No loop is a habit. */
export function linkHabits(
  past: LinkPast,
  sources: Int32Array,
  isWanted = (_node: number): boolean => true,
): LinkHabits {
  const { order, sizes } = past;
  const habits = habitsOf({ ...past, placeOf: (node) => order?.places[node] ?? node }, sources);
  const nodes = habits.destinations.map((place) => order?.nodes[place] ?? place);
  const kept = rowsUpTo(nodes.length).filter(
    (pair) => isWanted(nodes[pair]) && !(sizes.sameType && nodes[pair] === sources[habits.sources[pair]]),
  );
  const inputs = new Float32Array(kept.length * HABIT_INPUTS);
  for (const [i, pair] of kept.entries())
    inputs.set(habits.inputs.subarray(pair * HABIT_INPUTS, (pair + 1) * HABIT_INPUTS), i * HABIT_INPUTS);
  return { sources: kept.map((pair) => habits.sources[pair]), destinations: kept.map((pair) => nodes[pair]), inputs };
}

/** A partner counts 1 / (LATEST + the source's links since its last), which suits a short past and a long one alike. */
const LATEST = 3;

/** A source's partners, by how lately it had them. Within one type, one that only linked to it counts as the mean does. */
function recencyWeights({ history, time }: Past): KnownLinks["weightOf"] {
  const found = new Map<number, Map<number, number>>();
  function weightsOf(source: number): Map<number, number> {
    const { items, times } = history.rowsOf(source, -Infinity, time);
    const weights = new Map<number, number>();
    for (const [row, item] of items.entries())
      weights.set(item, 1 / (LATEST + items.length - firstLater(times, times[row], row, items.length)));
    const mean = sum([...weights.values()]) / weights.size;
    for (const [item, weight] of weights) weights.set(item, weight / mean);
    found.set(source, weights);
    return weights;
  }
  return (source, partner) => (found.get(source) ?? weightsOf(source)).get(partner) ?? 1;
}

/** Each node's partners are found when they are first needed, so a new time costs nothing for the rest of the graph. */
export function linksKnownIn(past: LinkPast, favoursRecent = false): KnownLinks {
  const { sizes } = past;
  function distinct(partnersOf: (node: number) => Iterable<number>): Adjacency {
    const found = new Map<number, Int32Array>();
    return (node) => {
      const partners = found.get(node) ?? Int32Array.from(new Set(partnersOf(node)));
      found.set(node, partners);
      return partners;
    };
  }
  const forth = (node: number): Int32Array => partnersIn(past, node);
  const weightOf = favoursRecent ? recencyWeights(past) : undefined;
  const back = (node: number): Int32Array => partnersIn(past, node, true);
  if (!sizes.sameType) return { sizes, ofSource: distinct(forth), ofDestination: distinct(back), weightOf };
  const neighbors = distinct((node) => [...forth(node), ...back(node)].filter((other) => other !== node));
  return { sizes, ofSource: neighbors, ofDestination: neighbors, weightOf };
}

/** A node's list of partners, and a few sums. */
const NODE_BYTES = 256;
/** A link at both its ends, and its weight. */
const LINK_BYTES = 56;

/** What the statistics of `linksKnownIn` hold, at most. */
export const statisticsBytes = ({ sources, destinations, sameType }: LinkSizes, links: number): number =>
  LINK_BYTES * links + NODE_BYTES * (sources + destinations) + (sameType ? 0 : itemKnnBytes(destinations));
