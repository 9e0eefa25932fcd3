// The order in which a whole graph's rows are aggregated. It changes no result, but nodes of one community read the
// same rows, so taking them together turns most reads from memory into reads from the cache.
import { hostEdges, type Indices } from "../../graph/block.js";
import type { Aggregation, KernelTerm } from "../kernels.js";
import { isShared } from "./operands.js";

const SMALLEST_TABLE_BYTES = 4 * 2 ** 20;
const SMALLEST_MEAN_DEGREE = 8;
const ROUNDS = 3;
/** A node looks at its first few sources only. Sources rise, so a community's members tend to look at the same ones. */
const VOTERS = 12;

/** Label propagation: each node takes the commonest label among its sources. */
function communities(edges: Aggregation): Int32Array {
  const [{ offsets, sources }, count] = [hostEdges(edges), edges.sourceCount];
  const labels = new Int32Array(count).map((_, v) => v);
  const [votes, seen] = [new Uint8Array(count), new Int32Array(VOTERS)];
  for (let round = 0; round < ROUNDS; round++) {
    for (let v = 0; v < count; v++) {
      const first = offsets[v] | 0;
      const voters = Math.min(VOTERS, (offsets[v + 1] | 0) - first);
      for (let i = 0; i < voters; i++) seen[i] = labels[sources[first + i]];
      let most = 0;
      for (let i = 0; i < voters; i++) {
        if (++votes[seen[i]] <= most) continue;
        most++;
        labels[v] = seen[i];
      }
      for (let i = 0; i < voters; i++) votes[seen[i]] = 0;
    }
  }
  return labels;
}

/** Every node once, community by community. */
export function communityOrder(edges: Aggregation): Int32Array {
  const labels = communities(edges);
  const starts = new Int32Array(labels.length + 1);
  for (let v = 0; v < labels.length; v++) starts[labels[v] + 1]++;
  for (let v = 0; v < labels.length; v++) starts[v + 1] += starts[v];
  const order = new Int32Array(labels.length);
  for (let v = 0; v < labels.length; v++) order[starts[labels[v]]++] = v;
  return order;
}

const known = new WeakMap<Indices, Int32Array>();

/** Nothing for a sampled block, whose rows already follow their neighbours, or where the table fits the cache. */
export function rowOrder(terms: KernelTerm[], count: number): Int32Array | undefined {
  for (const { edges, table, reversed } of terms) {
    if (!edges || edges.sourceCount !== count || edges.offsets.length !== count + 1) continue;
    // A stored graph's offsets are doubles.
    if (!(edges.offsets instanceof Float64Array) && (reversed || !isShared(edges))) continue;
    if (4 * table.size < SMALLEST_TABLE_BYTES || edges.sources.length < SMALLEST_MEAN_DEGREE * count) continue;
    const order = known.get(edges.sources) ?? communityOrder(edges);
    known.set(edges.sources, order);
    return order;
  }
  return undefined;
}
