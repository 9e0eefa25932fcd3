// The built-in partitioner: coarsen, split the coarsest graph by recursive bisection, and refine on the way back.
import { sum } from "../../../spec/sums.js";
import { below, hash, keyOf } from "../../random.js";
import { type Adjacency, totalWeight } from "./adjacency.js";
import { cluster, contract } from "./coarsen.js";
import { type Bounds, Refiner } from "./refine.js";

/** How far a part's size may be from the mean, before rounding to whole nodes. */
export const TOLERANCE = 0.05;
/** Tighter, since the errors of nested bisections add up. */
const BISECTION_TOLERANCE = 0.02;
/** No cluster outweighs a part divided by this, which leaves pieces small enough to balance with. */
const CLUSTERS_PER_PART = 16;
const BISECTION_TRIES = 8;

/** Parts weigh in proportion to `shares`. Heavy nodes widen the bounds, and finer levels narrow them again. */
function boundsOf(graph: Adjacency, shares: number[], tolerance: number): Bounds {
  const unit = totalWeight(graph) / sum(shares);
  const heaviest = graph.nodeWeights.reduce((most, weight) => Math.max(most, weight), 0);
  const slack = (share: number) => Math.max(tolerance * unit * share, heaviest - 1);
  return {
    least: Int32Array.from(shares, (share) => Math.max(1, Math.floor(unit * share - slack(share)))),
    most: Int32Array.from(shares, (share) => Math.ceil(unit * share + slack(share))),
  };
}

/** Returns the cut. */
function refine(graph: Adjacency, partOf: Int32Array, bounds: Bounds): number {
  const refiner = new Refiner(graph, partOf, bounds);
  refiner.balance();
  return refiner.improve();
}

/** The best of several tries, each of which lets balancing grow the second part from one node. */
function growBisection(graph: Adjacency, bounds: Bounds, key: number): Int32Array {
  const nodes = graph.nodeWeights.length;
  const tries = Array.from({ length: Math.min(BISECTION_TRIES, nodes) }, (_, attempt) => {
    const partOf = new Int32Array(nodes);
    partOf[below(key, attempt, nodes)] = 1;
    return { partOf, cut: refine(graph, partOf, bounds) };
  });
  return tries.reduce((best, each) => (each.cut < best.cut ? each : best)).partOf;
}

function bisectRecursively(graph: Adjacency, parts: number, key: number): Int32Array {
  const partOf = new Int32Array(graph.nodeWeights.length);
  if (parts === 1 || partOf.length <= 1) return partOf;
  const shares = [parts >> 1, parts - (parts >> 1)];
  const sideOf = split(graph, shares, BISECTION_TOLERANCE, key);
  shares.forEach((share, side) => {
    const size = sideOf.reduce((count, own) => count + Number(own === side), 0);
    let next = 0;
    const numbers = sideOf.map((own) => (own === side ? next++ : size));
    const inner = bisectRecursively(contract(graph, numbers, size), share, hash(key, side + 1));
    numbers.forEach((number, node) => {
      if (number < size) partOf[node] = side * shares[0] + inner[number];
    });
  });
  return partOf;
}

/** More than two shares must be equal. */
function split(graph: Adjacency, shares: number[], tolerance: number, key: number): Int32Array {
  const nodes = graph.nodeWeights.length;
  const bounds = boundsOf(graph, shares, tolerance);
  // A cluster hides few edges until it has about as many members as they have neighbours.
  const growth = Math.max(4, graph.neighbours.length / nodes);
  const limit = totalWeight(graph) * Math.min(growth / nodes, 1 / (CLUSTERS_PER_PART * shares.length));
  const { clusterOf, clusters } = cluster(graph, limit, key);
  let partOf: Int32Array;
  if (clusters < 0.9 * nodes) {
    const coarse = split(contract(graph, clusterOf, clusters), shares, tolerance, hash(key, 0));
    partOf = clusterOf.map((own) => coarse[own]);
  } else {
    partOf = shares.length === 2 ? growBisection(graph, bounds, key) : bisectRecursively(graph, shares.length, key);
  }
  refine(graph, partOf, bounds);
  return partOf;
}

export function multilevelParts(graph: Adjacency, parts: number): Int32Array {
  return split(graph, new Array<number>(parts).fill(1), TOLERANCE, keyOf(0, "partition"));
}
