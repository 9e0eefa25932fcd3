// Sets a job's sampler up where it draws: on the host, on a device, or among the owners of a graph's shards.

import type { SamplerSpec } from "../../spec/job-spec.js";
import type { Block } from "../graph/block.js";
import type { GraphData } from "../graph/data.js";
import { drawableGraph, type Withheld } from "../graph/drawable.js";
import { type Partition, partitionGraph } from "../graph/partition/partition.js";
import type { MessageEdges } from "../graph/turned.js";
import type { Graph } from "../graph/whole.js";
import type { Device } from "../tensor/device.js";
import { deviceSampler, drawsOnDevice } from "./cuda.js";
import { Exclusion } from "./exclusion.js";
import type { Sampler } from "./kind.js";
import { partCount, readsWholeGraph } from "./kinds.js";
import { createSampler } from "./sampler.js";
import type { Shard } from "./shard.js";

/** How a job samples. It is plain data, so that a worker thread can draw the same batches. */
export interface Sampling {
  sampler: SamplerSpec;
  /** The model's, which a sampler without fanouts or budgets cannot tell. */
  layers: number;
  seed: number;
  /** The relations that blocks have; by default the stored ones. */
  messages?: MessageEdges[];
  withheld?: Withheld;
  /** Give the blocks' edges their ids. A GPU makes none, so the host then draws. */
  edgeIds?: boolean;
}

/** The edges that may be drawn. */
export function sampledGraph(data: GraphData, sampling: Sampling, shard?: Shard): Graph {
  const { sampler, seed, messages, withheld, edgeIds } = sampling;
  const options = { messages, withheld, edgeIds };
  return shard?.graphOf(data, sampler, seed, options) ?? drawableGraph(data, sampler, seed, options);
}

/** Where batches are made of parts: those parts. They are kept in `cacheFolder`, for later jobs. */
export function partitionFor(sampler: SamplerSpec, graph: Graph, cacheFolder?: string): Partition | undefined {
  const parts = partCount(sampler);
  return parts === undefined ? undefined : partitionGraph(graph, parts, cacheFolder);
}

/** Its blocks share arrays with the graph, so they must not be transferred to another thread. */
function wholeSampler(graph: Graph, layers: number): Sampler {
  const exclusion = new Exclusion(graph);
  return (_seeds, _index, excluded) => Array<Block>(layers).fill(excluded ? exclusion.fromWhole(excluded) : graph);
}

const onDevice = ({ sampler, edgeIds }: Sampling, device?: Device): boolean =>
  !edgeIds && drawsOnDevice(sampler, device);

/** For a kind whose batches are seeds. `graph` is the `sampledGraph`. */
export function openSampler(graph: Graph, sampling: Sampling, device?: Device, shard?: Shard): Sampler {
  const { sampler, layers, seed } = sampling;
  if (readsWholeGraph(sampler)) return wholeSampler(graph, layers);
  if (shard) return shard.sampler(graph, sampler, seed);
  if (device && onDevice(sampling, device)) return deviceSampler(device, graph, sampler, seed);
  return createSampler(graph, sampler, seed);
}

/** Whether worker threads can draw the batches ahead. A shard's draws are collective, so they stay on the main thread. */
export const drawsInWorkers = (sampling: Sampling, device?: Device, shard?: Shard): boolean =>
  !shard && !readsWholeGraph(sampling.sampler) && !onDevice(sampling, device);
