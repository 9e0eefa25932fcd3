// Finds what a timed job on linked tables must not read, because it was written after the examples' times.
// Targets come from the training examples alone, and every draw is a hash, so a resumed job finds the same.

import { featuresOf } from "../../../../spec/defaults/typed.js";
import type { TrainSpec } from "../../../../spec/job-spec.js";
import type { GraphData, NodeSet } from "../../../graph/data.js";
import { nodeSet } from "../../../graph/whole.js";
import { timeColumns } from "../../../network/subgraph/fit.js";
import { timesOf } from "../../../network/subgraph/table.js";
import { keyOf, shuffled } from "../../../random.js";
import { pick } from "../../../ranks/share.js";
import { viewArray } from "../../../storage/arrays.js";
import type { NodeTargets } from "../../../targets/targets.js";
import { type ExampleRows, readingTimes } from "../examples.js";
import { childTable, FEWEST_ROWS, type Path, pathsBelow, type Sample, totalChildren } from "./children.js";
import { findHindsight } from "./columns.js";
import { outcomesOf, presenceTells } from "./presence.js";

/** The rows that columns are tested on, and the examples that presence is, since an outcome may be rare. */
const COLUMN_ROWS = 4000;
const PRESENCE_ROWS = 20_000;
/** A table that has rows for this share of its parents is a part of them, as order lines are. */
const NEARLY_ALL = 0.995;

export interface Giveaways {
  omitted: { tables: string[]; columns: Record<string, string[]> };
  warnings: string[];
}

type TimedExamples = Pick<ExampleRows, "types" | "ends" | "times">;

/** A table's times, if it has any. */
type TimesOf = (table: string) => Float64Array | undefined;

/** At most `most` of the rows for which `holds` is true, in a random order. */
function drawRows(count: number, holds: (row: number) => boolean, most: number, key: number): Int32Array {
  const rows = new Int32Array(count);
  let size = 0;
  for (let row = 0; row < count; row++) if (holds(row)) rows[size++] = row;
  // Evenly spaced rows are shuffled, which costs less than shuffling millions.
  const kept = Math.min(size, 8 * most);
  return shuffled(
    new Int32Array(kept).map((_, i) => rows[Math.floor((i * size) / kept)]),
    key,
  ).subarray(0, most);
}

/** Training examples of distinct nodes. */
function drawExamples(
  { task, seed }: TrainSpec,
  { ends: [nodes], times }: TimedExamples,
  train: Int32Array,
): Sample & { items: Int32Array } {
  const drawn = pick(
    train,
    drawRows(train.length, () => true, 2 * PRESENCE_ROWS, keyOf(seed, "giveaway")),
  );
  const items = Int32Array.from(new Map(Array.from(drawn, (item) => [nodes[item], item])).values()).subarray(
    0,
    PRESENCE_ROWS,
  );
  return {
    items,
    rows: pick(nodes, items),
    times: Float64Array.from(items, (item) => readingTimes(task, times?.[item] ?? Number.NaN)[0]),
  };
}

/** The last hundredth of the rows, read at the end of time. */
function newestRows(times: Float64Array, key: number): Sample {
  const isTimed = (row: number): boolean => !Number.isNaN(times[row]);
  const some = Float64Array.from(drawRows(times.length, isTimed, COLUMN_ROWS, key), (row) => times[row]).sort();
  const from = some[Math.max(0, some.length - Math.max(2 * FEWEST_ROWS, Math.ceil(some.length / 100)))];
  const rows = drawRows(times.length, (row) => times[row] >= from, COLUMN_ROWS, key);
  return { rows, times: new Float64Array(rows.length).fill(Infinity) };
}

/** Whether only some parents have rows of the path's last table, and those mostly have that parent's time. */
function isBackdated(data: GraphData, path: Path, timesIn: TimesOf): boolean {
  const { src, dst, ...reference } = path[path.length - 1];
  const childTimes = nodeSet(data, src).inheritsTime ? timesIn(src) : undefined;
  const parentTimes = childTimes && timesIn(dst);
  if (!childTimes || !parentTimes) return false;
  const offsets = viewArray(reference.offsets, Float64Array);
  const sources = viewArray(reference.sources, Int32Array);
  let having = 0;
  let same = 0;
  for (let parent = 0; parent < parentTimes.length; parent++) {
    if (offsets[parent + 1] === offsets[parent]) continue;
    having++;
    if (childTimes[sources[offsets[parent]]] === parentTimes[parent]) same++;
  }
  return having < NEARLY_ALL * parentTimes.length && same > having / 2;
}

