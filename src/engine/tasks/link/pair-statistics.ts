// What the two ends of a pair have in common, among some known links. A pair's own link is never counted.

import type { NeighborWeight } from "../../../spec/job-result.js";
import type { ClosePairs } from "../ranking/close-pairs.js";
import { ItemKnn } from "./item-knn.js";
import { ItemSums } from "./item-sums.js";
import type { KnownLinks } from "./known-links.js";

/** Within one type: what a common neighbour adds, by its degree. */
const SHARES = {
  commonNeighbors: (): number => 1,
  adamicAdar: (degree: number): number => 1 / Math.log(degree),
  resourceAllocation: (degree: number): number => 1 / degree,
};
/** A neighbour of more nodes than this says little about any two of them, and would cost their number squared. */
const HUB = 5000;

export type Statistic = NeighborWeight["statistic"];

/** The first is the baseline's. */
export const statisticsFor = (sameType: boolean): Statistic[] =>
  sameType ? ["adamicAdar", "resourceAllocation", "commonNeighbors"] : ["itemKnn"];

/** Each source's destinations that have a positive statistic, or with `turned` each destination's sources. */
export type PairStatistics = (statistic: Statistic, turned?: boolean) => ClosePairs;

export function pairStatistics(links: KnownLinks): PairStatistics {
  let knn: ItemKnn | undefined;
  let sums: ItemSums | undefined;
  return (statistic, turned) => (node) => {
    if (statistic === "itemKnn") {
      knn ??= new ItemKnn(links);
      return turned ? knn.ofDestination(node) : knn.ofSource(node);
    }
    sums ??= new ItemSums(links.sizes.destinations);
    for (const neighbor of links.ofSource(node)) {
      const others = links.ofSource(neighbor);
      const weight = links.weightOf?.(node, neighbor) ?? 1;
      if (others.length > 1 && others.length <= HUB) sums.addToEach(others, weight * SHARES[statistic](others.length));
    }
    return sums.take(node);
  };
}
