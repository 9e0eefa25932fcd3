// LABOR (Balın and Çatalyürek): an edge is kept when its source's variate is below its probability. Destinations
// favour the same sources, so a layer has fewer nodes than under neighbour sampling, for as many edges.

import Type from "#typebox";
import { unworkable } from "../../spec/problem.js";
import { DRAW_OPTIONS, MAX_INT32 } from "../../spec/requests/sampler.js";
import { Count } from "../../spec/schema.js";
import type { SpanInEdges, SpanSift } from "../native/cuda-binding.js";
import type { Gpu } from "../tensor/cuda/gpu.js";
import { Importance } from "./importance.js";
import { inEdges } from "./in-edges.js";
import type { CountedEdges, DeviceDraw, Draw, DrawingKind, DrawSource } from "./kind.js";
import { countNeighbors, drawNeighbors } from "./neighbor.js";
import { Sieve } from "./sieve.js";
import { drawnSizes } from "./sizes.js";
import type { Dependency } from "./variates.js";
import { laborVariates, variateKeys } from "./variates.js";

type LaborOptions = Dependency & { importanceSampling: number };

const { fanouts, vertexLimit, prob, mask } = DRAW_OPTIONS;

function laborDraw({ relation, sourceCount, seed }: DrawSource, spec: LaborOptions): Draw {
  const variatesOf = laborVariates(spec, seed, relation.src, sourceCount);
  const importance = relation.weights || spec.importanceSampling !== 0 ? new Importance(sourceCount) : undefined;
  const sieve = new Sieve(relation);
  return (destinations, { index, hop, reach: fanout }) => {
    if (fanout === 0 || (fanout < 0 && !relation.weights)) return drawNeighbors(relation, destinations, fanout, 0);
    const edges = inEdges(relation, destinations);
    if (fanout < 0) return sieve.all(edges);
    const variates = variatesOf(edges, hop, index);
    if (!importance) return sieve.uniformly(edges, variates, fanout);
    return sieve.byOdds(edges, variates, importance.fit(edges, fanout, spec.importanceSampling));
  };
}

function countLabor(gpu: Gpu, edges: SpanInEdges, variates: Pick<SpanSift, "key" | "drift">): CountedEdges {
  const count = edges.destinations.length;
  const starts = gpu.array(Int32Array, (count + 1) * gpu.addon.samplingLanes);
  const scales = edges.stored.weights && gpu.array(Float32Array, count);
  const sift = { ...edges, ...variates, starts, scales };
  gpu.addon.countLabor(sift);
  return {
    total: starts.lastLater(),
    draw(sources) {
      const drawn = {
        offsets: gpu.array(Int32Array, count + 1),
        sources,
        weights: scales && gpu.array(Float32Array, sources.length),
      };
      gpu.addon.drawLabor({ ...sift, drawn });
      starts.free();
      scales?.free();
      return drawn;
    },
  };
}

/** Only LABOR-0, which fits no importance, is drawn on a GPU. */
function laborOnDevice(spec: LaborOptions): DeviceDraw | undefined {
  if (spec.importanceSampling !== 0) return undefined;
  return (gpu, source) => (edges, step) => {
    if (step.reach === 0) return countNeighbors(gpu, edges, step.key);
    const { key, next, angle } = variateKeys(spec, source.seed, source.relation.src, step.hop, step.index);
    const drift = spec.batchDependency > 1 ? { next, cos: Math.cos(angle), sin: Math.sin(angle) } : undefined;
    return countLabor(gpu, edges, { key, drift });
  };
}

export const labor: DrawingKind<LaborOptions> = {
  summary: "As many edges as neighbor on average, from fewer nodes, since a layer's nodes favour the same sources",
  blocks: "drawn",
  options: {
    fanouts,
    importanceSampling: Count(
      -1,
      1000,
      "The number of iterations that make a batch read fewer nodes and more edges; -1 runs to convergence",
    ),
    layerDependency: Type.Boolean({ description: "Favour the same nodes in every layer, so that a batch reads fewer" }),
    batchDependency: Count(
      0,
      MAX_INT32,
      "Change the favoured nodes gradually over this many batches, which helps a cache; 0 never changes them",
    ),
    vertexLimit,
    prob,
    mask,
  },
  defaults: ({ importanceSampling = 0, layerDependency = false, batchDependency = 1 }, facts) => ({
    fanouts: facts.fanouts,
    importanceSampling,
    layerDependency,
    batchDependency,
  }),
  checkRanks({ importanceSampling }, partitioned) {
    if (importanceSampling === 0) return [];
    if (partitioned) {
      const reason = "LABOR's importance sampling needs all of a layer's edges in one process.";
      const detail = `${reason} Set it to 0, or remove runtime.partitioned.`;
      throw unworkable("not-on-ranks", "/sampler/importanceSampling", detail);
    }
    return ["Each rank fits LABOR's importance to its own share, so the edges depend on the number of ranks."];
  },
  // Counted as neighbour sampling, which reaches more nodes.
  blockSizes: drawnSizes,
  draw: laborDraw,
  deviceDraw: laborOnDevice,
};
