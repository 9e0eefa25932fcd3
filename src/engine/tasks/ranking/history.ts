// Who had what, indexed by time: each entity's items, and each item's rows.

import { rowsUpTo } from "../../graph/block.js";
import type { TimedEntries } from "../../graph/timeline.js";
import { firstLater, Timeline } from "../../graph/timeline.js";

/** Row i says that entities[i] had items[i] at times[i]. */
export interface ItemRows {
  entities: Int32Array;
  items: Int32Array;
  times: Float64Array;
  /** Their rows in their table, where those are not their places here. */
  rows?: Int32Array;
}

export interface NodeCounts {
  entities: number;
  items: number;
}

function entriesOf(destinations: Int32Array, sources: Int32Array, { times, rows }: ItemRows): TimedEntries {
  const ties = rowsUpTo(times.length);
  return { destinations, sources, times, rows: rows ?? ties, ties };
}

/** A node's entries with a time in (after, upTo]. */
function rangeOf({ starts, ends, times }: Timeline, node: number, after: number, upTo: number): [number, number] {
  const to = firstLater(times, upTo, starts[node], ends[node]);
  return [firstLater(times, after, starts[node], to), to];
}

export class ItemHistory {
  private readonly byEntity: Timeline;
  private readonly byItem: Timeline;

  constructor(rows: ItemRows, counts: NodeCounts) {
    const { entities, items } = rows;
    this.byEntity = new Timeline(counts.entities, entriesOf(entities, items, rows));
    this.byItem = new Timeline(counts.items, entriesOf(items, entities, rows));
  }

  get bytes(): number {
    return this.byEntity.bytes + this.byItem.bytes;
  }

  /** Runs `use` with more rows, and with nodes up to `counts`. */
  withRows<T>(rows: ItemRows, counts: NodeCounts, use: () => T): T {
    const { entities, items } = rows;
    const undo = [
      this.byEntity.extend(counts.entities, entriesOf(entities, items, rows)),
      this.byItem.extend(counts.items, entriesOf(items, entities, rows)),
    ];
    try {
      return use();
    } finally {
      for (const step of undo) step();
    }
  }

  /** Runs `use` without the rows that `isCut`, in the pasts of these entities and items. */
  withoutRows<T>(nodes: Record<keyof NodeCounts, number[]>, isCut: (row: number) => boolean, use: () => T): T {
    const cutIn = (timeline: Timeline, listed: number[]): (() => void)[] =>
      Array.from(new Set(listed), (node) => timeline.cut(node, (entry) => isCut(timeline.rows[entry])));
    const undo = [...cutIn(this.byEntity, nodes.entities), ...cutIn(this.byItem, nodes.items)];
    try {
      return use();
    } finally {
      for (const step of undo) step();
    }
  }

  /** An entity's rows in (after, upTo], the earliest first. */
  rowsOf(entity: number, after: number, upTo: number): Omit<ItemRows, "entities"> {
    const { sources, times } = this.byEntity;
    const [from, to] = rangeOf(this.byEntity, entity, after, upTo);
    return { items: sources.subarray(from, to), times: times.subarray(from, to) };
  }

  /** The entity of each of an item's rows up to a time, the earliest first. */
  entitiesOf(item: number, upTo: number): Int32Array {
    return this.byItem.sources.subarray(...rangeOf(this.byItem, item, -Infinity, upTo));
  }

  /** How many rows an item has in (after, upTo]. */
  countOf(item: number, after: number, upTo: number): number {
    const [from, to] = rangeOf(this.byItem, item, after, upTo);
    return to - from;
  }

  /** Of an item's last row up to a time; −∞ if it has none. */
  lastTime(item: number, upTo: number): number {
    const [from, to] = rangeOf(this.byItem, item, -Infinity, upTo);
    return to > from ? this.byItem.times[to - 1] : -Infinity;
  }

  /** Of an item's first row; +∞ if it has none. */
  firstTime(item: number): number {
    const { starts, ends, times } = this.byItem;
    return ends[item] > starts[item] ? times[starts[item]] : Infinity;
  }
}

/** The rows up to a time, that time included. Ages are counted in windows. */
export interface Past {
  history: ItemHistory;
  time: number;
  window: number;
}

/** In windows: the spans of time over which an item's rows say how popular it is. */
export const POPULAR_SPANS = [0.25, 1, 4, Infinity];
/** The rows that every item is credited with. */
const PRIOR_ROWS = 0.5;

/** An item's rows in the last `span` windows. It is never 0, so it has a logarithm. */
export const popularityOver = ({ history, time, window }: Past, item: number, span: number): number =>
  PRIOR_ROWS + history.countOf(item, time - span * window, time);
