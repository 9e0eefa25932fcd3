// The partition book: which rank owns each node, and with it the node's in-edges and features.
import { mapTypes, type NodeIds, rowsUpTo } from "../graph/block.js";
import { type Partition, partitionGraph } from "../graph/partition/partition.js";
import type { Graph, StoredRelation } from "../graph/whole.js";
import { fromFirst, type Ranks } from "./ranks.js";
import { placesByOwner } from "./share.js";

export interface PartitionBook {
  partition: Partition;
  /** By node type: each node's rank, this rank's nodes in rising order, and each of those nodes' place among them. */
  owners: Record<string, Int32Array>;
  owned: NodeIds;
  places: Record<string, Int32Array>;
}

/** The graph with one type, whose nodes are the types' one after another. `firsts` says where each starts. */
function flattened(graph: Graph, firsts: Record<string, number>, total: number): Graph {
  if (Object.keys(firsts).length === 1) return graph;
  const relations = graph.relations.map(({ src, name, dst, ...edges }): StoredRelation => {
    const offsets = new Float64Array(total + 1).fill(edges.sources.length, firsts[dst]);
    offsets.set(edges.offsets, firsts[dst]);
    return { src: "node", name, dst: "node", offsets, sources: edges.sources.map((u) => u + firsts[src]) };
  });
  return { nodes: { node: { sources: total, destinations: total } }, relations };
}

/** Rank 0 cuts the graph, unless `cacheFolder` has that cut from an earlier job. */
export function openPartitionBook(ranks: Ranks, graph: Graph, cacheFolder?: string): PartitionBook {
  let total = 0;
  const firsts = mapTypes(graph.nodes, ({ sources }) => {
    total += sources;
    return total - sources;
  });
  const partition = fromFirst(ranks, () => partitionGraph(flattened(graph, firsts, total), ranks.size, cacheFolder));
  const owners = mapTypes(graph.nodes, ({ sources }, type) =>
    partition.partOf.subarray(firsts[type], firsts[type] + sources),
  );
  const owned = mapTypes(owners, (ownerOf) => placesByOwner(rowsUpTo(ownerOf.length), ownerOf, ranks.size)[ranks.rank]);
  const places = mapTypes(owned, (ids, type) => {
    const placeOf = new Int32Array(owners[type].length);
    for (let place = 0; place < ids.length; place++) placeOf[ids[place]] = place;
    return placeOf;
  });
  return { partition, owners, owned, places };
}
