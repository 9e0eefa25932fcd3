// What a row knows of all the rows that belong to it, such as a customer's order lines: how many there are, how recent,
// and their columns' sums and means, over its whole past and over shorter spans. They come from running totals.
import type { TaskRequest } from "../../../spec/requests/task.js";
import { numberOf, rowFilter } from "../../forecast/filter.js";
import { forecastOf, forecastRows } from "../../forecast/rows.js";
import type { GraphData } from "../../graph/data.js";
import type { AddedEdge, GivenNode } from "../../graph/growth.js";
import type { AddValues, TimedEntries } from "../../graph/timeline.js";
import { firstLater, justAfter, newEntries, Timeline } from "../../graph/timeline.js";
import type { StoredRelation } from "../../graph/whole.js";
import type { Clock, Sheet } from "../../native/sheet-binding.js";
import { hash } from "../../random.js";
import type { SubgraphRows } from "../../samplers/subgraph.js";
import { pastOf } from "../../samplers/subgraph.js";
import type { Summary } from "./description.js";
import { logAge, signedLog } from "./sheet-loops.js";
import type { InputTable } from "./table.js";

/** One reference of a summary's path. */
export interface Link {
  /** Its place among the dataset's relations. */
  place: number;
  stored: StoredRelation;
  /** Each stored child's parent, or −1. */
  parents: Int32Array;
  /** When a child came to be. */
  timeOf(row: number): number;
}

export interface SummarySource {
  table: InputTable;
  /** The child's first. */
  links: Link[];
  /** Of the summarised type. */
  count: number;
  keyOf(row: number): number;
  /** Whether a row may be read only after its time, and not at it. */
  strict: boolean;
  forecast?: ForecastValues;
}

/** Adds what a row adds to a forecast's count and to its sum, from `at` on. */
type ForecastValues = (row: number, into: Float64Array, at: number) => void;

export function forecastValues(
  data: GraphData,
  task: TaskRequest,
  table: InputTable,
  { summed }: Summary,
): ForecastValues {
  const { where, column = "" } = forecastOf(task);
  const { values } = forecastRows(data, task);
  const passes = rowFilter(table.stored, where);
  const unit = summed.find((known) => known.column === column)?.unit ?? 1;
  return (row, into, at) => {
    const cells = table.givenCells(row);
    const value = !column
      ? 1
      : cells && Object.hasOwn(cells, column)
        ? numberOf(cells[column])
        : (values[row] ?? Number.NaN);
    if (Number.isNaN(value) || !passes(row, cells)) return;
    into[at]++;
    into[at + 1] += value / unit;
  };
}

/** The values that are summed: the columns, and then a forecast's count and sum. */
const sumsIn = ({ summed, forecast }: Summary): number => summed.length + (forecast ? 2 : 0);

export function summaryWidth(summary: Summary): number {
  const { averaged, aged, windows, lasts } = summary;
  return (
    (aged ? 2 : 0) + (1 + sumsIn(summary)) * (1 + windows.length) + averaged.length * (1 + lasts.length) + lasts.length
  );
}

function valuesOf({ averaged, summed }: Summary, { table, forecast }: SummarySource): AddValues {
  const encoded = new Float32Array(table.width);
  const readers = summed.map(({ column }) => table.measure(column));
  return (row, into) => {
    if (averaged.length > 0) table.copy(row, encoded.fill(0), 0);
    let at = 0;
    for (; at < averaged.length; at++) into[at] += encoded[averaged[at]];
    for (let c = 0; c < summed.length; c++) into[at++] += readers[c](row) / summed[c].unit || 0;
    forecast?.(row, into, at);
  };
}

/** By child: the parent that a question's edges of one reference give it. */
export const addedParentsIn = (edges: Map<number, AddedEdge[]>): Map<number, number> =>
  new Map([...edges].flatMap(([parent, added]) => added.map(({ source }) => [source, parent] as const)));

export class SummaryIndex {
  readonly timeline: Timeline;
  /** By reference of the path: the parents that a question gives. */
  private addedParents: Map<number, number>[] = [];

  constructor(
    readonly summary: Summary,
    private readonly source: SummarySource,
  ) {
    const { count } = source.table.stored;
    const entries = newEntries(count);
    for (let row = 0; row < count; row++) {
      const { root, time } = this.climb(0, row);
      this.put(entries, row, row, Math.max(root, 0), root < 0 ? Infinity : time);
    }
    const width = summary.averaged.length + sumsIn(summary);
    this.timeline = new Timeline(
      source.count,
      source.count > 0 ? entries : newEntries(0),
      width,
      valuesOf(summary, source),
    );
  }

