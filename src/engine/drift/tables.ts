// Reading a sample of a table's rows, in the same way for a profile and for a comparison with it.

import { findNamed } from "../../spec/by-name.js";
import { truthIn } from "../../spec/cells.js";
import { sum, totalWidth } from "../../spec/sums.js";
import { cellsOf } from "../features/derive.js";
import { rowsUpTo } from "../graph/block.js";
import { isNumberColumn, readCells, readNumbers } from "../graph/columns/cells.js";
import { readTimes } from "../graph/columns/times.js";
import type { GraphData, NodeSet } from "../graph/data.js";
import { asTable } from "../network/subgraph/table.js";
import { uniform } from "../random.js";
import type { CategoryProfile, OtherProfile } from "./profile.js";
import { Sample } from "./sample.js";

const MOST_ROWS = 10_000;
const FEWEST_ROWS = 1000;
/** Wide dense rows are read fewer of. */
const MOST_CELLS = 1 << 19;

/** `name` is as in a profile. A lone relation may go by another name in each dataset. */
export function findTable({ nodeTypes, relations }: GraphData, name: string[]): NodeSet | undefined {
  if (name.length === 1) return nodeTypes.find((nodes) => nodes.name === name[0]);
  const relation =
    relations.length === 1
      ? relations[0]
      : relations.find(({ src, name: middle, dst }) => src === name[0] && middle === name[1] && dst === name[2]);
  return relation && asTable(relation, relation.name);
}

/** Rising places among `count` of the table's rows: one from each of as many equal stretches. */
export function sampleRows({ numbers }: NodeSet, count: number): Int32Array {
  const dense = sum(numbers.map(({ columns, matrix }) => (matrix.layout === "dense" ? totalWidth(columns) : 0)));
  const size = Math.max(FEWEST_ROWS, Math.min(MOST_ROWS, Math.floor(MOST_CELLS / dense)));
  if (count <= size) return rowsUpTo(count);
  return new Int32Array(size).map((_, i) => Math.floor(((i + uniform(0, i)) * count) / size));
}

/** Nothing unless the column holds dates or numbers. Numbers that were stored to seven digits are close enough here. */
export function timesIn(table: NodeSet, column: string): Float64Array | undefined {
  if (findNamed(table.times, column)) return readTimes(table, column);
  return isNumberColumn(table, column) ? readNumbers(table, column) : undefined;
}

const truthOf = (cell: string): string => String(truthIn(cell) ?? { 0: false, 1: true }[cell] ?? cell);

/** Each row's cell, spelled as the `known` values are. */
export function cellReader(
  table: NodeSet,
  { column, isBoolean }: Pick<CategoryProfile, "column" | "isBoolean">,
  known: string[],
): (row: number) => string | undefined {
  const { names, codes } = cellsOf(table, { kind: "category", column, values: known, blanks: false });
  const spelled = isBoolean ? names.map(truthOf) : names;
  return (row) => (codes[row] < 0 ? undefined : spelled[codes[row]]);
}

export function otherSample(
  table: NodeSet,
  { column, kind }: Pick<OtherProfile, "column" | "kind">,
  rows: Int32Array,
): Sample {
  const times = kind === "time" && timesIn(table, column);
  if (times) return new Sample(Array.from(rows, (row) => times[row]));
  const { names, codes } = readCells(table, column);
  return new Sample(Array.from(rows, (row) => (codes[row] < 0 ? Number.NaN : names[codes[row]].length)));
}