/** The tables whose presence gives the target away. */
function findTables(
  data: GraphData,
  type: string,
  sample: Sample,
  outcomes: Uint8Array[],
  timesIn: TimesOf,
): Set<string> {
  const countsOf = (path: Path): Float64Array | undefined => {
    const times = timesIn(childTable(path));
    return times && totalChildren(path, nodeSet(data, childTable(path)), times, sample, []).count.past;
  };
  const telling = pathsBelow(data, type).filter((path) => {
    const counts = childTable(path) !== type && isBackdated(data, path, timesIn) && countsOf(path);
    if (!counts) return false;
    // A customer without orders has no returns either, which is no fault of that table.
    const between = path.length > 1 && !nodeSet(data, path[0].src).inheritsTime ? countsOf([path[0]]) : undefined;
    const rows = [...counts.keys()].filter((i) => between?.[i] !== 0);
    return outcomes.some((outcome) => presenceTells(rows, (i) => counts[i] > 0, outcome));
  });
  return new Set(telling.map(childTable));
}

/** A list has no `targets`, so only columns are found for it. */
export function findGiveaways(
  spec: TrainSpec,
  data: GraphData,
  examples: TimedExamples,
  train: Int32Array,
  targets?: NodeTargets,
): Giveaways {
  const omitted: Giveaways["omitted"] = { tables: [], columns: Object.create(null) };
  const warnings: string[] = [];
  if (spec.features.giveaways === undefined || train.length < FEWEST_ROWS) return { omitted, warnings };
  const [type] = examples.types;
  const key = keyOf(spec.seed, "giveaway");
  const timeColumn = timeColumns(data, spec);
  const timesIn: TimesOf = (name) =>
    timeColumn[name] === undefined ? undefined : timesOf(nodeSet(data, name), timeColumn[name]);
  /** Warns, and tells whether to leave it out. */
  function omits(table: string, finding: string): boolean {
    const field = table === spec.task.nodeType ? "features.giveaways" : `features.types.${table}.giveaways`;
    const isKept = featuresOf(spec, table).giveaways === "keep";
    const outcome = isKept
      ? `It is read as the request asks, so the scores may be too good. Set ${field} to "omit" to leave it out.`
      : `It is left out. If it was known beforehand, set ${field} to "keep".`;
    warnings.push(`${finding} ${outcome}`);
    return !isKept;
  }

  const { items, ...sample } = drawExamples(spec, examples, train);
  const outcomes = targets ? outcomesOf(targets.loss(items), items.length) : [];
  const backdated = findTables(data, type, sample, outcomes, timesIn);
  // The rows that refer to a late row are late too. The loop meets the tables that it adds.
  for (const table of backdated) {
    for (const { src, dst, reference } of data.relations)
      if (reference && dst === table && src !== type && nodeSet(data, src).inheritsTime) backdated.add(src);
    const finding = `Table "${table}" has no times of its own, and having a row in it gives the target away, so it seems to have been filled in afterwards.`;
    if (omits(table, finding)) omitted.tables.push(table);
  }

  const middle = sample.times.toSorted()[sample.times.length >> 1];
  /** A table's rows as they are read: all at the training examples' middle time, and the examples' at their own. */
  function samplesOf({ name, count }: NodeSet, made?: Float64Array): Sample[] {
    const rows = drawRows(count, (row) => !made || made[row] <= middle, COLUMN_ROWS, key);
    const atMiddle = { rows, times: new Float64Array(rows.length).fill(middle) };
    const asExamples = { rows: sample.rows.subarray(0, COLUMN_ROWS), times: sample.times.subarray(0, COLUMN_ROWS) };
    return name === type ? [atMiddle, asExamples] : [atMiddle];
  }
  for (const table of data.nodeTypes.filter(({ name }) => !omitted.tables.includes(name))) {
    const totallers = pathsBelow(data, table.name).flatMap((path) => {
      const children = nodeSet(data, childTable(path));
      const times = timesIn(children.name);
      const written = backdated.has(children.name) ? times?.map(() => Infinity) : times;
      return written ? (some: Sample) => totalChildren(path, children, written, some) : [];
    });
    let { columns } = featuresOf(spec, table.name);
    if (totallers.length === 0 || columns.length === 0) continue;
    const made = timesIn(table.name);
    const newest = made && newestRows(made, key);
    for (const some of samplesOf(table, made)) {
      const found = findHindsight({ table, columns, sample: some, newest, totallers });
      for (const [column, source] of found) {
        const finding = `Column "${column}" of "${table.name}" follows ${source} over all time, so it shows an example its future.`;
        if (omits(table.name, finding)) omitted.columns[table.name] = [...(omitted.columns[table.name] ?? []), column];
      }
      columns = columns.filter((name) => !found.has(name));
    }
  }
  return { omitted, warnings };
}
