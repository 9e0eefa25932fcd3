// A list forecast's data at one time: the items that exist, how popular they are, and what each entity has had.

import { sum } from "../../../spec/sums.js";
import { firstLater } from "../../graph/timeline.js";
import type { ItemHistory } from "../ranking/history.js";
import { POPULAR_SPANS, popularityOver } from "../ranking/history.js";
import type { Catalogue } from "../ranking/timed-nodes.js";

export const POPULARITY_INPUTS = POPULAR_SPANS.length;

export interface ListData {
  history: ItemHistory;
  catalogue: Catalogue;
  /** In seconds. */
  window: number;
  /** Whether what an entity had before is an answer. */
  repeats: boolean;
  /** Whether entities are items too. */
  sameType: boolean;
}

/** An item's place is its place in the catalogue, where those that exist come first. */
export class Snapshot {
  readonly history: ItemHistory;
  readonly window: number;
  /** The nodes that exist, by place. */
  readonly items: Int32Array;
  /** For each span: the mean of the items' rows. */
  private meanRows?: number[];

  constructor(
    readonly data: ListData,
    readonly time: number,
  ) {
    const { nodes, births } = data.catalogue;
    this.history = data.history;
    this.window = data.window;
    this.items = nodes.subarray(0, firstLater(births, time, 0, births.length));
  }

  /** −1 for an item that does not exist yet. */
  placeOf(item: number): number {
    const place = this.data.catalogue.places[item];
    return place < this.items.length ? place : -1;
  }

  /** The rising places of some items, without repeats and without those that do not exist. */
  placesOf(items: Iterable<number>): Int32Array {
    const places = Int32Array.from(new Set(items)).map((item) => this.placeOf(item));
    return places.filter((place) => place >= 0).sort();
  }

  /** The places of all that an entity has had. */
  known(entity: number): Int32Array {
    return this.placesOf(this.history.rowsOf(entity, -Infinity, this.time).items);
  }

  /** An entity's own place, if it is an item that it never had. It is then not offered to itself. */
  selfOf(entity: number): number[] {
    if (!this.data.sameType || this.placeOf(entity) < 0) return [];
    return this.history.rowsOf(entity, -Infinity, this.time).items.includes(entity) ? [] : [this.placeOf(entity)];
  }

  /** The right answer: the items of an entity's next window. Some may not exist yet. */
  wanted(entity: number): Set<number> {
    const { history, time, window } = this;
    const items = new Set(history.rowsOf(entity, time, time + window).items);
    if (items.size > 0 && !this.data.repeats)
      for (const item of history.rowsOf(entity, -Infinity, time).items) items.delete(item);
    return items;
  }

  /** [items, POPULARITY_INPUTS]: the logarithm of each item's rows over those of the mean item. */
  popularity(items: Int32Array): Float32Array {
    this.meanRows ??= POPULAR_SPANS.map(
      (span) => this.items.reduce((rows, item) => rows + popularityOver(this, item, span), 0) / this.items.length,
    );
    const inputs = new Float32Array(items.length * POPULAR_SPANS.length);
    for (const [i, item] of items.entries())
      for (const [s, span] of POPULAR_SPANS.entries())
        inputs[i * POPULAR_SPANS.length + s] = Math.log(popularityOver(this, item, span) / this.meanRows[s]);
    return inputs;
  }
}

/** Examples of one time. */
export interface ListWindow {
  snapshot: Snapshot;
  entities: Int32Array;
}

export const countExamples = (windows: ListWindow[]): number => sum(windows.map(({ entities }) => entities.length));
