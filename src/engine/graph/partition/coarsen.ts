// Shrinks a graph by merging clusters. Label propagation finds them, since matching pairs stalls around hubs.
import { hash, shuffled } from "../../random.js";
import { type Adjacency, everyNode } from "./adjacency.js";
import { Tally } from "./tally.js";

const ROUNDS = 3;

/** Each node's cluster, numbered from zero. None grows heavier than `limit`. */
export function cluster(graph: Adjacency, limit: number, key: number): { clusterOf: Int32Array; clusters: number } {
  const { nodeWeights } = graph;
  const nodes = nodeWeights.length;
  const clusterOf = everyNode(graph);
  const weights = nodeWeights.slice();
  // The cluster that a node would join if it had room, or `nodes` for an isolated one.
  const favourites = new Int32Array(nodes).fill(nodes);
  const order = shuffled(everyNode(graph), key);
  const tally = new Tally(nodes);
  const { weightTo, groups } = tally;
  const join = (node: number, target: number) => {
    weights[clusterOf[node]] -= nodeWeights[node];
    weights[target] += nodeWeights[node];
    clusterOf[node] = target;
  };

  for (let round = 0; round < ROUNDS; round++) {
    for (let turn = 0; turn < nodes; turn++) {
      const node = order[turn];
      tally.add(graph, node, clusterOf);
      let best = clusterOf[node];
      // A tie goes to whichever comes first, so start anywhere.
      const start = hash(key, turn) >>> 2;
      for (let i = 0, strongest = 0; i < tally.count; i++) {
        const other = groups[(start + i) % tally.count];
        if (weightTo[other] > weightTo[best] && weights[other] + nodeWeights[node] <= limit) best = other;
        if (weightTo[other] <= strongest) continue;
        strongest = weightTo[other];
        favourites[node] = other;
      }
      tally.clear();
      join(node, best);
    }
  }

  // Those left alone, such as a hub's leaves, join others that wanted the same cluster.
  const open = new Int32Array(nodes + 1).fill(-1);
  for (let node = 0; node < nodes; node++) {
    if (weights[clusterOf[node]] > nodeWeights[node]) continue;
    const target = open[favourites[node]];
    if (target >= 0 && weights[target] + nodeWeights[node] <= limit) join(node, target);
    else open[favourites[node]] = clusterOf[node];
  }

  let clusters = 0;
  const numbers = weights.map((weight) => (weight > 0 ? clusters++ : -1));
  return { clusterOf: clusterOf.map((label) => numbers[label]), clusters };
}

/** The graph between clusters. Nodes of cluster number `clusters` are left out. */
export function contract(graph: Adjacency, clusterOf: Int32Array, clusters: number): Adjacency {
  // Each cluster's members, as a linked list.
  const firsts = new Int32Array(clusters + 1).fill(-1);
  const nexts = new Int32Array(clusterOf.length);
  const weights = new Int32Array(clusters + 1);
  clusterOf.forEach((own, node) => {
    nexts[node] = firsts[own];
    firsts[own] = node;
    weights[own] += graph.nodeWeights[node];
  });

  const tally = new Tally(clusters + 1);
  const offsets = new Int32Array(clusters + 1);
  const sweep = (neighbours?: Int32Array, edgeWeights?: Int32Array) => {
    for (let own = 0, edge = 0; own < clusters; own++) {
      for (let node = firsts[own]; node >= 0; node = nexts[node]) tally.add(graph, node, clusterOf);
      for (let i = 0; i < tally.count; i++) {
        const other = tally.groups[i];
        if (other === own || other === clusters) continue;
        if (neighbours && edgeWeights) {
          neighbours[edge] = other;
          edgeWeights[edge] = tally.weightTo[other];
        }
        edge++;
      }
      tally.clear();
      offsets[own + 1] = edge;
    }
  };
  // The first sweep only counts, so that no level takes more memory than it fills.
  sweep();
  const neighbours = new Int32Array(offsets[clusters]);
  const edgeWeights = new Int32Array(offsets[clusters]);
  sweep(neighbours, edgeWeights);
  return { offsets, neighbours, edgeWeights, nodeWeights: weights.subarray(0, clusters) };
}
