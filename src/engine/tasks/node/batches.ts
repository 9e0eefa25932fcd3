// A node task's batches. This runs in sampler threads too, so its arguments are plain data.
import type { SamplerSpec } from "../../../spec/job-spec.js";
import type { Device } from "../../backends/device.js";
import type { Block } from "../../graph/block.js";
import type { GraphData } from "../../graph/data.js";
import { drawableGraph } from "../../graph/drawable.js";
import { keyOf, shuffled } from "../../random.js";
import { createSampler, type Sampler } from "../../samplers/sampler.js";
import type { Batch, BatchRequest } from "../task.js";

export interface NodeBatching {
  nodeType: string;
  trainRows: Int32Array;
  sampler: SamplerSpec;
  /** The model's, which `full` has no list to tell by. */
  layers: number;
  seed: number;
}

/**
 * Of `data` it reads the relations and each node type's name and count. Under `full` every block is the stored graph
 * itself, which must not be transferred to another thread.
 */
export function nodeBatches(
  data: GraphData,
  { nodeType, trainRows, sampler, layers, seed }: NodeBatching,
  device?: Device,
): (request: BatchRequest) => Batch {
  const graph = drawableGraph(data, sampler, seed);
  const create = device?.samples(sampler) ? device.sampler : createSampler;
  const sample: Sampler =
    sampler.kind === "full" ? () => Array<Block>(layers).fill(graph) : create(graph, sampler, seed);
  let order = { epoch: 0, rows: trainRows };
  return ({ epoch, from, to, index }) => {
    if (order.epoch !== epoch) order = { epoch, rows: shuffled(trainRows, keyOf(seed, "order", epoch)) };
    const items = order.rows.slice(from, to);
    return { items, blocks: sample({ [nodeType]: items }, index) };
  };
}
