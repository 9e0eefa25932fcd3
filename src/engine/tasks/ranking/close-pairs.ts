// Scores that are a dot product plus a bonus, which only a source's few close items have.
//
// Lists are exact, as in the threshold algorithm (Fagin et al., 2001). No item outside the best k by dot product has a
// larger one than the kth. So once some k items are scored, only those whose bonus could close the gap are scored too.

import { rowsUpTo } from "../../graph/block.js";
import { bySource, type Pairs, partnersOf } from "../../graph/pairs.js";
import { dotScorer, type LinkScorer } from "./scorer.js";
import { kthLargest } from "./selection.js";
import type { Ranked, RankingRules } from "./top-k.js";
import type { LinkVectors } from "./vectors.js";

/** Sources are ranked together until they have this many close items. */
const CLOSE_AT_ONCE = 1 << 22;
const SOURCES_AT_ONCE = 2048;
/** The share of a dot product by which two kernels may round it differently. */
const ROUNDING = 1e-5;

/** Distinct rows of the catalogue, in any order, and what each adds to its dot product. A bonus may be negative. */
export interface CloseItems {
  items: Int32Array;
  bonuses: Float32Array | Float64Array;
}

/** Of one source. The scorer keeps the arrays for a while, and does not change them. */
export type ClosePairs = (source: number) => CloseItems;

/** One source's items whose scores are wanted. `scores` holds their bonuses until the dot products are added. */
interface Shortlist {
  items: number[];
  scores: number[];
}

function pairsOfLists(sources: Int32Array, lists: ArrayLike<number>[]): Pairs {
  const count = lists.reduce((total, { length }) => total + length, 0);
  const pairs = { sources: new Int32Array(count), destinations: new Int32Array(count) };
  let at = 0;
  for (const [i, items] of lists.entries()) {
    pairs.destinations.set(items, at);
    pairs.sources.fill(sources[i], at, at + items.length);
    at += items.length;
  }
  return pairs;
}

function bestOf(items: number[], scores: number[], k: number): Ranked {
  const least = kthLargest(scores, k);
  const places: number[] = [];
  for (let i = 0; i < items.length; i++) if (scores[i] >= least && scores[i] > -Infinity) places.push(i);
  const best = places.sort((a, b) => scores[b] - scores[a] || items[a] - items[b]).slice(0, k);
  return { rows: Int32Array.from(best.map((i) => items[i])), scores: Float32Array.from(best.map((i) => scores[i])) };
}

/** During `use`, `marks` has each of the items' place among them, plus 1. It is otherwise all zero. */
function withMarks(marks: Int32Array, items: Int32Array, use: () => void): void {
  for (let i = 0; i < items.length; i++) marks[items[i]] = i + 1;
  use();
  for (let i = 0; i < items.length; i++) marks[items[i]] = 0;
}

/** Changes the pairs' `scores`, and returns them. */
export function addBonuses(scores: Float32Array, pairs: Pairs, closeTo: ClosePairs, itemCount: number): Float32Array {
  const { sources, destinations } = pairs;
  const marks = new Int32Array(itemCount);
  const order = rowsUpTo(sources.length);
  if (sources.some((source, i) => source < sources[i - 1])) order.sort((a, b) => sources[a] - sources[b]);
  for (let at = 0; at < order.length; ) {
    const source = sources[order[at]];
    const { items, bonuses } = closeTo(source);
    withMarks(marks, items, () => {
      for (; at < order.length && sources[order[at]] === source; at++) {
        const mark = marks[destinations[order[at]]];
        if (mark > 0) scores[order[at]] += bonuses[mark - 1];
      }
    });
  }
  return scores;
}

