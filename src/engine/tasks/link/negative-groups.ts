// Shared negatives in several groups. Source u is set against the run u mod `groups` of a batch's shared negatives.
//
// A large batch moves nearly every destination towards its sources. With one small set of negatives, few would be moved
// away in the same step, and those by far too much. Groups reach the whole catalogue for the same number of scores.

import { bySource, type Partners } from "../../graph/pairs.js";
import { groupedLogSums, type ScoreGroup } from "../../ops/grouped-log-sums.js";
import { pickRows } from "../../ops/pairs.js";
import type { Tensor } from "../../tensor/tensor.js";
import type { LinkVectors } from "../ranking/vectors.js";
import type { BatchLinks } from "./batches.js";
import type { LinkSampling } from "./options.js";

/** [positives, 1]: ln Σ exp of the scores of each positive's shared negatives, less its source's links. */
export type GroupedNegatives = (vectors: LinkVectors, links: BatchLinks) => Tensor;

/** `linkedTo` lists each destination's sources in training; `sourceCount` is the number of nodes of that type. */
export function groupedNegatives(task: LinkSampling, linkedTo: Partners, sourceCount: number): GroupedNegatives {
  const { negativeGroups: count = 1, sharedNegatives: size, relation } = task;
  /** A source's place within its group. It is −1 between calls. */
  const placeOf = new Int32Array(sourceCount).fill(-1);

  function maskOf(group: number, negatives: Int32Array, members: number): Partners {
    const { offsets, partners } = linkedTo;
    const rows: number[] = [];
    const columns: number[] = [];
    function mask(u: number, column: number): void {
      if (u % count !== group || placeOf[u] < 0) return;
      rows.push(placeOf[u]);
      columns.push(column);
    }
    for (const [column, v] of negatives.entries()) {
      for (let e = offsets[v]; e < offsets[v + 1]; e++) mask(partners[e], column);
      if (relation[0] === relation[2]) mask(v, column);
    }
    return bySource([{ sources: Int32Array.from(rows), destinations: Int32Array.from(columns) }], members);
  }

  return ({ queries, catalogue }, { ids, rows }) => {
    const members = Array.from({ length: count }, (): number[] => []);
    for (const [i, u] of ids.sources.entries())
      if (placeOf[u] < 0) placeOf[u] = members[u % count].push(rows.sources[i]) - 1;
    const starts = [0];
    for (const { length } of members) starts.push(starts[starts.length - 1] + length);
    const places = ids.sources.map((u) => starts[u % count] + placeOf[u]);
    const groups = members.flatMap((sources, g): ScoreGroup[] => {
      if (sources.length === 0) return [];
      const run = (shared: Int32Array): Int32Array => shared.slice(g * size, (g + 1) * size);
      const masked = maskOf(g, run(ids.shared), sources.length);
      return [{ rows: Int32Array.from(sources), columns: run(rows.shared), masked }];
    });
    for (const u of ids.sources) placeOf[u] = -1;
    return pickRows(groupedLogSums(queries, catalogue, groups), places);
  };
}
