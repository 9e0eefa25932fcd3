// When the nodes of a link's two ends came to be, and when each got its first edge.

import { relationKey, rowsUpTo } from "../../graph/block.js";
import { columnNames } from "../../graph/columns/cells.js";
import type { GraphData, NodeSet } from "../../graph/data.js";
import type { Withheld } from "../../graph/drawable.js";
import { pairsOf } from "../../graph/pairs.js";
import { justAfter } from "../../graph/timeline.js";
import { wholeGraph } from "../../graph/whole.js";
import type { History } from "../../network/subgraph/description.js";
import { asTable, timesOf } from "../../network/subgraph/table.js";

/** By type and node. */
export type NodeTimes = Record<string, Float64Array>;

/** For each of the dataset's relations, its rows' times, if it has any. `places` are those of the history's relations. */
export function edgeTimesOf(
  data: GraphData,
  { times, relations }: Pick<History, "times" | "relations">,
  places: number[],
): (Float64Array | undefined)[] {
  return data.relations.map((relation, r) => {
    const key = relationKey(relations[places.indexOf(r)]);
    return times[key] === undefined ? undefined : timesOf(asTable(relation, key), times[key]);
  });
}

/** From when each node has an edge that a pair may read; +∞ if never. */
export function firstEdgeTimes(
  data: GraphData,
  edgeTimes: (Float64Array | undefined)[],
  withheld: Withheld = [],
): NodeTimes {
  const firsts = Object.fromEntries(
    data.nodeTypes.map(({ name, count }) => [name, new Float64Array(count).fill(Infinity)]),
  );
  for (const [r, relation] of wholeGraph(data).relations.entries()) {
    const { sources, destinations } = pairsOf(relation);
    const ofSources = firsts[relation.src];
    const ofDestinations = firsts[relation.dst];
    for (let e = 0; e < sources.length; e++) {
      if (withheld[r]?.[e]) continue;
      const time = edgeTimes[r]?.[e] ?? -Infinity;
      if (time < ofSources[sources[e]]) ofSources[sources[e]] = time;
      if (time < ofDestinations[destinations[e]]) ofDestinations[destinations[e]] = time;
    }
  }
  for (const times of Object.values(firsts)) times.set(times.map(justAfter));
  return firsts;
}

/** Nothing is known of such nodes but their edges, so each exists from its first. */
export const isMadeFromEdges = (nodes: NodeSet): boolean => columnNames(nodes).length === 0;

/** From when each node exists; +∞ if never. `column` holds the nodes' own times. */
export function birthTimes(nodes: NodeSet, column: string | undefined, firstEdges: Float64Array): Float64Array {
  if (column !== undefined) return timesOf(nodes, column).map((time) => (Number.isNaN(time) ? Infinity : time));
  return isMadeFromEdges(nodes) ? firstEdges : new Float64Array(nodes.count).fill(-Infinity);
}

/** Nodes in order of birth, and then of their ids, so that no later row moves them. Those of any time are a prefix. */
export interface Catalogue {
  nodes: Int32Array;
  /** Rising. */
  births: Float64Array;
  /** By node. */
  places: Int32Array;
}

export function catalogueOf(births: Float64Array, idOf: (node: number) => string): Catalogue {
  const ids = Array.from(births, (_, node) => idOf(node));
  const nodes = rowsUpTo(births.length).sort((a, b) => births[a] - births[b] || (ids[a] < ids[b] ? -1 : 1));
  const places = new Int32Array(nodes.length);
  for (const [place, node] of nodes.entries()) places[node] = place;
  return { nodes, births: Float64Array.from(nodes, (node) => births[node]), places };
}
