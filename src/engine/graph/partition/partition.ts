import type { Graph } from "../whole.js";
import { undirected } from "./adjacency.js";
import { type Assignment, publish, readCached } from "./cache.js";
import { findMetis, metisParts } from "./metis.js";
import { multilevelParts } from "./multilevel.js";

export interface Partition {
  partOf: Int32Array;
  parts: number;
  partitioner: "metis" | "built-in";
  /** Stored directed edges whose ends lie in different parts. */
  cut: number;
  reused: boolean;
}

function countCut({ relations }: Graph, partOf: Int32Array): number {
  let cut = 0;
  for (const { offsets, sources } of relations) {
    for (let node = 0; node < partOf.length; node++) {
      for (let edge = offsets[node]; edge < offsets[node + 1]; edge++) {
        if (partOf[sources[edge]] !== partOf[node]) cut++;
      }
    }
  }
  return cut;
}

function assign(graph: Graph, nodes: number, parts: number): Assignment {
  // METIS crashes on one part.
  if (parts === 1) return { partOf: new Int32Array(nodes), partitioner: "built-in" };
  const library = findMetis();
  const adjacency = undirected(graph, nodes);
  if (library) return { partOf: metisParts(library, adjacency, parts), partitioner: "metis" };
  return { partOf: multilevelParts(adjacency, parts), partitioner: "built-in" };
}

/**
 * Splits a graph of one node type into parts of about equal size, none empty, with few edges between them. The result
 * depends only on the graph, `parts` and the partitioner. `cacheFolder` must belong to this graph alone.
 */
export function partitionGraph(graph: Graph, parts: number, cacheFolder?: string): Partition {
  const types = Object.values(graph.nodes);
  if (types.length !== 1) throw new Error(`Partitioning needs one node type, and this graph has ${types.length}.`);
  const nodes = types[0].destinations;
  if (!Number.isInteger(parts) || parts < 1 || parts > nodes) {
    throw new Error(`${nodes} nodes cannot be split into ${parts} parts. Ask for a whole number from 1 to ${nodes}.`);
  }
  const cached = cacheFolder ? readCached(cacheFolder, nodes, parts) : undefined;
  let chosen = cached ?? assign(graph, nodes, parts);
  if (cacheFolder && !cached) chosen = publish(cacheFolder, parts, chosen);
  return { ...chosen, parts, cut: countCut(graph, chosen.partOf), reused: cached !== undefined };
}
