// Counts the edges that join the same two nodes as another, at another time.
import type { RelationReport } from "../../spec/report.js";
import { openArray } from "../store/array-files.js";
import type { StoredRelation } from "../store/manifest.js";
import { LISTED } from "./mirrors.js";

/** Nothing without times or repeats. Loops do not count, nor does a row that only turns an earlier one round. */
export function countRecurring(relation: StoredRelation, { time, repeats }: RelationReport): number | undefined {
  const column = relation.times?.find(({ name }) => name === time);
  if (!column || !repeats) return undefined;
  const times = openArray<Float64Array>(column.values, Float64Array);
  const offsets = openArray<Float64Array>(relation.offsets, Float64Array);
  const sources = openArray<Int32Array>(relation.sources, Int32Array);
  const listed = relation.listed && openArray<Uint8Array>(relation.listed, Uint8Array);
  const oneType = relation.src === relation.dst;
  let recurring = 0;
  for (let v = 0; v + 1 < offsets.length; v++) {
    for (let from = offsets[v], to = from; from < offsets[v + 1]; from = to) {
      while (to < offsets[v + 1] && sources[to] === sources[from]) to++;
      if (to - from < 2 || (oneType && sources[from] === v)) continue;
      const instants = new Set<number>();
      for (let e = from; e < to; e++)
        if (!Number.isNaN(times[e]) && (!listed || listed[e] & LISTED.forth)) instants.add(times[e]);
      // An undirected row is stored twice.
      const copies = (e: number): number => (listed && listed[e] !== LISTED.both ? 2 : 1);
      recurring += Math.max(0, instants.size - 1) * copies(from);
    }
  }
  return recurring;
}
