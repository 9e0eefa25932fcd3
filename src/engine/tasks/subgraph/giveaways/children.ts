// What the rows that refer to a row add up to: over all time, and up to the time at which it is read.

import { rowReader, selectColumns } from "../../../graph/columns/selection.js";
import type { GraphData, NodeSet, Relation } from "../../../graph/data.js";
import { viewArray } from "../../../storage/arrays.js";

/** A sample ends once it has this many children and FEWEST_ROWS, which bounds the work. */
const MOST_CHILDREN = 500_000;
const MOST_SUMMED = 8;
/** Fewer could agree by chance. */
export const FEWEST_ROWS = 20;

/** Distinct rows of one table, in no order, and when each is read. */
export interface Sample {
  rows: Int32Array;
  times: Float64Array;
}

/** One or two references, from a table down to its children or theirs. */
export type Path = Relation[];
export const childTable = (path: Path): string => path[path.length - 1].src;

export function pathsBelow({ relations }: GraphData, table: string): Path[] {
  const into = (parent: string): Relation[] => relations.filter(({ reference, dst }) => reference && dst === parent);
  const direct = into(table);
  return [...direct.map((step) => [step]), ...direct.flatMap((step) => into(step.src).map((next) => [step, next]))];
}

/** For the first `size` of the rows: each child's place among them, or −1. */
function parentsOf(path: Path, rows: Int32Array, childCount: number): { parents: Int32Array; size: number } {
  const steps = path.map(({ offsets, sources }) => ({
    offsets: viewArray(offsets, Float64Array),
    sources: viewArray(sources, Int32Array),
  }));
  const parents = new Int32Array(childCount).fill(-1);
  let marked = 0;
  let size = 0;
  function mark(row: number, depth: number): void {
    const { offsets, sources } = steps[depth];
    for (let e = offsets[row]; e < offsets[row + 1]; e++) {
      if (depth + 1 < steps.length) mark(sources[e], depth + 1);
      else parents[sources[e]] = size;
      marked++;
    }
  }
  for (; size < rows.length && (marked < MOST_CHILDREN || size < 2 * FEWEST_ROWS); size++) mark(rows[size], 0);
  return { parents, size };
}

/** Each list has a value for each of a sample's first rows. */
export interface Total {
  /** For messages: "the number". */
  name: string;
  whole: Float64Array;
  past: Float64Array;
}

export interface Sum extends Total {
  /** Of the terms. It is the sum's variance, if children arrive at random. */
  squares: Float64Array;
}

export interface ChildTotals {
  table: string;
  /** The places of the rows that get a child after they are read. */
  growing: number[];
  /** −Infinity where there is no child. */
  last: Total;
  count: Sum;
  sums: Sum[];
}

export const scalarColumns = ({ numbers }: NodeSet): string[] =>
  numbers.flatMap(({ columns }) => columns.filter(({ width }) => width === 1).map(({ name }) => name));

/** `times` are the children's. One whose time is blank counts as past. */
export function totalChildren(
  path: Path,
  children: NodeSet,
  times: Float64Array,
  sample: Sample,
  summed = scalarColumns(children).slice(0, MOST_SUMMED),
): ChildTotals {
  const { parents, size } = parentsOf(path, sample.rows, children.count);
  const list = (fill = 0): Float64Array => new Float64Array(size).fill(fill);
  const last = { name: "the last time", whole: list(-Infinity), past: list(-Infinity) };
  const count = { name: "the number", whole: list(), past: list() };
  const sums = summed.map((name) => ({ name: `the total "${name}"`, whole: list(), past: list(), squares: list() }));
  const read = rowReader(selectColumns(children, summed));
  let parent = 0;
  let isPast = false;
  function add(place: number, value: number): void {
    if (Number.isNaN(value)) return;
    const { whole, past, squares } = sums[place];
    whole[parent] += value;
    squares[parent] += value * value;
    if (isPast) past[parent] += value;
  }
  for (let child = 0; child < parents.length; child++) {
    parent = parents[child];
    if (parent < 0) continue;
    const time = times[child];
    isPast = !(time > sample.times[parent]);
    count.whole[parent]++;
    if (isPast) count.past[parent]++;
    if (time > last.whole[parent]) last.whole[parent] = time;
    if (isPast && time > last.past[parent]) last.past[parent] = time;
    read(child, add);
  }
  const growing = [...count.whole.keys()].filter((i) => count.whole[i] > count.past[i]);
  return { table: children.name, growing, last, count: { ...count, squares: count.whole }, sums };
}
