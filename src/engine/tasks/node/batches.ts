import type { SamplerSpec } from "../../../spec/job-spec.js";
import type { Graph } from "../../graph/whole.js";
import { keyOf, shuffled } from "../../random.js";
import { createSampler } from "../../samplers/sampler.js";
import type { Batch, BatchRequest } from "../task.js";

export interface NodeBatching {
  nodeType: string;
  trainRows: Int32Array;
  sampler: SamplerSpec;
  seed: number;
}

export function nodeBatches(
  graph: Graph,
  { nodeType, trainRows, sampler, seed }: NodeBatching,
): (request: BatchRequest) => Batch {
  const sample = createSampler(graph, sampler, seed);
  let order = { epoch: 0, rows: trainRows };
  return ({ epoch, from, to, index }) => {
    if (order.epoch !== epoch) order = { epoch, rows: shuffled(trainRows, keyOf(seed, "order", epoch)) };
    const items = order.rows.slice(from, to);
    return { items, blocks: sample({ [nodeType]: items }, index) };
  };
}
