// One node's spread residual once some edges are cut, without spreading over the whole graph again.
//
// A cut changes its destination's mean by some δ in each hop. The node's change is the sum of those δ, each times the
// weight with which a walk back from the node, along the edges that are left, arrives there in the hops that remain.

import { mapTypes } from "../../graph/block.js";
import type { GrownRelation } from "../../graph/growth.js";
import type { KeptHops } from "../kept-spreading.js";
import type { PlaceOf } from "../training-nodes.js";
import type { Cut } from "./connections.js";

/** A walk is dropped once it weighs less than this. It could only matter by coming back to a cut. */
const LIGHTEST = 1e-5;

/** Weights on a few nodes of one type. */
class Walkers {
  readonly weights: Float64Array;
  nodes: number[] = [];

  constructor(count: number) {
    this.weights = new Float64Array(count);
  }

  add(node: number, weight: number): void {
    if (this.weights[node] === 0) this.nodes.push(node);
    this.weights[node] += weight;
  }

  clear(): void {
    for (const node of this.nodes) this.weights[node] = 0;
    this.nodes = [];
  }
}

export class SpreadWithout {
  private here: Record<string, Walkers>;
  private next: Record<string, Walkers>;

  /** `row` is no training node. `counts` and `relations` are the grown graph's. */
  constructor(
    private readonly kept: KeptHops,
    private readonly row: number,
    private readonly placeOf: PlaceOf,
    private readonly relations: GrownRelation[],
    counts: Record<string, number>,
  ) {
    this.here = mapTypes(counts, (count) => new Walkers(count));
    this.next = mapTypes(counts, (count) => new Walkers(count));
  }

  /** What is added to the node's outputs. */
  offsets(cuts: Cut[]): Float64Array {
    const { spreading, nodeType, width, rowsAfter } = this.kept;
    const total = new Float64Array(width);
    total.set(rowsAfter[spreading.hops](nodeType, this.row) ?? []);
    const lost = mapTypes(this.here, () => new Map<number, Cut[]>());
    const felt = cuts.filter(
      ({ relation, destination }) => !this.holdsResidual(this.relations[relation].dst, destination),
    );
    for (const cut of felt) {
      const byNode = lost[this.relations[cut.relation].dst];
      if (!byNode.get(cut.destination)?.push(cut)) byNode.set(cut.destination, [cut]);
    }
    if (felt.length > 0) this.here[nodeType].add(this.row, 1);
    for (let hop = spreading.hops; hop > 0; hop--) {
      for (const [type, walkers] of Object.entries(this.here)) {
        for (const node of walkers.nodes) this.visit(type, node, hop, lost[type].get(node), total);
        walkers.clear();
      }
      [this.here, this.next] = [this.next, this.here];
    }
    return total.map((value) => spreading.strength * value);
  }

  private holdsResidual(type: string, node: number): boolean {
    return type === this.kept.nodeType && this.placeOf(node) >= 0;
  }

  /** Adds the node's δ to `total`, and sends its walkers on to its neighbours. */
  private visit(type: string, node: number, hop: number, cuts: Cut[] | undefined, total: Float64Array): void {
    const { relations, kept } = this;
    const { decay } = kept.spreading;
    const weight = this.here[type].weights[node];
    let degree = 0;
    for (const relation of relations)
      if (relation.dst === type)
        degree += relation.storedSources(node).length + (relation.added.get(node)?.length ?? 0);
    const left = cuts?.reduce((rest, { count }) => rest - count, degree) ?? degree;
    if (cuts) {
      const before = kept.rowsAfter[hop](type, node);
      const sums = total.map((_, c) => degree * (before?.[c] ?? 0));
      for (const { relation, source, count } of cuts) {
        const sent = kept.rowsAfter[hop - 1](relations[relation].src, source);
        for (let c = 0; sent && c < sums.length; c++) sums[c] -= decay * count * sent[c];
      }
      for (let c = 0; c < sums.length; c++) total[c] += weight * ((left > 0 ? sums[c] / left : 0) - (before?.[c] ?? 0));
    }
    const share = (decay * weight) / left;
    if (hop === 1 || left === 0 || Math.abs(share) < LIGHTEST) return;
    for (const [r, relation] of relations.entries()) {
      if (relation.dst !== type) continue;
      const without = cuts && new Set(cuts.flatMap((cut) => (cut.relation === r ? [cut.source] : [])));
      const walkers = this.next[relation.src];
      const send = (source: number): void => {
        if (!this.holdsResidual(relation.src, source) && !without?.has(source)) walkers.add(source, share);
      };
      const sources = relation.storedSources(node);
      for (let e = 0; e < sources.length; e++) send(sources[e]);
      for (const source of relation.addedSources(node)) send(source);
    }
  }
}
