// The graph as a partitioner wants it: undirected, without loops or repeated edges.
import { unworkable } from "../../../spec/problem.js";
import { sum } from "../../../spec/sums.js";
import type { Graph, StoredRelation } from "../whole.js";

/** The neighbours of v are offsets[v] to offsets[v + 1]. Each edge is listed at both of its ends. */
export interface Adjacency {
  offsets: Int32Array;
  neighbours: Int32Array;
  /** Ones, where absent. */
  edgeWeights?: Int32Array;
  /** How many of the original nodes each stands for. */
  nodeWeights: Int32Array;
}

const MOST_ENTRIES = 2 ** 31 - 1;

export const totalWeight = ({ nodeWeights }: Adjacency): number => sum(nodeWeights);

export const everyNode = ({ nodeWeights }: Adjacency): Int32Array => nodeWeights.map((_, node) => node);

/** Destinations are visited in rising order, so each edge's mirror must be the next unread one of its source. */
function isClean({ offsets, sources }: StoredRelation, nodes: number): boolean {
  const unread = offsets.slice();
  for (let node = 0; node < nodes; node++) {
    for (let edge = offsets[node], previous = -1; edge < offsets[node + 1]; edge++) {
      const source = sources[edge];
      if (source <= previous || source === node || source >= nodes) return false;
      const mirror = unread[source]++;
      if (mirror >= offsets[source + 1] || sources[mirror] !== node) return false;
      previous = source;
    }
  }
  return true;
}

function forEachEdge(graph: Graph, nodes: number, visit: (source: number, destination: number) => void): void {
  for (const { offsets, sources } of graph.relations) {
    for (let node = 0; node < nodes; node++) {
      for (let edge = offsets[node]; edge < offsets[node + 1]; edge++) {
        if (sources[edge] !== node) visit(sources[edge], node);
      }
    }
  }
}

/** In place. Returns the part of `neighbours` that is still in use. */
function dropRepeats(offsets: Int32Array, neighbours: Int32Array): Int32Array {
  const nodes = offsets.length - 1;
  const lastSeenBy = new Int32Array(nodes).fill(-1);
  let kept = 0;
  for (let node = 0, edge = 0; node < nodes; node++) {
    for (; edge < offsets[node + 1]; edge++) {
      const other = neighbours[edge];
      if (lastSeenBy[other] !== node) neighbours[kept++] = other;
      lastSeenBy[other] = node;
    }
    offsets[node + 1] = kept;
  }
  return neighbours.subarray(0, kept);
}

/** Shares the graph's own sources where they are already clean. */
export function undirected(graph: Graph, nodes: number): Adjacency {
  const nodeWeights = new Int32Array(nodes).fill(1);
  const edges = graph.relations.reduce((sum, { sources }) => sum + sources.length, 0);
  const [first] = graph.relations;
  if (graph.relations.length === 1 && edges <= MOST_ENTRIES && isClean(first, nodes)) {
    return { offsets: new Int32Array(first.offsets), neighbours: first.sources, nodeWeights };
  }
  if (2 * edges > MOST_ENTRIES) {
    const detail = `A graph of ${edges} edges is too large to partition. Use a sampler that needs no parts.`;
    throw unworkable("too-large-to-partition", "/sampler/kind", detail);
  }
  const offsets = new Int32Array(nodes + 1);
  forEachEdge(graph, nodes, (source, destination) => {
    if (source < 0 || source >= nodes) {
      throw new Error(`The graph is damaged: it has ${nodes} nodes and an edge from node ${source}.`);
    }
    offsets[source + 1]++;
    offsets[destination + 1]++;
  });
  for (let node = 0; node < nodes; node++) offsets[node + 1] += offsets[node];
  const next = offsets.slice();
  const neighbours = new Int32Array(offsets[nodes]);
  forEachEdge(graph, nodes, (source, destination) => {
    neighbours[next[source]++] = destination;
    neighbours[next[destination]++] = source;
  });
  return { offsets, neighbours: dropRepeats(offsets, neighbours), nodeWeights };
}
