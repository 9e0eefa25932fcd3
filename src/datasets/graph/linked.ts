// How many rows have an edge to read at their own time, so that a job can question a time that comes too early.
import type { ArrayFile } from "../../engine/storage/arrays.js";
import type { ColumnReport } from "../../spec/report.js";
import type { ImportedColumns } from "../context.js";
import { openArray } from "../store/array-files.js";
import type { Draft } from "../store/draft.js";
import { describeDates } from "../tables/times.js";
import { timeRange } from "./period.js";
import type { ImportedRelation } from "./relation.js";

interface NamedColumns {
  name: string;
  columns: ImportedColumns;
}

export function timesOf({ columns }: Pick<NamedColumns, "columns">): Float64Array | undefined {
  const column = columns.stored.times?.find(({ name }) => name === columns.time);
  return column && openArray<Float64Array>(column.values, Float64Array);
}

/**
 * For each node of a type, its earliest edge's time: -Infinity for an edge without times, Infinity for none. A
 * reference is as late as the row at its other end, whose time is in `tables`.
 */
export function firstEdgeTimes(
  type: string,
  count: number,
  relations: ImportedRelation[],
  tables: NamedColumns[] = [],
): Float64Array {
  const first = new Float64Array(count).fill(Infinity);
  for (const { stored, report } of relations) {
    const isSource = stored.src === type;
    const isDestination = stored.dst === type;
    if (report.added || !(isSource || isDestination)) continue;
    const column = stored.times?.find(({ name }) => name === report.time);
    const times = column && openArray<Float64Array>(column.values, Float64Array);
    const offsets = openArray<Float64Array>(stored.offsets, Float64Array);
    const sources = openArray<Int32Array>(stored.sources, Int32Array);
    const [childTimes, parentTimes] = [stored.src, stored.dst].map((end) => {
      const table = tables.find(({ name }) => name === end);
      return stored.reference && table ? timesOf(table) : undefined;
    });
    for (let v = 0, edge = 0; edge < sources.length; edge++) {
      while (edge === offsets[v + 1]) v++;
      // A blank is NaN, which is less than nothing.
      const time = times ? times[edge] : -Infinity;
      if (isDestination) {
        const toChild = childTimes ? childTimes[sources[edge]] : time;
        if (toChild < first[v]) first[v] = toChild;
      }
      const toParent = parentTimes ? parentTimes[v] : time;
      if (isSource && toParent < first[sources[edge]]) first[sources[edge]] = toParent;
    }
  }
  return first;
}

/** The columns' reports, those of times with `linked`. `nodes` has each row's node, unless the rows are the nodes. */
export function withLinked(
  { stored, report }: ImportedColumns,
  first?: Float64Array,
  nodes?: ArrayFile,
): ColumnReport[] {
  const nodeOf = nodes && openArray<Int32Array>(nodes, Int32Array);
  return report.map((column) => {
    const values = stored.times?.find(({ name }) => name === column.name)?.values;
    if (!values || !first) return column;
    const times = openArray<Float64Array>(values, Float64Array);
    let linked = 0;
    for (let row = 0; row < times.length; row++) if (first[nodeOf ? nodeOf[row] : row] <= times[row]) linked++;
    return { ...column, linked };
  });
}

/** The nodes from `firstCreated` on are in no table of nodes. Where that has times, each gets its first edge's. */
export function dateCreatedNodes(
  draft: Draft,
  { name, count, columns }: { name: string; count: number; columns: ImportedColumns },
  firstCreated: number,
  relations: ImportedRelation[],
): void {
  const column = columns.stored.times?.find((known) => known.name === columns.time);
  if (!column || firstCreated >= count) return;
  const timed = relations.filter(({ report }) => report.time !== undefined);
  const first = firstEdgeTimes(name, count, timed).subarray(firstCreated);
  const writer = draft.writer<Float64Array>("times", Float64Array);
  writer.append(openArray<Float64Array>(column.values, Float64Array).subarray(0, firstCreated));
  writer.append(first.map((time) => (Number.isFinite(time) ? time : Number.NaN)));
  draft.discard(column.values);
  column.values = writer.finish();
  const place = columns.report.findIndex(({ name, type }) => name === column.name && type === "date");
  if (place < 0) return;
  const missing = columns.report[place].missing - first.filter(Number.isFinite).length;
  const { earliest, latest } = timeRange(column.values);
  columns.report[place] = describeDates(column.name, count, missing, earliest === latest);
}
