// A node task's batches. This runs in sampler threads too, so its arguments are plain data.
import type { SamplerSpec } from "../../../spec/job-spec.js";
import type { Block } from "../../graph/block.js";
import type { GraphData } from "../../graph/data.js";
import { drawableGraph } from "../../graph/drawable.js";
import type { Graph } from "../../graph/whole.js";
import { pick, type Replica, shareOf } from "../../ranks/share.js";
import { type Assignment, PartLayout } from "../../samplers/gas.js";
import type { Sampler } from "../../samplers/sampler.js";
import type { Shard } from "../../samplers/shard.js";
import type { Device } from "../../tensor/device.js";
import { samplerOn } from "../drawing.js";
import { epochOrder } from "../epoch-order.js";
import type { Batch, BatchRequest } from "../task.js";

export interface NodeBatching {
  nodeType: string;
  trainRows: Int32Array;
  sampler: SamplerSpec;
  /** The model's, which `full` has no list to tell by. */
  layers: number;
  seed: number;
  /** Among several ranks. */
  replica?: Replica;
  /** Under `gas`. */
  partition?: Assignment;
}

/** The requests count parts, and a batch's items are the training nodes in its parts. */
function partBatches(
  graph: Graph,
  { nodeType, trainRows, layers, seed, partition }: NodeBatching,
): (request: BatchRequest) => Batch {
  if (!partition) throw new Error("The gas sampler needs a partition.");
  const layout = new PartLayout(graph, nodeType, partition);
  const byPart = Array.from({ length: partition.parts }, (): number[] => []);
  for (const row of trainRows) byPart[partition.partOf[row]].push(row);
  return (request) => {
    const parts = layout.partsOf(seed, request);
    return {
      items: Int32Array.from([...parts].flatMap((part) => byPart[part])),
      blocks: Array<Block>(layers).fill(layout.block(parts)),
    };
  };
}

/**
 * Of `data` it reads the relations and each node type's name and count. Under `full` every block is the stored graph
 * itself, which must not be transferred to another thread.
 */
export function nodeBatches(
  data: GraphData,
  batching: NodeBatching,
  device?: Device,
  shard?: Shard,
): (request: BatchRequest) => Batch {
  const { nodeType, trainRows, sampler, layers, seed, replica } = batching;
  const graph = shard?.graphOf(data, sampler, seed) ?? drawableGraph(data, sampler, seed);
  if (sampler.kind === "gas") return partBatches(graph, batching);
  const sample: Sampler =
    sampler.kind === "full" ? () => Array<Block>(layers).fill(graph) : samplerOn(graph, sampler, seed, device, shard);
  const itemsOf = epochOrder(trainRows, seed);
  return (request) => {
    const [whole, { index }] = [itemsOf(request), request];
    const items = replica ? pick(whole, shareOf(whole, replica, index, shard?.book.owners[nodeType])) : whole;
    return { items, ...(replica && { whole }), blocks: sample({ [nodeType]: items }, index) };
  };
}
