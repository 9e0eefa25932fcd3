// Neighbour sampling: min(fanout, degree) in-edges for each destination, without replacement.

import { DRAW_OPTIONS } from "../../spec/requests/sampler.js";
import type { DrawnEdges } from "../graph/block.js";
import type { StoredRelation } from "../graph/whole.js";
import { toEdgeIds } from "../graph/whole.js";
import type { Span, SpanInEdges } from "../native/cuda-binding.js";
import type { Gpu } from "../tensor/cuda/gpu.js";
import { inEdges, loops } from "./in-edges.js";
import type { CountedEdges, DeviceDraw, DrawingKind } from "./kind.js";
import { drawnSizes } from "./sizes.js";

const { fanouts, order, vertexLimit, prob, mask } = DRAW_OPTIONS;

const knownPeaks = new WeakMap<Float32Array, Float32Array>();

/** Of a weighted relation: the weight of each node's heaviest in-edge. Always the same array. */
function peakWeights({ offsets, weights }: StoredRelation): Float32Array | undefined {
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
  const positions = relation.givesEdgeIds ? new Int32Array(drawn.sources.length) : undefined;
  loops().pickNeighbors({ ...edges, ...drawn, positions, key, peaks: fanout > 0 ? peakWeights(relation) : undefined });
  return positions ? { ...drawn, edgeIds: toEdgeIds(relation, positions) } : drawn;
}

/** A weighted relation needs its `peaks`, unless the fanout is 0. */
export function countNeighbors(gpu: Gpu, edges: SpanInEdges, key: number, peaks?: Span): CountedEdges {
  const offsets = gpu.array(Int32Array, edges.destinations.length + 1);
  gpu.addon.countNeighbors({ ...edges, starts: offsets });
  return {
    total: offsets.lastLater(),
    draw(sources) {
      const times = peaks && gpu.array(Float64Array, sources.length);
      gpu.addon.drawNeighbors({ ...edges, key, drawn: { offsets, sources }, peaks, times });
      times?.free();
      return { offsets, sources };
    },
  };
}

const neighborsOnDevice: DeviceDraw = (gpu, { relation }) => {
  const weights = peakWeights(relation);
  const peaks = weights && gpu.span(weights, true);
  return (edges, { key }) => countNeighbors(gpu, edges, key, peaks);
};

export const neighbor: DrawingKind = {
  summary: "Each node draws a fixed number of its in-edges, as in GraphSAGE",
  blocks: "drawn",
  options: { fanouts, order, vertexLimit, prob, mask },
  defaults: (_request, facts) => ({ fanouts: facts.fanouts }),
  blockSizes: drawnSizes,
  fixedDegree: true,
  drawsSubgraphs: true,
  draw:
    ({ relation }) =>
    (destinations, { reach, key }) =>
      drawNeighbors(relation, destinations, reach, key),
  deviceDraw: () => neighborsOnDevice,
};
