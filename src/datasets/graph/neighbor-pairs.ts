// A bounded sample of pairs of neighbouring nodes of one type. It depends on the graph alone.
import { shuffled, uniform } from "../../engine/random.js";
import { totalCount } from "../../spec/sums.js";
import { openArray, openElements } from "../store/array-files.js";
import type { StoredRelation } from "../store/manifest.js";
import { sampledRows } from "../store/sampled-rows.js";

const WANTED_PAIRS = 20_000;
/** Below this many pairs that an edge joins, those that share a neighbour count too. */
const FEW_PAIRS = 200;
/** About the most edges that are read for one kind of pair. */
const MOST_PROBES = 500_000;
const MOST_PROBES_A_NODE = 4096;

/** Pair i is nodes 2i and 2i + 1. */
export type Pairs = number[];

/** One edge from each `stride` of the marked nodes' in-edges, if its source is marked too. */
function joinedPairs(relation: StoredRelation, marked: Uint8Array, stride: number): Pairs {
  const offsets = openArray<Float64Array>(relation.offsets, Float64Array);
  const sources = openElements(relation.sources);
  const isSymmetric = relation.reverse === relation.name;
  const pairs: Pairs = [];
  let passed = 0;
  let probes = 0;
  let next = Math.floor(uniform(0, 0) * stride);
  for (let v = 0; v < marked.length; v++) {
    if (!marked[v]) continue;
    const degree = offsets[v + 1] - offsets[v];
    while (next < passed + degree) {
      const u = sources.at(offsets[v] + next - passed);
      if (marked[u] && (isSymmetric ? u < v : u !== v)) pairs.push(u, v);
      probes++;
      next = probes * stride + Math.floor(uniform(0, probes) * stride);
    }
    passed += degree;
  }
  return pairs;
}

/** For some destinations, their marked sources in a chain. It is shuffled, since rows are often sorted by class. */
function sharingPairs(relation: StoredRelation, marked: Uint8Array, probes: number): Pairs {
  const offsets = openArray<Float64Array>(relation.offsets, Float64Array);
  const sources = openElements(relation.sources);
  const destinations = offsets.length - 1;
  const pairs: Pairs = [];
  for (const v of sampledRows(destinations, Math.min(probes, Math.ceil((destinations * probes) / relation.count)))) {
    const met = new Set<number>();
    for (const place of sampledRows(offsets[v + 1] - offsets[v], MOST_PROBES_A_NODE)) {
      const u = sources.at(offsets[v] + place);
      if (marked[u] && (u !== v || relation.src !== relation.dst)) met.add(u);
    }
    if (met.size < 2) continue;
    const chain = shuffled(Int32Array.from(met), v);
    for (let i = 1; i < chain.length; i++) pairs.push(chain[i - 1], chain[i]);
  }
  return pairs;
}

/** Both nodes of each pair are `marked`, which has a 0 or a 1 for each node of the type. */
export function neighborPairs(type: string, marked: Uint8Array, relations: StoredRelation[]): Pairs {
  let markedCount = 0;
  for (let v = 0; v < marked.length; v++) markedCount += marked[v];
  if (markedCount < 2) return [];
  const share = markedCount / marked.length;
  const probes = Math.min(MOST_PROBES, Math.ceil(WANTED_PAIRS / share));
  const outgoing = relations.filter(({ src, count }) => src === type && count > 0);
  // Of two relations that are each other's reverse, one is enough.
  const within = outgoing.filter(({ dst, name, reverse = name }) => dst === type && name <= reverse);
  const stride = Math.ceil((totalCount(within) * share) / probes);
  const joined = within.flatMap((relation) => joinedPairs(relation, marked, stride));
  // Where most nodes are marked, few pairs mean few edges, and the pairs two hops apart would only blur what they say.
  if (joined.length >= 2 * FEW_PAIRS || (joined.length > 0 && share > 0.5)) return joined;
  const probesEach = Math.ceil(probes / outgoing.length);
  return joined.concat(outgoing.flatMap((relation) => sharingPairs(relation, marked, probesEach)));
}
