// Scores pairs as of one time: by their vectors, their habits and what they have in common. Evaluations and predictions
// both come from here.

import type { NeighborWeight } from "../../../spec/job-result.js";
import type { Tensor } from "../../tensor/tensor.js";
import { tidy } from "../../tensor/tensor.js";
import { type CloseItems, type ClosePairs, closePairScorer } from "../ranking/close-pairs.js";
import type { RepeatScores } from "../ranking/repeat-scores.js";
import { dotScorer, type LinkScorer } from "../ranking/scorer.js";
import { neighborBonuses } from "./neighbor-weights.js";
import type { PairStatistics } from "./pair-statistics.js";
import type { TimedHead } from "./timed-head.js";
import { type LinkPast, linkHabits, partnersIn } from "./timed-past.js";

const SOURCES_AT_ONCE = 512;

/** The nodes that are asked about, and those that they are offered. A scorer numbers the first by their places in `nodes`. */
export interface Sides {
  asked: { nodes: Int32Array; vectors: Tensor; rows: Int32Array };
  /** `rowOf` is −1 for a node that is not among them. */
  offered: { vectors: Tensor; rowOf(node: number): number };
  /** The asked nodes are destinations. */
  turned?: boolean;
}

/** From close pairs of nodes to those of places in `asked` and of rows. */
export const renumbered =
  (closeTo: ClosePairs, asked: Int32Array, rowOf: (node: number) => number): ClosePairs =>
  (place) => {
    const close = closeTo(asked[place]);
    const items = new Int32Array(close.items.length);
    const bonuses = new Float32Array(items.length);
    let count = 0;
    for (let i = 0; i < items.length; i++) {
      items[count] = rowOf(close.items[i]);
      if (items[count] >= 0) bonuses[count++] = close.bonuses[i];
    }
    return { items: items.subarray(0, count), bonuses: bonuses.subarray(0, count) };
  };

/** By asked node: the bonus of each offered row that it was linked to. */
function habitBonuses(bonusesOf: RepeatScores, past: LinkPast, sides: Sides): Map<number, Map<number, number>> {
  const { asked, offered, turned } = sides;
  const askedRows = new Map(Array.from(asked.nodes, (node, place) => [node, asked.rows[place]]));
  const askedEnd = { vectors: asked.vectors, rowOf: (node: number): number => askedRows.get(node) ?? -1 };
  const from = turned ? offered : askedEnd;
  const to = turned ? askedEnd : offered;
  const nodes = [...askedRows.keys()];
  const linked = turned ? new Set(nodes.flatMap((node) => [...partnersIn(past, node, true)])) : nodes;
  const all = Int32Array.from(linked).filter((node) => from.rowOf(node) >= 0);
  const found = new Map(nodes.map((node) => [node, new Map<number, number>()]));
  for (let first = 0; first < all.length; first += SOURCES_AT_ONCE) {
    const piece = all.subarray(first, first + SOURCES_AT_ONCE);
    const habits = linkHabits(past, piece, (node) => to.rowOf(node) >= 0);
    if (habits.sources.length === 0) continue;
    const sources = habits.sources.map((place) => piece[place]);
    const rows = { sources: sources.map(from.rowOf), destinations: habits.destinations.map(to.rowOf) };
    tidy(() => {
      const bonuses = bonusesOf({ queries: from.vectors, catalogue: to.vectors }, { ...habits, ...rows }).dataSync();
      const owners = turned ? habits.destinations : sources;
      const partners = turned ? rows.sources : rows.destinations;
      for (const [pair, node] of owners.entries()) found.get(node)?.set(partners[pair], bonuses[pair]);
    });
  }
  return found;
}

/** An item that has both bonuses gets their sum. */
function withBonuses(more: Map<number, number> | undefined, close?: CloseItems): CloseItems {
  const left = new Map(more);
  const count = close?.items.length ?? 0;
  const items = new Int32Array(count + left.size);
  const bonuses = new Float32Array(items.length);
  for (let i = 0; close && i < count; i++) {
    const item = close.items[i];
    items[i] = item;
    bonuses[i] = close.bonuses[i] + (left.get(item) ?? 0);
    left.delete(item);
  }
  items.set([...left.keys()], count);
  bonuses.set([...left.values()], count);
  return { items: items.subarray(0, count + left.size), bonuses: bonuses.subarray(0, count + left.size) };
}

/** The scorer under any weight of the `neighbors` decoder. By default it is the model's. */
export type TimedScorers = (weight?: NeighborWeight) => LinkScorer;

/** `statistics` are those of the past. */
export function timedScorers(head: TimedHead, past: LinkPast, statistics: PairStatistics, sides: Sides): TimedScorers {
  const { asked, offered, turned } = sides;
  const vectors = { queries: asked.vectors, catalogue: offered.vectors };
  const habits = head.repeatBonuses && habitBonuses(head.repeatBonuses, past, sides);
  return (chosen = head.neighbors?.chosen) => {
    const common = chosen?.weight
      ? renumbered(neighborBonuses(statistics, chosen, turned), asked.nodes, offered.rowOf)
      : undefined;
    const closeTo = habits ? (place: number) => withBonuses(habits.get(asked.nodes[place]), common?.(place)) : common;
    return closeTo ? closePairScorer(vectors, closeTo, asked.rows) : dotScorer(vectors, asked.rows);
  };
}