  /** Takes in a question's edges and cells, until what it returns is called. `count` includes the new nodes. */
  extend(count: number, edges: Map<number, AddedEdge[]>[], given: Map<number, GivenNode>): () => void {
    const { links } = this.source;
    const found: [row: number, root: number, time: number][] = [];
    const descend = (hop: number, row: number, root: number, above: number): void => {
      const time = Math.max(above, links[hop].timeOf(row));
      if (hop === 0) {
        found.push([row, root, time]);
        return;
      }
      const { stored, place } = links[hop - 1];
      const isStored = row + 1 < stored.offsets.length;
      if (isStored)
        for (const child of stored.sources.subarray(stored.offsets[row], stored.offsets[row + 1]))
          descend(hop - 1, child, root, time);
      for (const { source } of edges[place].get(row) ?? []) descend(hop - 1, source, root, time);
    };
    // Each new chain of rows is found from its topmost added edge.
    for (const [hop, { place }] of links.entries())
      for (const [parent, added] of edges[place]) {
        const { root, time } = this.climb(hop + 1, parent);
        for (const { source } of root < 0 ? [] : added) descend(hop, source, root, time);
      }
    // An entry that is never read makes the timeline total its node's rows again, with their new cells.
    for (const row of given.keys()) {
      const { root } = this.climb(0, row);
      if (root >= 0) found.push([row, root, Infinity]);
    }
    const entries = newEntries(found.length);
    for (const [at, [row, root, time]] of found.entries()) this.put(entries, at, row, root, time);
    this.addedParents = links.map(({ place }) => addedParentsIn(edges[place]));
    const undo = this.timeline.extend(count, entries);
    return () => {
      undo();
      this.addedParents = [];
    };
  }

  /** As `Timeline.cutFor`. `unlinked` has, for each reference of the path, the children that lose their parent. */
  cutFor(group: number, time: number, unlinked: Set<number>[]): (() => void)[] {
    const { links } = this.source;
    const parentOf = (hop: number, row: number): number =>
      links[hop].parents[row] >= 0 ? links[hop].parents[row] : (this.addedParents[hop]?.get(row) ?? -1);
    const rootOf = (hop: number, row: number): number =>
      hop < links.length ? rootOf(hop + 1, parentOf(hop, row)) : row;
    const isCut = (hop: number, row: number): boolean =>
      hop < links.length && (unlinked[hop].has(row) || isCut(hop + 1, parentOf(hop, row)));
    const roots = new Set(unlinked.flatMap((children, hop) => Array.from(children, (child) => rootOf(hop, child))));
    roots.delete(-1);
    const { timeline } = this;
    return Array.from(roots, (root) => timeline.cutFor(group, root, time, (entry) => isCut(0, timeline.rows[entry])));
  }

  /** Writes `summaryWidth` columns. */
  write(rows: SubgraphRows, groupTimes: Float64Array, clock: Clock, sheet: Sheet): void {
    const { timeline, summary } = this;
    const { times, totals, width } = timeline;
    const { windows, lasts: counts, aged } = summary;
    const averaged = summary.averaged.length;
    const { firsts, lasts } = pastOf(timeline, rows, groupTimes);
    const into = sheet.values;
    let at = 0;
    let first = 0;
    let end = 0;
    const writeSums = (since: number): void => {
      into[at++] = Math.log1p(end - since);
      const top = (end - 1) * width;
      const bottom = (since - 1) * width;
      for (let c = averaged; c < width; c++)
        into[at++] = since === end ? 0 : signedLog(totals[top + c] - (since > first ? totals[bottom + c] : 0));
    };
    const writeMeans = (since: number): void => {
      const share = end > since ? 1 / (end - since) : Number.NaN;
      const top = Math.max(0, end - 1) * width;
      const bottom = (since - 1) * width;
      for (let c = 0; c < averaged; c++)
        into[at++] = (totals[top + c] - (since > first ? totals[bottom + c] : 0)) * share;
    };
    for (let i = 0; i < firsts.length; i++) {
      at = i * sheet.width + sheet.column;
      first = firsts[i];
      end = lasts[i];
      const time = groupTimes[rows.groups[i]];
      if (aged) {
        into[at++] = logAge(end > first ? time - times[end - 1] : Infinity, clock);
        into[at++] = end > first ? logAge(time - times[first], clock) : 0;
      }
      writeSums(first);
      writeMeans(first);
      for (let w = 0; w < windows.length; w++) writeSums(firstLater(times, time - windows[w], first, end));
      for (let k = 0; k < counts.length; k++) {
        const since = Math.max(first, end - counts[k]);
        writeMeans(since);
        into[at++] = logAge(end > since ? time - times[since] : Infinity, clock);
      }
    }
    sheet.column += summaryWidth(summary);
  }

  /** Follows the stored references from `hop` on. A row belongs to its root once every row on the way exists. */
  private climb(hop: number, row: number): { root: number; time: number } {
    const { links } = this.source;
    let root = row;
    let time = -Infinity;
    for (let h = hop; h < links.length && root >= 0; h++) {
      time = Math.max(time, links[h].timeOf(root));
      root = links[h].parents[root] ?? -1;
    }
    return { root, time };
  }

  private put(entries: TimedEntries, at: number, row: number, root: number, time: number): void {
    entries.destinations[at] = root;
    entries.rows[at] = row;
    entries.times[at] = Number.isNaN(time) ? Infinity : this.source.strict ? justAfter(time) : time;
    entries.ties[at] = hash(0, this.source.keyOf(row));
  }
}
