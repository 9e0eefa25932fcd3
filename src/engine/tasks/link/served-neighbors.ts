// The `neighbors` decoder's bonuses on a served graph, whose every link is known.

import type { NeighborWeight } from "../../../spec/job-result.js";
import type { Growth } from "../../graph/growth.js";
import { pairsOf } from "../../graph/pairs.js";
import type { StoredRelation } from "../../graph/whole.js";
import type { ClosePairs } from "../ranking/close-pairs.js";
import { itemKnnBytes } from "./item-knn.js";
import { type KnownLinks, knownLinks, type LinkSizes, withAddedLinks } from "./known-links.js";
import { neighborBonuses } from "./neighbor-weights.js";
import { type PairStatistics, pairStatistics } from "./pair-statistics.js";

/** A link is listed at both ends, and a node has an offset and a few sums. */
const LINK_BYTES = 8;
const NODE_BYTES = 56;

export class ServedNeighbors {
  private readonly links: KnownLinks;
  private readonly statistics: PairStatistics;

  /** `place` is the relation's among the graph's. */
  constructor(
    private readonly chosen: NeighborWeight,
    private readonly relation: StoredRelation,
    private readonly place: number,
    sizes: LinkSizes,
  ) {
    this.links = knownLinks([pairsOf(relation)], sizes);
    this.statistics = pairStatistics(this.links);
  }

  get bytes(): number {
    const { sources, destinations, sameType } = this.links.sizes;
    const nodes = NODE_BYTES * (sources + destinations);
    return LINK_BYTES * this.relation.sources.length + nodes + (sameType ? 0 : itemKnnBytes(destinations));
  }

  /** By the nodes' rows in the grown graph. With `turned`, for a destination's sources. */
  bonuses(growth: Growth | undefined, turned = false): ClosePairs {
    return neighborBonuses(growth ? pairStatistics(this.grown(growth)) : this.statistics, this.chosen, turned);
  }

  private grown({ counts, edges }: Growth): KnownLinks {
    const { src, dst } = this.relation;
    const added = [...edges[this.place]].flatMap(([to, list]) => list.map(({ source }) => [source, to]));
    const pairs = {
      sources: Int32Array.from(added, ([source]) => source),
      destinations: Int32Array.from(added, ([, destination]) => destination),
    };
    return withAddedLinks(this.links, pairs, {
      sources: counts[src],
      destinations: counts[dst],
      sameType: src === dst,
    });
  }
}
