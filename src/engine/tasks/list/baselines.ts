// The lists that need no training.

import { rowsUpTo } from "../../graph/block.js";
import { LIST_LENGTH } from "../ranking/list-scores.js";
import type { Snapshot } from "./snapshot.js";

/** An entity's best items, as nodes. */
type Lister = (entity: number) => number[];

/**
 * `popular` offers the items with the most rows so far. `last` offers those of the entity's own last window, the most
 * frequent first, and fills up with the popular ones.
 */
export function baselineListers(snapshot: Snapshot): Record<string, Lister> {
  const { history, items, time, window } = snapshot;
  const rows = items.map((item) => history.countOf(item, -Infinity, time));
  const byPopularity = (a: number, b: number): number => rows[b] - rows[a] || a - b;
  const popular = rowsUpTo(items.length).sort(byPopularity);

  function filledUp(entity: number, first: number[]): number[] {
    const places = first.slice(0, LIST_LENGTH);
    const taken = new Set([
      ...places,
      ...snapshot.selfOf(entity),
      ...(snapshot.data.repeats ? [] : snapshot.known(entity)),
    ]);
    for (let i = 0; i < popular.length && places.length < LIST_LENGTH; i++)
      if (!taken.has(popular[i])) places.push(popular[i]);
    return places.map((place) => items[place]);
  }

  function last(entity: number): number[] {
    const counts = new Map<number, number>();
    for (const item of history.rowsOf(entity, time - window, time).items) {
      const place = snapshot.placeOf(item);
      if (place >= 0) counts.set(place, (counts.get(place) ?? 0) + 1);
    }
    const had = [...counts].sort(([a, ofA], [b, ofB]) => ofB - ofA || byPopularity(a, b));
    return filledUp(
      entity,
      had.map(([place]) => place),
    );
  }

  return { popular: (entity) => filledUp(entity, []), ...(snapshot.data.repeats && { last }) };
}
