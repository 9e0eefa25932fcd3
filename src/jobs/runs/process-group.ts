import { edgeCount, nodeCount } from "../../engine/graph/block.js";
import type { GraphData } from "../../engine/graph/data.js";
import { wholeGraph } from "../../engine/graph/whole.js";
import type { Network } from "../../engine/network/network.js";
import { openPartitionBook } from "../../engine/ranks/partition-book.js";
import { ALONE, gatherValues } from "../../engine/ranks/ranks.js";
import { type ProcessGroup, Shard } from "../../engine/samplers/shard.js";
import type { JobResult } from "../../spec/job-result.js";
import type { RuntimeSpec } from "../../spec/job-spec.js";
import type { RunContext } from "./context.js";
import { partitionFolder, partitionResult } from "./partition.js";

export function joinProcessGroup(data: GraphData, { partitioned }: RuntimeSpec, context: RunContext): ProcessGroup {
  const { ranks = ALONE } = context;
  if (!partitioned) return { ranks };
  return { ranks, shard: new Shard(ranks, openPartitionBook(ranks, wholeGraph(data), partitionFolder(context))) };
}

/** A collective call. */
export function shardResult({ ranks, shard }: ProcessGroup, { graph, features }: Network): Partial<JobResult> {
  if (!shard) return {};
  const featureBytes = Object.values(features).reduce(
    (sum, { matrix }) => sum + matrix.values.length * (matrix.layout === "sparse" ? 8 : 4),
    0,
  );
  const offsetBytes = graph.relations.reduce((sum, { offsets }) => sum + offsets.byteLength, 0);
  const bookBytes = 8 * nodeCount(graph, "sources");
  const own = gatherValues(ranks, 4 * edgeCount(graph) + featureBytes);
  const whole = own.reduce((sum, bytes) => sum + bytes, offsetBytes);
  return {
    ...partitionResult(shard.book.partition),
    heldShares: own.map((bytes) => (bytes + offsetBytes + bookBytes) / whole),
  };
}
