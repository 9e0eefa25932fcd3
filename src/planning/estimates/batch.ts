// The size of a sampler's batches.

import { samplerKind } from "../../engine/samplers/kinds.js";
import type { BlockSize } from "../../engine/samplers/sizes.js";
import { samplingOf } from "../../engine/tasks/table.js";
import type { SamplerSpec } from "../../spec/job-spec.js";
import type { DatasetReport } from "../../spec/report.js";
import type { TaskRequest } from "../../spec/requests/task.js";
import { edgeTotal, nodeTotal, sum } from "../../spec/sums.js";

/** The split, the epoch's order, the targets and the sampler's tables. */
const NODE_BYTES = 24;
/** A drawn edge's source and weight. */
const EDGE_BYTES = 8;
/** Those of the largest batch, which under a vertex limit is not the first. */
export function peakBlocks(
  sampler: SamplerSpec,
  layers: number,
  items: number,
  report: DatasetReport,
  task: TaskRequest,
): BlockSize[] {
  const { vertexLimit = 0, batchSize } = sampler;
  for (let seeds = Math.min(batchSize, items); ; seeds = Math.min(items, seeds * 1.1)) {
    const ends = samplingOf(task).seeds?.(task, seeds);
    const blocks = samplerKind(sampler).blockSizes(sampler, report, layers, Math.min(nodeTotal(report), ends ?? seeds));
    if (seeds === items || blocks[0].sources >= vertexLimit) return blocks;
  }
}

export function samplingBytes(blocks: BlockSize[], sampler: SamplerSpec, report: DatasetReport, workers = 0): number {
  const { prob, mask } = sampler;
  const kind = samplerKind(sampler);
  // Under both, the job and each of its workers make a copy of the graph without its zero edges.
  const copied = (1 + workers) * (prob !== undefined ? 8 : mask !== undefined ? 4 : 0);
  // The stored graph is mapped, so its edges cost nothing; a batch of parts has one block for all layers.
  const edgeBytes = kind.blocks === "whole" ? 0 : EDGE_BYTES;
  const held = kind.blocks === "parts" ? blocks.slice(0, 1) : blocks;
  const drawn = sum(held.map(({ sources, edges }) => 4 * sources + edgeBytes * edges));
  return NODE_BYTES * nodeTotal(report) + copied * edgeTotal(report) + drawn;
}
