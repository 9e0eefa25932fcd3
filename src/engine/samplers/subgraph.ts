// Time-aware sampling. Each seed belongs to a group, which has one time and reads only what may be read by then, on every
// hop. The same node in two groups is two rows, so a batch is its groups' subgraphs side by side.

import { Problem } from "../../spec/problem.js";
import type { HostBlock, HostEdges, RelationName } from "../graph/block.js";
import { mapTypes } from "../graph/block.js";
import type { Pairs } from "../graph/pairs.js";
import type { Timeline } from "../graph/timeline.js";
import type { Past } from "../native/timeline-binding.js";
import { hash } from "../random.js";
import { subgraphLoops } from "./subgraph-loops.js";

export interface TimedRelation extends RelationName {
  timeline: Timeline;
}

/** Seed i is node nodes[i] of `type`, in group groups[i]. A node of −1 has no edges. */
export interface Seeds {
  type: string;
  nodes: Int32Array;
  groups: Int32Array;
}

/** Group g reads no edge between its two nodes, in either direction. */
export interface HiddenPairs extends Pairs {
  src: string;
  dst: string;
}

export interface SubgraphRequest {
  seeds: Seeds[];
  /** By group. */
  times: Float64Array;
  /** Input layer first; −1 keeps every edge. */
  fanouts: number[];
  hidden?: HiddenPairs;
  /** With it, a node's edges are spread evenly over its past, from a start that its key decides. Otherwise they are its last. */
  uniform?: { key: number; nodeKey(type: string, node: number): number };
}

/** A type's rows: those of the first block's sources. */
export interface SubgraphRows {
  nodes: Int32Array;
  groups: Int32Array;
}

export interface Subgraph {
  /** Input layer first. They have no ids, since a node may be several rows. */
  blocks: HostBlock[];
  rows: Record<string, SubgraphRows>;
  /** By block and relation: each edge's entry in the timeline. */
  entries: Int32Array[][];
  /** For each list of seeds, their rows. */
  seedRows: Int32Array[];
}

/** A batch of more edges than this would take gigabytes. */
const MOST_EDGES = 2 ** 25;

/** Numbers the pairs of a node and a group in the order in which they are met, through an open hash table. */
class RowNumbering {
  count = 0;
  nodes = new Int32Array(0);
  groups = new Int32Array(0);
  /** A row's number plus one, or 0 where free. */
  private slots = new Int32Array(0);

  /** Writes each pair's row to `into`, which may be `nodes`. */
  number(nodes: Int32Array, groups: Int32Array, into: Int32Array): Int32Array {
    if (this.count + nodes.length > this.nodes.length) this.grow(this.count + nodes.length);
    const { slots, count, nodes: rowNodes, groups: rowGroups } = this;
    this.count = subgraphLoops().numberRows({ nodes, groups, into, slots, rowNodes, rowGroups, count });
    return into;
  }

  private grow(least: number): void {
    const { count, nodes, groups } = this;
    const room = 2 ** Math.ceil(Math.log2(least));
    this.nodes = new Int32Array(room);
    this.groups = new Int32Array(room);
    this.slots = new Int32Array(2 * room);
    this.count = 0;
    this.number(nodes.subarray(0, count), groups, new Int32Array(count));
  }
}

/** Row i has the entries firsts[i] to lasts[i] by its group's time. */
export function pastOf(
  { starts, ends, times, cuts, silenced }: Timeline,
  { nodes, groups }: SubgraphRows,
  groupTimes: Float64Array,
): Past {
  const firsts = new Int32Array(nodes.length);
  const lasts = new Int32Array(nodes.length);
  subgraphLoops().findPast({ nodes, groups, groupTimes, starts, ends, times, firsts, lasts });
  for (let i = 0; cuts.size + silenced.size > 0 && i < nodes.length; i++) {
    const run = cuts.get(groups[i])?.get(nodes[i]);
    if (run) [firsts[i], lasts[i]] = run;
    if (silenced.has(groups[i])) lasts[i] = firsts[i];
  }
  return { firsts, lasts };
}

