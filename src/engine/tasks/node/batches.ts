// A node task's batches. This runs in sampler threads too, so its arguments are plain data.

import type { Block } from "../../graph/block.js";
import type { GraphData } from "../../graph/data.js";
import type { Graph } from "../../graph/whole.js";
import { pick, type Replica, shareOf } from "../../ranks/share.js";
import { type Assignment, PartLayout } from "../../samplers/gas.js";
import type { Sampling } from "../../samplers/sampling.js";
import { openSampler, sampledGraph } from "../../samplers/sampling.js";
import type { Shard } from "../../samplers/shard.js";
import type { Device } from "../../tensor/device.js";
import { epochOrder } from "../epoch-order.js";
import { seededBatches } from "../seeded-batches.js";
import type { Batch, BatchRequest, BatchSource } from "../task.js";

export interface NodeBatching extends Sampling {
  nodeType: string;
  trainRows: Int32Array;
  /** A batch takes no more than this many of the items that it is asked for. */
  mostItems?: number;
  /** Among several ranks. */
  replica?: Replica;
  /** Where batches are made of parts. */
  partition?: Assignment;
}

/** The requests count parts, and a batch's items are the training nodes in its parts. */
function partBatches(
  graph: Graph,
  partition: Assignment,
  { nodeType, trainRows, layers, seed }: NodeBatching,
): (request: BatchRequest) => Batch {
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

/** Of `data` it reads the relations and each node type's name and count. */
export function nodeBatches(data: GraphData, batching: NodeBatching, device?: Device, shard?: Shard): BatchSource {
  const { nodeType, trainRows, seed, replica, partition, mostItems = Infinity } = batching;
  const graph = sampledGraph(data, batching, shard);
  if (partition) return partBatches(graph, partition, batching);
  const sample = openSampler(graph, batching, device, shard);
  const itemsOf = epochOrder(trainRows, seed);
  return seededBatches(sample, (request) => {
    const { index } = request;
    const whole = itemsOf({ ...request, to: Math.min(request.to, request.from + mostItems) });
    const items = replica ? pick(whole, shareOf(whole, replica, index, shard?.book.owners[nodeType])) : whole;
    return { batch: { items, ...(replica && { whole }) }, seeds: { [nodeType]: items } };
  });
}