/** `queryRows` has each source's row in `queries`, if that is not its number. */
export function closePairScorer(vectors: LinkVectors, closeTo: ClosePairs, queryRows?: Int32Array): LinkScorer {
  const dots = dotScorer(vectors, queryRows);
  const marks = new Int32Array(vectors.catalogue.shape[0]);

  function offeredTo(source: number, { known, sameType, allowed }: RankingRules): CloseItems {
    const close = closeTo(source);
    const items = new Int32Array(close.items.length);
    const bonuses = new Float64Array(items.length);
    let count = 0;
    withMarks(marks, partnersOf(known, source), () => {
      for (let i = 0; i < items.length; i++) {
        const item = close.items[i];
        if (marks[item] > 0 || (sameType && item === source) || (allowed && !allowed[item])) continue;
        items[count] = item;
        bonuses[count++] = close.bonuses[i];
      }
    });
    return { items: items.subarray(0, count), bonuses: bonuses.subarray(0, count) };
  }

  /** The best by dot product, less the items that a bonus lowers: those could keep a better one out. */
  function leaders(sources: Int32Array, close: CloseItems[], rules: RankingRules): Ranked[] {
    if (close.every(({ bonuses }) => bonuses.every((bonus) => bonus >= 0))) return dots.top(sources, rules);
    const places = rowsUpTo(sources.length);
    const withheld = close.map(({ items, bonuses }, i) => [
      ...items.filter((_, at) => !(bonuses[at] >= 0)),
      ...partnersOf(rules.known, sources[i]),
      ...(rules.sameType ? [sources[i]] : []),
    ]);
    const known = bySource([pairsOfLists(places, withheld)], sources.length);
    const rows = sources.map((source) => queryRows?.[source] ?? source);
    return dotScorer(vectors, rows).top(places, { ...rules, known, sameType: false });
  }

  function addDots(sources: Int32Array, lists: Shortlist[]): void {
    const wanted = lists.map(({ items }) => items);
    const products = dots.scores(pairsOfLists(sources, wanted));
    let at = 0;
    for (const { scores } of lists)
      for (let i = 0; i < scores.length; i++) scores[i] = Math.fround(scores[i] + products[at++]);
  }

  /** The close items that are no leaders, and whose bonus is wanted. */
  function othersOf({ items, bonuses }: CloseItems, leading: Int32Array, wants: (bonus: number) => boolean): Shortlist {
    const list: Shortlist = { items: [], scores: [] };
    withMarks(marks, leading, () => {
      for (let i = 0; i < items.length; i++) {
        if (!wants(bonuses[i]) || marks[items[i]] > 0) continue;
        list.items.push(items[i]);
        list.scores.push(bonuses[i]);
      }
    });
    return list;
  }

  function rank(sources: Int32Array, close: CloseItems[], rules: RankingRules): Ranked[] {
    const k = Math.min(rules.k, marks.length);
    const leading = leaders(sources, close, rules);
    const large = close.map(({ bonuses }) => kthLargest(bonuses, k));
    const first = close.map(({ items, bonuses }, i) => {
      const list = othersOf(close[i], leading[i].rows, (bonus) => bonus >= large[i] || bonus < 0);
      withMarks(marks, items, () => {
        for (const item of leading[i].rows) {
          list.items.push(item);
          list.scores.push(marks[item] > 0 ? bonuses[marks[item] - 1] : 0);
        }
      });
      return list;
    });
    addDots(sources, first);
    const second = leading.map(({ rows, scores }, i) => {
      const ceiling = scores.at(-1) ?? -Infinity;
      const bar = kthLargest(first[i].scores, k);
      const gap = bar - ceiling - ROUNDING * (1 + Math.abs(bar) + Math.abs(ceiling));
      return othersOf(close[i], rows, (bonus) => bonus >= gap && bonus >= 0 && bonus < large[i]);
    });
    addDots(sources, second);
    return first.map(({ items, scores }, i) =>
      bestOf(items.concat(second[i].items), scores.concat(second[i].scores), k),
    );
  }

  return {
    scores: (pairs) => addBonuses(dots.scores(pairs), pairs, closeTo, marks.length),
    top(sources, rules) {
      const lists: Ranked[] = [];
      while (lists.length < sources.length) {
        const from = lists.length;
        const most = Math.min(SOURCES_AT_ONCE, sources.length - from);
        const close: CloseItems[] = [];
        for (let held = 0; close.length < most && held < CLOSE_AT_ONCE; held += close[close.length - 1].items.length)
          close.push(offeredTo(sources[from + close.length], rules));
        lists.push(...rank(sources.subarray(from, from + close.length), close, rules));
      }
      return lists;
    },
  };
}
