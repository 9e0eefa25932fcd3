// The distinct links of one relation, by either end.

import { NO_NODES } from "../../graph/block.js";
import { bySource, type Pairs, partnersOf, turnedRound } from "../../graph/pairs.js";

export interface LinkSizes {
  sources: number;
  destinations: number;
  sameType: boolean;
}

/** A node's distinct partners. */
export type Adjacency = (node: number) => Int32Array;

/** Within one type, a link leads both ways and loops are left out, so the two adjacencies are one. */
export interface KnownLinks {
  sizes: LinkSizes;
  ofSource: Adjacency;
  ofDestination: Adjacency;
  /** How much one of a source's partners counts for it, where their mean is 1. By default all count alike. */
  weightOf?(source: number, partner: number): number;
}

export function withoutLoops({ sources, destinations }: Pairs): Pairs {
  const kept = (_: number, i: number): boolean => sources[i] !== destinations[i];
  return { sources: sources.filter(kept), destinations: destinations.filter(kept) };
}

function byEitherEnd(
  lists: Pairs[],
  sizes: LinkSizes,
  adjacency: (lists: Pairs[], end: "ofSource" | "ofDestination") => Adjacency,
): KnownLinks {
  if (!sizes.sameType) {
    const ofDestination = adjacency(lists.map(turnedRound), "ofDestination");
    return { sizes, ofSource: adjacency(lists, "ofSource"), ofDestination };
  }
  const links = lists.map(withoutLoops);
  const neighbors = adjacency([...links, ...links.map(turnedRound)], "ofSource");
  return { sizes, ofSource: neighbors, ofDestination: neighbors };
}

/** A pair may be listed any number of times. */
export const knownLinks = (lists: Pairs[], sizes: LinkSizes): KnownLinks =>
  byEitherEnd(lists, sizes, (pairs, end) => {
    const count = end === "ofSource" ? sizes.sources : sizes.destinations;
    const partners = bySource(pairs, count);
    return (node) => (node < count ? partnersOf(partners, node) : NO_NODES);
  });

/** With a few more links, and the `sizes` that they have led to. The stored ones are not copied. */
export const withAddedLinks = (stored: KnownLinks, added: Pairs, sizes: LinkSizes): KnownLinks =>
  byEitherEnd([added], sizes, (lists, end) => {
    const sets = new Map<number, Set<number>>();
    for (const { sources, destinations } of lists)
      for (const [i, node] of sources.entries())
        sets.set(node, (sets.get(node) ?? new Set(stored[end](node))).add(destinations[i]));
    const changed = new Map([...sets].map(([node, partners]) => [node, Int32Array.from(partners).sort()]));
    return (node) => changed.get(node) ?? stored[end](node);
  });

/** Without a few of the links. The others are not copied. */
export const withoutLinks = (stored: KnownLinks, removed: Pairs): KnownLinks =>
  byEitherEnd([removed], stored.sizes, (lists, end) => {
    const sets = new Map<number, Set<number>>();
    for (const { sources, destinations } of lists)
      for (const [i, node] of sources.entries()) sets.set(node, (sets.get(node) ?? new Set()).add(destinations[i]));
    const changed = new Map(
      [...sets].map(([node, lost]) => [node, stored[end](node).filter((partner) => !lost.has(partner))]),
    );
    return (node) => changed.get(node) ?? stored[end](node);
  });
