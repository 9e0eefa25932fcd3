// Neighbour sampling and LABOR-0 on the device, with the host's keys. A layer waits twice, for its numbers of
// edges and of nodes, and a third time if edges are excluded.

import type { SamplerSpec } from "../../spec/job-spec.js";
import { type Block, type BlockRelation, type Indices, mapTypes, NO_NODES } from "../graph/block.js";
import type { Pairs } from "../graph/pairs.js";
import type { Graph } from "../graph/whole.js";
import type { SpanInEdges, SpanSift } from "../native/cuda-binding.js";
import { keyOf } from "../random.js";
import type { CudaDevice } from "../tensor/cuda/device.js";
import type { DeviceArray } from "../tensor/cuda/device-array.js";
import type { Gpu } from "../tensor/cuda/gpu.js";
import { COMPUTE } from "../tensor/cuda/transfers.js";
import type { Device } from "../tensor/device.js";
import type { Later } from "../tensor/kernels.js";
import { peakWeights } from "./neighbor.js";
import type { DrawingSpec, Sampler } from "./sampler.js";
import { variateKeys } from "./variates.js";

/** The byte of native/cuda/kernels/numbering.h's UNSEEN. */
const UNSEEN = 0x7f;

type Destinations = Record<string, Indices>;

interface Drawn {
  offsets: DeviceArray<Int32Array>;
  sources: DeviceArray<Int32Array>;
  weights?: DeviceArray<Float32Array>;
}

/** A relation's edges, counted but not yet drawn. */
interface Counted {
  total: Later<number>;
  /** Writes the sources' global ids. */
  draw(sources: DeviceArray<Int32Array>): Drawn;
}

const gpuOf = (device: Device): Gpu => (device as CudaDevice).gpu;

export const drawsOnDevice = (spec: SamplerSpec, device?: Device): boolean =>
  device !== undefined &&
  device.placement !== "host" &&
  (spec.kind === "neighbor" || (spec.kind === "labor" && spec.importanceSampling === 0));

function countNeighbors(gpu: Gpu, edges: SpanInEdges, key: number, peaks?: Float32Array): Counted {
  const offsets = gpu.array(Int32Array, edges.destinations.length + 1);
  gpu.addon.countNeighbors({ ...edges, starts: offsets });
  return {
    total: offsets.lastLater(),
    draw(sources) {
      const times = peaks && gpu.array(Float64Array, sources.length);
      gpu.addon.drawNeighbors({
        ...edges,
        key,
        drawn: { offsets, sources },
        peaks: peaks && gpu.span(peaks, true),
        times,
      });
      times?.free();
      return { offsets, sources };
    },
  };
}

function countLabor(gpu: Gpu, edges: SpanInEdges, variates: Pick<SpanSift, "key" | "drift">): Counted {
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

/** Source, destination, source, …: read as little-endian 64-bit words, they sort by destination and then by source. */
function sortedPairs({ sources, destinations }: Pairs): Int32Array {
  const pairs = new Int32Array(2 * sources.length);
  for (let p = 0; p < sources.length; p++) {
    pairs[2 * p] = sources[p];
    pairs[2 * p + 1] = destinations[p];
  }
  new BigUint64Array(pairs.buffer).sort();
  return pairs;
}

/** Draws the counted edges, and counts those that join none of the sorted `pairs`. */
function countKept(gpu: Gpu, counted: Counted, destinations: Indices, pairs: DeviceArray): Counted {
  const drawn = counted.draw(gpu.array(Int32Array, counted.total()));
  const ranks = gpu.array(Int32Array, drawn.sources.length + 1);
  gpu.addon.countKept({ drawn, destinations: gpu.span(destinations), pairs: gpu.span(pairs), ranks });
  return {
    total: ranks.lastLater(),
    draw(sources) {
      const kept = {
        offsets: gpu.array(Int32Array, drawn.offsets.length),
        sources,
        weights: drawn.weights && gpu.array(Float32Array, sources.length),
      };
      gpu.addon.moveKept({ drawn, ranks, kept });
      for (const array of [drawn.offsets, drawn.sources, drawn.weights, ranks]) array?.free();
      return kept;
    },
  };
}

/** `counted` has an entry for each of the graph's relations. */
function buildBlock(gpu: Gpu, graph: Graph, destinations: Destinations, counted: Counted[]): Block {
  const relations: BlockRelation[] = [];
  // A type's destinations and drawn sources are numbered as one list, of which each relation then keeps its part.
  const lists = mapTypes(graph.nodes, (stored, type) => {
    const own = destinations[type] ?? NO_NODES;
    const sending = graph.relations.flatMap(({ src }, r) => (src === type ? [r] : []));
    const nodes = gpu.array(
      Int32Array,
      sending.reduce((sum, r) => sum + counted[r].total(), own.length),
    );
    gpu.addon.copy({ to: nodes, from: gpu.span(own), bytes: 4 * own.length, stream: COMPUTE });
    let at = own.length;
    for (const r of sending) {
      const { src, name, dst } = graph.relations[r];
      relations[r] = { src, name, dst, ...counted[r].draw(nodes.slice(at, counted[r].total())) };
      at += counted[r].total();
    }
    const [firsts] = gpu.copies.get(stored, [], () => [gpu.filled(stored.sources, UNSEEN)], true);
    const numbering = { nodes, firsts, ranks: gpu.array(Int32Array, nodes.length + 1) };
    gpu.addon.countNodes(numbering);
    return { numbering, distinct: numbering.ranks.lastLater(), own, shared: sending.length > 0 };
  });
  const nodes = mapTypes(lists, ({ numbering, distinct, own, shared }) => {
    const ids = gpu.array(Int32Array, distinct());
    gpu.addon.renumber({ ...numbering, ids });
    numbering.ranks.free();
    if (!shared) numbering.nodes.free();
    return { ids, sources: ids.length, destinations: own.length };
  });
  return { nodes, relations };
}

/** Its blocks are the caller's to `release`. */
export function deviceSampler(device: Device, graph: Graph, spec: DrawingSpec, seed: number): Sampler {
  const gpu = gpuOf(device);
  if (spec.kind !== "neighbor" && spec.kind !== "labor") throw new Error(`The device does not draw ${spec.kind}.`);
  return (seeds, index, excluded = []) => {
    const hidden = excluded.map((pairs) => pairs && gpu.upload(sortedPairs(pairs)));
    const blocks: Block[] = [];
    let destinations: Destinations = seeds;
    for (const [hop, fanout] of spec.fanouts.toReversed().entries()) {
      const counted = graph.relations.map((relation, r) => {
        const edges = {
          stored: gpu.edges(relation, true),
          destinations: gpu.span(destinations[relation.dst] ?? NO_NODES),
          fanout,
        };
        if (spec.kind === "neighbor" || fanout === 0)
          return countNeighbors(gpu, edges, keyOf(seed, spec.kind, index, hop, r), peakWeights(relation));
        const { key, next, angle } = variateKeys(spec, seed, relation.src, hop, index);
        const drift = spec.batchDependency > 1 ? { next, cos: Math.cos(angle), sin: Math.sin(angle) } : undefined;
        return countLabor(gpu, edges, { key, drift });
      });
      const kept = graph.relations.map(({ dst }, r) =>
        hidden[r] ? countKept(gpu, counted[r], destinations[dst] ?? NO_NODES, hidden[r]) : counted[r],
      );
      blocks.unshift(buildBlock(gpu, graph, destinations, kept));
      destinations = mapTypes(blocks[0].nodes, ({ ids }) => ids ?? NO_NODES);
    }
    for (const pairs of hidden) pairs?.free();
    return blocks;
  };
}
