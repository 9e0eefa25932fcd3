import type { GraphData } from "../../engine/graph/data.js";
import { wholeGraph } from "../../engine/graph/whole.js";
import { openPartitionBook } from "../../engine/ranks/partition-book.js";
import { ALONE } from "../../engine/ranks/ranks.js";
import { type ProcessGroup, Shard } from "../../engine/samplers/shard.js";
import type { RuntimeSpec } from "../../spec/job-spec.js";
import type { RunContext } from "./context.js";
import { partitionFolder } from "./partition.js";

export function joinProcessGroup(data: GraphData, { partitioned }: RuntimeSpec, context: RunContext): ProcessGroup {
  const { ranks = ALONE } = context;
  if (!partitioned) return { ranks };
  return { ranks, shard: new Shard(ranks, openPartitionBook(ranks, wholeGraph(data), partitionFolder(context))) };
}
