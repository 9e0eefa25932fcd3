// Neighbour sampling: min(fanout, degree) in-edges for each destination, without replacement.
import type { DrawnEdges } from "../graph/block.js";
import type { StoredRelation } from "../graph/whole.js";
import { inEdges, loops } from "./in-edges.js";

const knownPeaks = new WeakMap<Float32Array, Float32Array>();

/** Of a weighted relation: the weight of each node's heaviest in-edge. Always the same array. */
export function peakWeights({ offsets, weights }: StoredRelation): Float32Array | undefined {
  if (!weights) return undefined;
  if (!knownPeaks.has(weights)) {
    const peaks = new Float32Array(offsets.length - 1);
    for (let v = 0, e = 0; v < peaks.length; v++)
      for (; e < offsets[v + 1]; e++) if (weights[e] > peaks[v]) peaks[v] = weights[e];
    knownPeaks.set(weights, peaks);
  }
  return knownPeaks.get(weights);
}

/** A fanout of −1 keeps every edge. The relation's weights, if any, bias the draw and are not passed on. */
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
  const drawn = { offsets, sources: new Int32Array(offsets[degrees.length]) };
  loops().pickNeighbors({ ...edges, ...drawn, key, peaks: fanout > 0 ? peakWeights(relation) : undefined });
  return drawn;
}
