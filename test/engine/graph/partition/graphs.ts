import type { Graph } from "../../../../src/engine/graph/whole.js";

export type Edge = [source: number, destination: number];

/** One relation for each list of edges. */
export function graphOf(nodes: number, ...lists: Edge[][]): Graph {
  const relations = lists.map((edges, index) => {
    const offsets = new Float64Array(nodes + 1);
    for (const [, destination] of edges) offsets[destination + 1]++;
    for (let node = 0; node < nodes; node++) offsets[node + 1] += offsets[node];
    const sorted = [...edges].sort((a, b) => a[1] - b[1] || a[0] - b[0]);
    const sources = Int32Array.from(sorted, ([source]) => source);
    return { src: "node", name: `edge${index}`, dst: "node", offsets, sources };
  });
  return { nodes: { node: { sources: nodes, destinations: nodes } }, relations };
}

export const bothWays = (edges: Edge[]): Edge[] => [...edges, ...edges.map(([a, b]): Edge => [b, a])];

/** Cliques whose members' numbers are interleaved, each with one edge to the next. */
export function ringOfCliques(cliques: number, size: number): Graph {
  const nodes = cliques * size;
  const edges = Array.from({ length: cliques }, (_, clique): Edge => [clique, (clique + 1) % cliques]);
  for (let a = 0; a < nodes; a++) for (let b = a + cliques; b < nodes; b += cliques) edges.push([a, b]);
  return graphOf(nodes, edges);
}
