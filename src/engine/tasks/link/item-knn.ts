// Item-kNN (Deshpande and Karypis, 2004). Each item i keeps a few neighbours j, and shares a weight of 1 among them by the
// cosines of their sets of sources. score(u, j) is the mean of the weights that the items of u give to j.
//
// An item keeps those that share the most sources with it, and not those of the highest cosine, which between rare items
// is mostly chance. Where u is linked to j already, u is not counted among the sources that i and j share.

import { LRUCache } from "lru-cache";
import type { CloseItems } from "../ranking/close-pairs.js";
import { kthLargest } from "../ranking/selection.js";
import { ItemSums } from "./item-sums.js";
import type { KnownLinks } from "./known-links.js";

/** Those that tie with the last are kept too, so that no score depends on how items are numbered. */
const KEPT = 20;
/** A source with more links says little about any two of them, and would cost their number squared. */
const HUB = 1000;
const CACHE_BYTES = 2 ** 26;
const ROW_BYTES = 200;

/** At most, for so many items. */
export const itemKnnBytes = (items: number): number => Math.min(CACHE_BYTES, items * (8 * KEPT + ROW_BYTES));

/** An item's neighbours are found when they are first needed. */
export class ItemKnn {
  /** The bonuses here are the numbers of shared sources. */
  private readonly kept: LRUCache<number, CloseItems>;
  /** By item, and 0 until known: the least `likeness` that it keeps, its neighbours' Σ count · norm, and 1/√links. */
  private readonly bars: Float64Array;
  private readonly totals: Float64Array;
  private readonly norms: Float64Array;
  private readonly shared: ItemSums;
  private readonly sums: ItemSums;
  /** 1 for the partners of the node in hand whose link is in the counts. */
  private readonly isLinked: Uint8Array;

  constructor(private readonly links: KnownLinks) {
    const { sources, destinations } = links.sizes;
    this.kept = new LRUCache({
      maxSize: CACHE_BYTES,
      sizeCalculation: ({ items }) => 8 * items.length + ROW_BYTES,
      memoMethod: (item) => this.mostAlike(item),
    });
    this.bars = new Float64Array(destinations);
    this.totals = new Float64Array(destinations);
    this.norms = new Float64Array(destinations);
    this.shared = new ItemSums(destinations);
    this.sums = new ItemSums(Math.max(sources, destinations));
    this.isLinked = new Uint8Array(Math.max(sources, destinations));
  }

  /** The items that score above 0 for a source. */
  ofSource(source: number): CloseItems {
    const { sums, isLinked } = this;
    const history = this.links.ofSource(source);
    if (history.length <= HUB) for (const item of history) isLinked[item] = 1;
    for (const item of history) {
      const { items, bonuses: counts } = this.kept.memo(item);
      const share = (this.links.weightOf?.(source, item) ?? 1) / this.totals[item];
      for (let i = 0; i < items.length; i++) sums.add(items[i], (counts[i] - isLinked[items[i]]) * share);
    }
    for (const item of history) isLinked[item] = 0;
    const close = sums.take();
    for (let i = 0; i < close.items.length; i++) close.bonuses[i] *= this.norm(close.items[i]) / history.length;
    return close;
  }

  /** The same scores from the other end: the sources for which an item scores above 0. */
  ofDestination(target: number): CloseItems {
    const { links, sums, isLinked } = this;
    const linked = links.ofDestination(target);
    const { items, bonuses: counts } = this.sharing(target);
    for (const source of linked) isLinked[source] = Number(links.ofSource(source).length <= HUB);
    for (const [i, item] of items.entries()) {
      if (this.bars[item] === 0) this.kept.memo(item);
      if (this.likeness(counts[i], target) < this.bars[item]) continue;
      const share = 1 / this.totals[item];
      for (const source of links.ofDestination(item))
        sums.add(source, (counts[i] - isLinked[source]) * share * (links.weightOf?.(source, item) ?? 1));
    }
    for (const source of linked) isLinked[source] = 0;
    const close = sums.take();
    for (let i = 0; i < close.items.length; i++)
      close.bonuses[i] *= this.norm(target) / links.ofSource(close.items[i]).length;
    return close;
  }

  private norm(item: number): number {
    this.norms[item] ||= 1 / Math.sqrt(this.links.ofDestination(item).length);
    return this.norms[item];
  }

  /** It orders one item's neighbours by the sources that they share, and then by their links. */
  private likeness(count: number, neighbor: number): number {
    return count - this.norm(neighbor) / 2;
  }

  /** How many sources each other item shares with this one. */
  private sharing(item: number): CloseItems {
    for (const source of this.links.ofDestination(item)) {
      const history = this.links.ofSource(source);
      if (history.length <= HUB) this.shared.addToEach(history, 1);
    }
    return this.shared.take(item);
  }

  private mostAlike(item: number): CloseItems {
    const { items, bonuses: counts } = this.sharing(item);
    const likenesses = new Float64Array(items.length);
    for (let i = 0; i < items.length; i++) likenesses[i] = this.likeness(counts[i], items[i]);
    const bar = kthLargest(likenesses, KEPT);
    this.bars[item] = bar;
    let kept = 0;
    let total = 0;
    for (let i = 0; i < items.length; i++) {
      if (likenesses[i] < bar) continue;
      total += counts[i] * this.norm(items[i]);
      items[kept] = items[i];
      counts[kept++] = counts[i];
    }
    this.totals[item] = total;
    return { items: items.slice(0, kept), bonuses: counts.slice(0, kept) };
  }
}
