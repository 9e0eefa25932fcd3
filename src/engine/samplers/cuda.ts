// Draws blocks on the device, with the host's keys. A layer takes two stages, since the host must learn its numbers of
// edges and of nodes to make room for them, and a third if edges are excluded. Each `yield` ends a stage.

import type { SamplerSpec } from "../../spec/job-spec.js";
import { type Block, type BlockRelation, mapTypes, NO_NODES, type NodeIds } from "../graph/block.js";
import type { Pairs } from "../graph/pairs.js";
import type { Graph } from "../graph/whole.js";
import type { CudaDevice } from "../tensor/cuda/device.js";
import type { DeviceArray } from "../tensor/cuda/device-array.js";
import type { Gpu } from "../tensor/cuda/gpu.js";
import { DRAW } from "../tensor/cuda/transfers.js";
import type { Device } from "../tensor/device.js";
import type { Excluded } from "./exclusion.js";
import type { CountedEdges, DeviceDraw, Drawing, Sampler } from "./kind.js";
import { samplerKind } from "./kinds.js";
import { drawKey, drawSources, reachesOf } from "./sampler.js";

/** The byte of native/cuda/kernels/numbering.h's UNSEEN. */
const UNSEEN = 0x7f;

/** Of the device's memory. While drawn batches hold more, as they may under fanouts of -1, none is drawn ahead. */
const AHEAD_SHARE = 1 / 32;

type DeviceSampler = Sampler & Required<Pick<Sampler, "begin">>;
type ByType = Record<string, DeviceArray>;
type Stages<Result> = Generator<void, Result, void>;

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
function countKept(gpu: Gpu, counted: CountedEdges, destinations: DeviceArray, pairs: DeviceArray): CountedEdges {
  const drawn = counted.draw(gpu.array(Int32Array, counted.total()));
  const ranks = gpu.array(Int32Array, drawn.sources.length + 1);
  gpu.addon.countKept({ drawn, destinations, pairs, ranks });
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
function* buildBlock(
  gpu: Gpu,
  graph: Graph,
  firsts: ByType,
  destinations: ByType,
  counted: CountedEdges[],
): Stages<Block> {
  const relations: BlockRelation[] = [];
  // A type's destinations and drawn sources are numbered as one list, of which each relation then keeps its part.
  const lists = mapTypes(destinations, (wanted, type) => {
    const sending = graph.relations.flatMap(({ src }, r) => (src === type ? [r] : []));
    const length = sending.reduce((sum, r) => sum + counted[r].total(), wanted.length);
    const nodes = gpu.array(Int32Array, length);
    gpu.addon.copy({ to: nodes, from: wanted, bytes: wanted.bytes, stream: DRAW });
    let at = wanted.length;
    for (const r of sending) {
      const { src, name, dst } = graph.relations[r];
      relations[r] = { src, name, dst, ...counted[r].draw(nodes.slice(at, counted[r].total())) };
      at += counted[r].total();
    }
    const ranks = gpu.array(Int32Array, length + 1);
    const ids = gpu.array(Int32Array, Math.min(length, firsts[type].length));
    gpu.addon.numberNodes({ nodes, firsts: firsts[type], ranks, ids });
    const distinct = ranks.lastLater();
    ranks.free();
    if (sending.length === 0) nodes.free();
    return { ids, distinct };
  });
  yield;
  const nodes = mapTypes(lists, ({ ids, distinct }, type) => ({
    ids: ids.slice(0, distinct()),
    sources: distinct(),
    destinations: destinations[type].length,
  }));
  return { nodes, relations };
}

/** Runs `work`'s stages on the stream that draws. Unless it finishes, all that it made is freed. */
function staged<Result>(gpu: Gpu, stages: number, work: Stages<Result>): Drawing<Result> {
  const made: DeviceArray[] = [];
  let queued = 0;
  const cancel = (): void => {
    for (const array of made.splice(0)) array.free();
  };
  const next = (): IteratorResult<void, Result> => {
    try {
      queued++;
      // What follows the last stage only reads its sizes.
      return queued > stages ? work.next() : gpu.drawing(made, () => work.next());
    } catch (error) {
      cancel();
      throw error;
    }
  };
  return {
    stages,
    advance() {
      if (queued < stages && gpu.memory.drawn.liveBytes <= AHEAD_SHARE * gpu.info.memoryBytes) next();
    },
    finish() {
      while (queued < stages) next();
      return next().value as Result;
    },
    cancel,
  };
}

/** Its blocks are the caller's to `release`. */
export function deviceSampler(device: Device, graph: Graph, spec: SamplerSpec, seed: number): DeviceSampler {
  const { gpu } = device as CudaDevice;
  const draw = deviceDrawOf(spec);
  if (!draw) throw new Error(`The device does not draw for the "${spec.kind}" sampler with these options.`);
  const reaches = reachesOf(spec);

  /** What every draw reads. */
  const upload = () => {
    const stored = graph.relations.map((relation) => gpu.edges(relation, true));
    const counters = drawSources(graph, seed).map((source) => draw(gpu, source));
    const firsts = mapTypes(
      graph.nodes,
      (nodes) => gpu.copies.get(nodes, [], () => [gpu.filled(nodes.sources, UNSEEN)], true)[0],
    );
    gpu.transfers.wait();
    return { stored, counters, firsts };
  };
  type Resident = ReturnType<typeof upload>;
  let resident: Resident | undefined;

  function* drawBlocks(
    { stored, counters, firsts }: Resident,
    seeds: NodeIds,
    index: number,
    excluded: Excluded,
  ): Stages<Block[]> {
    const hidden = excluded.map((pairs) => pairs && gpu.upload(sortedPairs(pairs)));
    const uploaded = mapTypes(graph.nodes, (_, type) => gpu.upload(seeds[type] ?? NO_NODES));
    const blocks: Block[] = [];
    let destinations = uploaded;
    for (const [hop, reach] of reaches.entries()) {
      let counted = graph.relations.map(({ dst }, r) =>
        counters[r](
          { stored: stored[r], destinations: destinations[dst], fanout: reach },
          { index, hop, reach, key: drawKey(spec, seed, index, hop, r) },
        ),
      );
      yield;
      if (hidden.some(Boolean)) {
        counted = graph.relations.map(({ dst }, r) =>
          hidden[r] ? countKept(gpu, counted[r], destinations[dst], hidden[r]) : counted[r],
        );
        yield;
      }
      blocks.unshift(yield* buildBlock(gpu, graph, firsts, destinations, counted));
      destinations = mapTypes(blocks[0].nodes, ({ ids }) => ids as DeviceArray);
    }
    for (const array of [...hidden, ...Object.values(uploaded)]) array?.free();
    return blocks;
  }

  function begin(seeds: NodeIds, index: number, excluded: Excluded = []): Drawing<Block[]> {
    resident ??= upload();
    const stages = reaches.length * (excluded.some(Boolean) ? 3 : 2);
    return staged(gpu, stages, drawBlocks(resident, seeds, index, excluded));
  }
  return Object.assign((...args: Parameters<Sampler>) => begin(...args).finish(), { begin });
}
