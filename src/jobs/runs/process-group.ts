import path from "node:path";
import type { GraphData } from "../../engine/graph/data.js";
import { wholeGraph } from "../../engine/graph/whole.js";
import { openPartitionBook } from "../../engine/ranks/partition-book.js";
import { ALONE } from "../../engine/ranks/ranks.js";
import { type ProcessGroup, Shard } from "../../engine/samplers/shard.js";
import type { RuntimeSpec } from "../../spec/job-spec.js";
import type { RunContext } from "./context.js";

/** Inside the dataset version's folder, so that they are deleted with it. */
export const partitionFolder = ({ datasetFolder }: Pick<RunContext, "datasetFolder">): string =>
  path.join(datasetFolder, "partitions");

export function joinProcessGroup(data: GraphData, { partitioned }: RuntimeSpec, context: RunContext): ProcessGroup {
  const { ranks = ALONE } = context;
  if (!partitioned) return { ranks };
  return { ranks, shard: new Shard(ranks, openPartitionBook(ranks, wholeGraph(data), partitionFolder(context))) };
}

/** For a train job on `cuda`: connects its ranks' GPUs if NCCL can, and logs what will sum the gradients. */
export async function withNccl(context: RunContext, device = 0): Promise<RunContext> {
  if (!context.ranks || context.ranks.size === 1) return context;
  const { connectGpus } = await import("../../engine/ranks/nccl.js");
  const { ranks, version, obstacle } = connectGpus(context.ranks, device);
  const message = obstacle
    ? `MPI sums the gradients, through the host's memory. ${obstacle}`
    : `NCCL ${version} sums the gradients on the GPUs.`;
  context.emit({ type: "log", level: "info", message });
  return { ...context, ranks };
}
