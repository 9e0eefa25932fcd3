// Draws blocks on the device, with the host's keys. A layer waits twice, for its numbers of
// edges and of nodes, and a third time if edges are excluded.

import type { SamplerSpec } from "../../spec/job-spec.js";
import { type Block, type BlockRelation, type Indices, mapTypes, NO_NODES } from "../graph/block.js";
import type { Pairs } from "../graph/pairs.js";
import type { Graph } from "../graph/whole.js";
import type { CudaDevice } from "../tensor/cuda/device.js";
import type { DeviceArray } from "../tensor/cuda/device-array.js";
import type { Gpu } from "../tensor/cuda/gpu.js";
import { COMPUTE } from "../tensor/cuda/transfers.js";
import type { Device } from "../tensor/device.js";
import type { CountedEdges, DeviceDraw, Sampler } from "./kind.js";
import { samplerKind } from "./kinds.js";
import { drawKey, drawSources, reachesOf } from "./sampler.js";

/** The byte of native/cuda/kernels/numbering.h's UNSEEN. */
const UNSEEN = 0x7f;

type Destinations = Record<string, Indices>;

function deviceDrawOf(spec: SamplerSpec): DeviceDraw | undefined {
  const kind = samplerKind(spec);
  return kind.blocks === "drawn" ? kind.deviceDraw?.(spec) : undefined;
}

export const drawsOnDevice = (spec: SamplerSpec, device?: Device): boolean =>
  device !== undefined && device.placement !== "host" && deviceDrawOf(spec) !== undefined;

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
function countKept(gpu: Gpu, counted: CountedEdges, destinations: Indices, pairs: DeviceArray): CountedEdges {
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
function buildBlock(gpu: Gpu, graph: Graph, destinations: Destinations, counted: CountedEdges[]): Block {
  const relations: BlockRelation[] = [];
  // A type's destinations and drawn sources are numbered as one list, of which each relation then keeps its part.
  const lists = mapTypes(graph.nodes, (stored, type) => {
    const wanted = destinations[type] ?? NO_NODES;
    const sending = graph.relations.flatMap(({ src }, r) => (src === type ? [r] : []));
    const nodes = gpu.array(
      Int32Array,
      sending.reduce((sum, r) => sum + counted[r].total(), wanted.length),
    );
    gpu.addon.copy({ to: nodes, from: gpu.span(wanted), bytes: 4 * wanted.length, stream: COMPUTE });
    let at = wanted.length;
    for (const r of sending) {
      const { src, name, dst } = graph.relations[r];
      relations[r] = { src, name, dst, ...counted[r].draw(nodes.slice(at, counted[r].total())) };
      at += counted[r].total();
    }
    const [firsts] = gpu.copies.get(stored, [], () => [gpu.filled(stored.sources, UNSEEN)], true);
    const numbering = { nodes, firsts, ranks: gpu.array(Int32Array, nodes.length + 1) };
    gpu.addon.countNodes(numbering);
    return { numbering, distinct: numbering.ranks.lastLater(), wanted, shared: sending.length > 0 };
  });
  const nodes = mapTypes(lists, ({ numbering, distinct, wanted, shared }) => {
    const ids = gpu.array(Int32Array, distinct());
    gpu.addon.renumber({ ...numbering, ids });
    numbering.ranks.free();
    if (!shared) numbering.nodes.free();
    return { ids, sources: ids.length, destinations: wanted.length };
  });
  return { nodes, relations };
}

/** Its blocks are the caller's to `release`. */
export function deviceSampler(device: Device, graph: Graph, spec: SamplerSpec, seed: number): Sampler {
  const { gpu } = device as CudaDevice;
  const count = deviceDrawOf(spec);
  if (!count) throw new Error(`The device does not draw for the "${spec.kind}" sampler with these options.`);
  const sources = drawSources(graph, seed);
  return (seeds, index, excluded = []) => {
    const hidden = excluded.map((pairs) => pairs && gpu.upload(sortedPairs(pairs)));
    const blocks: Block[] = [];
    let destinations: Destinations = seeds;
    for (const [hop, reach] of reachesOf(spec).entries()) {
      const counted = graph.relations.map((relation, r) => {
        const edges = {
          stored: gpu.edges(relation, true),
          destinations: gpu.span(destinations[relation.dst] ?? NO_NODES),
          fanout: reach,
        };
        return count(gpu, sources[r], edges, { index, hop, reach, key: drawKey(spec, seed, index, hop, r) });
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
