// Neighbour sampling: min(fanout, degree) in-edges for each destination, uniformly and without replacement.
import type { StoredRelation } from "../graph/whole.js";
import { below, hash } from "../random.js";
import type { DrawnEdges } from "./block-builder.js";

/** Up to this many picks, searching them is quicker than a set. */
const SHORT_LIST = 48;

/** Floyd's algorithm: `count` distinct edges of the `degree` that start at `first`, written from `at` on. */
function pickDistinct(picks: Int32Array, at: number, count: number, first: number, degree: number, key: number): void {
  const taken = count > SHORT_LIST ? new Set<number>() : undefined;
  for (let i = 0; i < count; i++) {
    const newest = degree - count + i;
    let pick = first + below(key, i, newest + 1);
    if (taken) {
      if (taken.has(pick)) pick = first + newest;
      taken.add(pick);
    } else {
      for (let j = at; j < at + i; j++) if (picks[j] === pick) pick = first + newest;
    }
    picks[at + i] = pick;
  }
}

/** A fanout of −1 keeps every edge. */
export function drawNeighbors(
  relation: StoredRelation,
  destinations: Int32Array,
  fanout: number,
  key: number,
): DrawnEdges {
  const { offsets: starts, sources: stored } = relation;
  const offsets = new Int32Array(destinations.length + 1);
  for (let i = 0; i < destinations.length; i++) {
    const degree = starts[destinations[i] + 1] - starts[destinations[i]];
    offsets[i + 1] = offsets[i] + (fanout < 0 ? degree : Math.min(fanout, degree));
  }

  const sources = new Int32Array(offsets[destinations.length]);
  for (let i = 0; i < destinations.length; i++) {
    const v = destinations[i];
    const first = starts[v] | 0;
    const degree = (starts[v + 1] | 0) - first;
    const at = offsets[i];
    const count = offsets[i + 1] - at;
    if (count < degree) pickDistinct(sources, at, count, first, degree, hash(key, v));
    else for (let j = 0; j < count; j++) sources[at + j] = first + j;
  }
  // In a loop of their own, many of these scattered reads are in flight at once.
  for (let e = 0; e < sources.length; e++) sources[e] = stored[sources[e]];
  return { offsets, sources };
}
