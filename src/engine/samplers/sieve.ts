// Keeps some of a layer's in-edges. How many is not known beforehand, so they pass through buffers that are reused.

import type { DrawnEdges } from "../graph/block.js";
import type { StoredRelation } from "../graph/whole.js";
import { toEdgeIds } from "../graph/whole.js";
import type { InEdges, Odds, Variates } from "../native/sampling-binding.js";
import { SLACK } from "../native/sampling-binding.js";
import { loops, totalDegree } from "./in-edges.js";

export class Sieve {
  private sources = new Int32Array();
  private shares = new Float32Array();
  private positions?: Int32Array;

  constructor(private readonly relation: StoredRelation) {}

  /** Each edge with probability fanout / degree. */
  uniformly(edges: InEdges, variates: Variates, fanout: number): DrawnEdges {
    const offsets = this.prepare(edges);
    const { sources, positions } = this;
    loops().keepUniformly({ ...edges, ...variates, fanout, offsets, sources, positions });
    return this.kept(offsets);
  }

  byOdds(edges: InEdges, variates: Variates, odds: Odds): DrawnEdges {
    const offsets = this.prepare(edges);
    if (this.shares.length < this.sources.length) this.shares = new Float32Array(this.sources.length);
    const { sources, positions, shares } = this;
    loops().keepByOdds({ ...edges, ...variates, ...odds, offsets, sources, positions, shares });
    return { ...this.kept(offsets), weights: shares.slice(0, offsets[offsets.length - 1]) };
  }

  /** Every edge, with its own weight scaled to a mean of 1 at its destination. */
  all(edges: InEdges): DrawnEdges {
    return this.byOdds(edges, { key: 0 }, { scales: new Float64Array(edges.degrees.length).fill(Infinity) });
  }

  /** Only the pages that kept edges reach are ever touched, so room for all of them costs little. */
  private prepare(edges: InEdges): Int32Array {
    const total = totalDegree(edges);
    if (this.sources.length < total + SLACK) {
      this.sources = new Int32Array(Math.min(2 * total, edges.stored.length) + SLACK);
      if (this.relation.givesEdgeIds) this.positions = new Int32Array(this.sources.length);
    }
    return new Int32Array(edges.degrees.length + 1);
  }

  /** Copies the kept edges out of the buffers. */
  private kept(offsets: Int32Array): DrawnEdges {
    const count = offsets[offsets.length - 1];
    const edges = { offsets, sources: this.sources.slice(0, count) };
    return this.positions ? { ...edges, edgeIds: toEdgeIds(this.relation, this.positions.slice(0, count)) } : edges;
  }
}
