// Finds one dataset's edges in another. An edge has no id, so it is known by its two nodes and its time.

import type { TaskSpec } from "../../../spec/requests/task.js";
import { readTimes } from "../../graph/columns/times.js";
import type { Relation } from "../../graph/data.js";
import { EdgeRows } from "../../network/subgraph/edges.js";
import { type GraphWithIds, matchRows } from "../dataset.js";
import { storedEdges } from "./table.js";

const timesOf = (relation: Relation): Float64Array | undefined =>
  relation.time === undefined ? undefined : readTimes(relation, relation.time);

/** In the order of `rows`. */
function byTime(rows: number[], times?: Float64Array): Map<number | undefined, number[]> {
  const groups = new Map<number | undefined, number[]>();
  for (const row of rows) if (!groups.get(times?.[row])?.push(row)) groups.set(times?.[row], [row]);
  return groups;
}

/** For each edge of `from`, its row in `to`, or -1. */
export function matchEdges(from: GraphWithIds, to: GraphWithIds, { relation }: Pick<TaskSpec, "relation">): Int32Array {
  const stored = storedEdges(from.graph, relation);
  const current = storedEdges(to.graph, relation);
  const before = new EdgeRows(stored.edges);
  const now = new EdgeRows(current.edges);
  const storedTimes = timesOf(stored.relation);
  const currentTimes = timesOf(current.relation);
  const sources = matchRows(from, to, current.edges.src);
  const destinations = matchRows(from, to, current.edges.dst);
  const matches = new Int32Array(before.count).fill(-1);
  /** Nothing tells which of several alike was removed, so the last that stays answers for those beyond it. */
  function matchInOrder(rows: number[], candidates: number[] = []): void {
    for (const [i, row] of rows.entries()) matches[row] = candidates[i] ?? candidates.at(-1) ?? -1;
  }
  for (let first = 0; first < before.count; ) {
    const source = before.sourceOf(first);
    const destination = before.destinationOf(first);
    const rows = before.between(source, destination);
    const candidates = now.between(sources[source], destinations[destination]);
    first += rows.length;
    const ofTime = byTime(candidates, currentTimes);
    // The times may have been written in another way, such as to the day.
    if (!rows.some((row) => ofTime.has(storedTimes?.[row]))) matchInOrder(rows, candidates);
    else for (const [time, alike] of byTime(rows, storedTimes)) matchInOrder(alike, ofTime.get(time));
  }
  return matches;
}
