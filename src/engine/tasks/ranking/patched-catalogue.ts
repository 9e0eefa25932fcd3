// Lists from a kept catalogue in which a few rows are replaced or added. Each part is ranked where it lies.

import { rowsUpTo } from "../../graph/block.js";
import { bySource, lowerBound, type Pairs } from "../../graph/pairs.js";
import type { Patch } from "../../network/patched-rows.js";
import { pick } from "../../ranks/share.js";
import type { Tensor } from "../../tensor/tensor.js";
import { type ClosePairs, closePairScorer } from "./close-pairs.js";
import { dotScorer } from "./scorer.js";
import { allowedAmong, type Ranked, type RankingRules } from "./top-k.js";
import type { LinkVectors } from "./vectors.js";

/** Sources are the rows of `queries`, and items are nodes. */
export interface PatchedRanking extends Pick<RankingRules, "k" | "allowed"> {
  withheld: Pairs;
  closeTo?: ClosePairs;
}

interface Part {
  catalogue: Tensor;
  allowed?: Uint8Array;
  /** An item's row in it, or −1. */
  rowOf(item: number): number;
}

function rankPart(
  queries: Tensor,
  { catalogue, allowed, rowOf }: Part,
  { k, withheld, closeTo }: PatchedRanking,
): Ranked[] {
  const within = (items: Int32Array): { places: Int32Array; rows: Int32Array } => {
    const rows = items.map(rowOf);
    const places = rowsUpTo(rows.length).filter((place) => rows[place] >= 0);
    return { places, rows: pick(rows, places) };
  };
  const closeRows: ClosePairs | undefined =
    closeTo &&
    ((source) => {
      const { items, bonuses } = closeTo(source);
      const { places, rows } = within(items);
      return { items: rows, bonuses: new Float64Array(places.length).map((_, i) => bonuses[places[i]]) };
    });
  const [count] = queries.shape;
  const { places, rows } = within(withheld.destinations);
  const known = bySource([{ sources: pick(withheld.sources, places), destinations: rows }], count);
  const scorer = closeRows ? closePairScorer({ queries, catalogue }, closeRows) : dotScorer({ queries, catalogue });
  return scorer.top(rowsUpTo(count), { k, known, sameType: false, allowed });
}

function merged(first: Ranked, second: Ranked, k: number): Ranked {
  const rows = [...first.rows, ...second.rows];
  const scores = [...first.scores, ...second.scores];
  const best = [...rows.keys()].sort((a, b) => scores[b] - scores[a] || rows[a] - rows[b]).slice(0, k);
  return { rows: Int32Array.from(best, (i) => rows[i]), scores: Float32Array.from(best, (i) => scores[i]) };
}

/** What ranking the catalogue with the patch written into it would give. Every item beyond it must be in the patch. */
export function topOfPatched({ queries, catalogue }: LinkVectors, patch: Patch, ranking: PatchedRanking): Ranked[] {
  const [kept] = catalogue.shape;
  const unchanged = ranking.allowed?.slice(0, kept) ?? new Uint8Array(kept).fill(1);
  for (const item of patch.rows) if (item < kept) unchanged[item] = 0;
  const ofKept = rankPart(
    queries,
    { catalogue, allowed: unchanged, rowOf: (item) => (item < kept ? item : -1) },
    ranking,
  );
  const rowOf = (item: number): number => {
    const row = lowerBound(patch.rows, item);
    return patch.rows[row] === item ? row : -1;
  };
  const ofPatch = rankPart(
    queries,
    { catalogue: patch.table, allowed: allowedAmong(patch.rows, ranking.allowed), rowOf },
    ranking,
  );
  return ofPatch.map(({ rows, scores }, i) => merged(ofKept[i], { rows: pick(patch.rows, rows), scores }, ranking.k));
}