/** The source that a destination of this relation may not hear in its group, or −1. */
export function hiddenSource({ src, dst }: RelationName, hidden: HiddenPairs, node: number, group: number): number {
  if (node === hidden.destinations[group] && src === hidden.src && dst === hidden.dst) return hidden.sources[group];
  return node === hidden.sources[group] && src === hidden.dst && dst === hidden.src ? hidden.destinations[group] : -1;
}

function drawRelation(
  relation: TimedRelation,
  destinations: SubgraphRows,
  numbering: RowNumbering,
  { times, fanouts, hidden, uniform: spread }: SubgraphRequest,
  layer: number,
): HostEdges & { entries: Int32Array } {
  const { nodes, groups } = destinations;
  const fanout = fanouts[layer] < 0 ? relation.timeline.times.length : fanouts[layer];
  const { firsts, lasts } = pastOf(relation.timeline, destinations, times);
  let most = 0;
  for (let i = 0; i < nodes.length; i++) most += Math.min(fanout, lasts[i] - firsts[i]);
  if (numbering.count + most > MOST_EDGES) {
    const detail = `A batch would read over ${MOST_EDGES} edges, since each time has a subgraph of its own.`;
    throw new Problem(413, "batch-too-large", `${detail} Lower sampler.fanouts or sampler.batchSize.`);
  }

  const nodeKeys = spread && new Int32Array(nodes.length);
  for (let i = 0; spread && nodeKeys && i < nodes.length; i++)
    if (lasts[i] - firsts[i] > fanout) nodeKeys[i] = spread.nodeKey(relation.dst, nodes[i]);
  const picked = {
    offsets: new Int32Array(nodes.length + 1),
    entries: new Int32Array(most),
    sources: new Int32Array(most),
    sourceGroups: new Int32Array(most),
  };
  subgraphLoops().pickEntries({
    firsts,
    lasts,
    groups,
    stored: relation.timeline.sources,
    fanout,
    key: hash(spread?.key ?? 0, layer),
    nodeKeys,
    skipped: hidden && nodes.map((node, i) => hiddenSource(relation, hidden, node, groups[i])),
    ...picked,
  });
  const { offsets } = picked;
  const sources = picked.sources.subarray(0, offsets[nodes.length]);
  numbering.number(sources, picked.sourceGroups, sources);
  return { offsets, sources, entries: picked.entries.subarray(0, sources.length) };
}

export function sampleSubgraph(types: string[], relations: TimedRelation[], request: SubgraphRequest): Subgraph {
  const numberings = Object.fromEntries(types.map((type) => [type, new RowNumbering()]));
  const rowsSoFar = (): Subgraph["rows"] =>
    mapTypes(numberings, ({ nodes, groups, count }) => ({
      nodes: nodes.subarray(0, count),
      groups: groups.subarray(0, count),
    }));
  const seedRows = request.seeds.map(({ type, nodes, groups }) =>
    numberings[type].number(nodes, groups, new Int32Array(nodes.length)),
  );

  const blocks: HostBlock[] = [];
  const entries: Int32Array[][] = [];
  for (let layer = request.fanouts.length - 1; layer >= 0; layer--) {
    const destinations = rowsSoFar();
    const drawn = relations.map((relation) =>
      drawRelation(relation, destinations[relation.dst], numberings[relation.src], request, layer),
    );
    blocks.unshift({
      nodes: mapTypes(numberings, ({ count }, type) => ({
        sources: count,
        destinations: destinations[type].nodes.length,
      })),
      relations: relations.map(({ src, name, dst }, r) => ({
        src,
        name,
        dst,
        offsets: drawn[r].offsets,
        sources: drawn[r].sources,
      })),
    });
    entries.unshift(drawn.map((edges) => edges.entries));
  }
  return { blocks, rows: rowsSoFar(), entries, seedRows };
}
