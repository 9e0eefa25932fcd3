// The best of a catalogue for each of many sources.

import { lowerBound, type Partners, partnersOf } from "../../graph/pairs.js";
import { takeRows } from "../../ops/rows.js";
import { kernels } from "../../tensor/active.js";
import { tidy } from "../../tensor/tensor.js";
import type { LinkVectors } from "./vectors.js";

const SOURCES_AT_ONCE = 2048;

export interface RankingRules {
  k: number;
  /** Each source's items that are left out. */
  known: Partners;
  /** Whether sources are items too. None is then offered itself. */
  sameType: boolean;
  /** For each item of the catalogue, 0 if no source is offered it. */
  allowed?: Uint8Array;
}

/** Best first; of equal scores, the lower row. NaN and −∞ never rank. */
export interface Ranked {
  rows: Int32Array;
  scores: Float32Array;
}

/** What each of `sources` is not offered, by its place among them. */
function excludedItems(sources: Int32Array, { known, sameType }: RankingRules): Partners {
  const offsets = new Int32Array(sources.length + 1);
  for (const [i, source] of sources.entries())
    offsets[i + 1] = offsets[i] + known.offsets[source + 1] - known.offsets[source] + Number(sameType);
  const partners = new Int32Array(offsets[sources.length]);
  for (const [i, source] of sources.entries()) {
    const items = partnersOf(known, source);
    partners.set(items, offsets[i]);
    if (!sameType) continue;
    const place = offsets[i] + lowerBound(items, source);
    partners.copyWithin(place + 1, place, offsets[i + 1] - 1)[place] = source;
  }
  return { offsets, partners };
}

/** `queryRows` are the sources' rows in `queries`, if those are not their numbers. */
export function topItems(
  { queries, catalogue }: LinkVectors,
  sources: Int32Array,
  rules: RankingRules,
  queryRows = sources,
): Ranked[] {
  const k = Math.min(rules.k, catalogue.shape[0]);
  if (k === 0) return Array.from(sources, () => ({ rows: new Int32Array(), scores: new Float32Array() }));
  const lists: Ranked[] = [];
  for (let from = 0; from < sources.length; from += SOURCES_AT_ONCE) {
    const to = from + SOURCES_AT_ONCE;
    const excluded = excludedItems(sources.subarray(from, to), rules);
    tidy(() => {
      const asked = takeRows(queries, queryRows.subarray(from, to));
      const { rows, scores } = kernels().topK({ queries: asked, catalogue, k, excluded, allowed: rules.allowed });
      for (let first = 0; first < rows.length; first += k) {
        let end = first + k;
        while (end > first && rows[end - 1] < 0) end--;
        lists.push({ rows: rows.subarray(first, end), scores: scores.subarray(first, end) });
      }
    });
  }
  return lists;
}

/** A mask by node, as one by place in a catalogue of those `nodes`. */
export function allowedAmong(nodes: Int32Array, allowed: Uint8Array | undefined): Uint8Array | undefined {
  if (!allowed) return undefined;
  const byPlace = new Uint8Array(nodes.length);
  for (let place = 0; place < nodes.length; place++) byPlace[place] = allowed[nodes[place]];
  return byPlace;
}
