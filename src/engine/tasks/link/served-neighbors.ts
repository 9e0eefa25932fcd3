// The `neighbors` decoder's bonuses on a served graph, whose every link is known.

import type { NeighborWeight } from "../../../spec/job-result.js";
import { sum } from "../../../spec/sums.js";
import type { Growth } from "../../graph/growth.js";
import type { Pair } from "../../graph/pairs.js";
import { pairsOf } from "../../graph/pairs.js";
import type { StoredRelation } from "../../graph/whole.js";
import { betweenKey, type Connection, type Connections } from "../../network/occlusion/connections.js";
import type { Quantity } from "../../network/occlusion/occluder.js";
import type { ClosePairs } from "../ranking/close-pairs.js";
import { itemKnnBytes } from "./item-knn.js";
import { type KnownLinks, knownLinks, type LinkSizes, withAddedLinks, withoutLinks } from "./known-links.js";
import { neighborBonuses } from "./neighbor-weights.js";
import { type PairStatistics, pairStatistics } from "./pair-statistics.js";

/** A link is listed at both ends, and a node has an offset and a few sums. */
const LINK_BYTES = 8;
const NODE_BYTES = 56;
/** A statistic takes about this many steps in the time that a network takes to follow an edge. */
const STEPS_PER_EDGE = 8;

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

  /** One pair's bonus as a quantity to explain. It reads none of the network's outputs. */
  quantity({ source, destination }: Pair, connections: Connections, growth?: Growth): Required<Quantity> {
    const { place, chosen } = this;
    const links = growth ? this.grown(growth) : this.links;
    const { sameType, destinations } = links.sizes;
    function bonusAmong(known: KnownLinks): number {
      const { items, bonuses } = neighborBonuses(pairStatistics(known), chosen)(source);
      return bonuses[items.indexOf(destination)] ?? 0;
    }
    const whole = bonusAmong(links);
    function bonusWithout(removed: Connection[]): number {
      const edges = connections.storedEdges(removed).filter(({ relation }) => relation === place);
      const keys = new Set(edges.map(betweenKey));
      // Within one type, two nodes stay linked by an edge that leads the other way.
      const lost = edges.filter((edge) => {
        const back = { relation: place, source: edge.destination, destination: edge.source };
        return !sameType || keys.has(betweenKey(back)) || connections.count(back) === 0;
      });
      if (lost.length === 0) return whole;
      const pairs = {
        sources: Int32Array.from(lost, (edge) => edge.source),
        destinations: Int32Array.from(lost, (edge) => edge.destination),
      };
      return bonusAmong(withoutLinks(links, pairs));
    }
    const partners = [...links.ofSource(source)];
    const shared = new Set(sameType ? links.ofSource(destination) : []);
    const ways = partners
      .filter((partner) => shared.has(partner))
      .flatMap((common) =>
        [source, destination].flatMap((end) => [
          [common, end],
          [end, common],
        ]),
      );
    const stepsFrom = (partner: number): number =>
      links.ofDestination(partner).reduce((steps, other) => steps + (sameType ? 1 : links.ofSource(other).length), 0);
    return {
      of: (outcomes) => outcomes.map(({ removed }) => bonusWithout(removed)),
      hops: 2,
      work: (sum(partners.map(stepsFrom)) + destinations) / STEPS_PER_EDGE,
      first: ways.flatMap(([from, to]) => connections.find({ relation: place, source: from, destination: to }) ?? []),
    };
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
