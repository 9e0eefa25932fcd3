import path from "node:path";
import type { Partition } from "../../engine/graph/partition/partition.js";
import type { JobResult } from "../../spec/job-result.js";
import type { RunContext } from "./context.js";

/** Inside the dataset version's folder, so that they are deleted with it. */
export const partitionFolder = ({ datasetFolder }: RunContext): string => path.join(datasetFolder, "partitions");

export function partitionResult(partition?: Partition): Pick<JobResult, "partition"> {
  if (!partition) return {};
  const { partitioner, parts, cut, reused } = partition;
  return { partition: { partitioner, parts, cut, reused } };
}
