// Neighbour sampling: min(fanout, degree) in-edges for each destination, uniformly and without replacement.
import type { StoredRelation } from "../graph/whole.js";
import type { DrawnEdges } from "./block-builder.js";
import { inEdges, loops } from "./in-edges.js";

/** A fanout of −1 keeps every edge. */
export function drawNeighbors(
  relation: StoredRelation,
  destinations: Int32Array,
  fanout: number,
  key: number,
): DrawnEdges {
  const edges = inEdges(relation, destinations);
  const { degrees } = edges;
  const offsets = new Int32Array(degrees.length + 1);
  for (let i = 0; i < degrees.length; i++)
    offsets[i + 1] = offsets[i] + (fanout < 0 ? degrees[i] : Math.min(fanout, degrees[i]));
  const sources = new Int32Array(offsets[degrees.length]);
  loops().pickNeighbors({ ...edges, offsets, sources, key });
  return { offsets, sources };
}
