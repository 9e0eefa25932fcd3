// Takes a batch's own links out of the edges that were drawn for it. Nothing is drawn in their place.

import type { DrawnEdges, HostBlock } from "../graph/block.js";
import { rowsUpTo } from "../graph/block.js";
import type { Pairs } from "../graph/pairs.js";
import type { Graph, StoredRelation } from "../graph/whole.js";

/** By relation, in the graph's order: the pairs of global ids of which no edge may stay in any block. */
export type Excluded = (Pairs | undefined)[];

/** Gives the weights from `from` to `to` a mean of 1. */
function renormalise(weights: Float32Array, from: number, to: number): void {
  let sum = 0;
  for (let e = from; e < to; e++) sum += weights[e];
  for (let e = from; e < to; e++) weights[e] *= (to - from) / sum;
}

/** One relation's filter. Its tables are all zeros between calls. */
class PairFilter {
  /** By destination: the last of its pairs, counted from 1. */
  private readonly lasts: Int32Array;
  /** By source: the entry in `lasts` of the latest destination that it was paired with. */
  private readonly marks: Int32Array;

  constructor(sources: number, destinations: number) {
    this.lasts = new Int32Array(destinations);
    this.marks = new Int32Array(sources);
  }

  /** Moves the edges that stay to the front of their arrays. Without `destinations`, row v is node v. */
  apply(pairs: Pairs, { offsets, sources, weights, edgeIds }: DrawnEdges, destinations?: Int32Array): DrawnEdges {
    const { lasts, marks } = this;
    const { sources: tails, destinations: heads } = pairs;
    const earlier = new Int32Array(heads.length);
    for (let p = 0; p < heads.length; p++) {
      earlier[p] = lasts[heads[p]];
      lasts[heads[p]] = p + 1;
    }
    // Rows without pairs are moved in runs: the edges from `read` on are still `gap` places too far back.
    let read = 0;
    let gap = 0;
    const closeGap = (until: number): void => {
      if (gap === 0 || until === read) return;
      sources.copyWithin(read - gap, read, until);
      weights?.copyWithin(read - gap, read, until);
      edgeIds?.copyWithin(read - gap, read, until);
    };
    for (let i = 0, from = 0; i + 1 < offsets.length; i++) {
      const to = offsets[i + 1];
      const last = lasts[destinations ? destinations[i] : i];
      if (last > 0) {
        closeGap(from);
        for (let p = last; p > 0; p = earlier[p - 1]) marks[tails[p - 1]] = last;
        let kept = from - gap;
        for (let e = from; e < to; e++) {
          const source = sources[e];
          sources[kept] = source;
          if (weights) weights[kept] = weights[e];
          if (edgeIds) edgeIds[kept] = edgeIds[e];
          kept += Number(marks[source] !== last);
        }
        if (weights && kept < to - gap) renormalise(weights, from - gap, kept);
        gap = to - kept;
        read = to;
      }
      offsets[i + 1] = to - gap;
      from = to;
    }
    closeGap(sources.length);
    for (let p = 0; p < heads.length; p++) lasts[heads[p]] = marks[tails[p]] = 0;
    const count = sources.length - gap;
    return {
      offsets,
      sources: sources.subarray(0, count),
      ...(weights && { weights: weights.subarray(0, count) }),
      ...(edgeIds && { edgeIds: edgeIds.subarray(0, count) }),
    };
  }
}

export class Exclusion {
  private readonly filters: PairFilter[] = [];

  constructor(private readonly graph: Graph) {}

  /** The edges that were drawn in relation `r`, less the excluded ones. It uses their arrays up. */
  fromDrawn(excluded: Excluded, r: number, drawn: DrawnEdges, destinations?: Int32Array): DrawnEdges {
    const pairs = excluded[r];
    if (!pairs) return drawn;
    const { nodes, relations } = this.graph;
    this.filters[r] ??= new PairFilter(nodes[relations[r].src].sources, nodes[relations[r].dst].sources);
    return this.filters[r].apply(pairs, drawn, destinations);
  }

  /** The whole graph's block, less the excluded edges. A relation that has none shares the graph's arrays. */
  fromWhole(excluded: Excluded): HostBlock {
    const copyOf = ({ offsets, sources, weights, edgeIds, givesEdgeIds }: StoredRelation): DrawnEdges => ({
      offsets: new Int32Array(offsets),
      sources: sources.slice(),
      weights: weights?.slice(),
      edgeIds: givesEdgeIds ? (edgeIds?.slice() ?? rowsUpTo(sources.length)) : undefined,
    });
    const relations = this.graph.relations.map((relation, r) =>
      excluded[r] ? { ...relation, ...this.fromDrawn(excluded, r, copyOf(relation)) } : relation,
    );
    return { nodes: this.graph.nodes, relations };
  }
}
