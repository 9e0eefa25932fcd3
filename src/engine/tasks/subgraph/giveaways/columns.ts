// Finds the columns of one table that were computed from its rows' whole future.

import { findNamed } from "../../../../spec/by-name.js";
import { isNumberColumn } from "../../../graph/columns/cells.js";
import { columnReader } from "../../../graph/columns/selection.js";
import type { NodeSet } from "../../../graph/data.js";
import { viewArray } from "../../../storage/arrays.js";
import { type ChildTotals, FEWEST_ROWS, type Sample, scalarColumns, type Total } from "./children.js";
import { followsLastChild } from "./dates.js";
import { flagFinder } from "./flags.js";
import { findTotal, measuresLastChild, sizePerChild } from "./numbers.js";

const MOST_FLAG_VALUES = 12;

/** A column in a sample's rows: its numbers, its dates or its categories' codes. A blank is NaN. */
function cellsOf(table: NodeSet, column: string, rows: Int32Array): Float64Array {
  const date = findNamed(table.times, column) ?? findNamed(table.exact, column);
  if (date) {
    const values = viewArray(date.values, Float64Array);
    return Float64Array.from(rows, (row) => values[row]);
  }
  const category = findNamed(table.categories, column);
  if (category) {
    const codes = viewArray(category.codes, Int32Array);
    return Float64Array.from(rows, (row) => (codes[row] < 0 ? Number.NaN : codes[row]));
  }
  const cells = new Float64Array(rows.length);
  const read = columnReader(table, column);
  for (const i of [...rows.keys()].sort((a, b) => rows[a] - rows[b]))
    read(rows[i], (_, value) => {
      cells[i] = value;
    });
  return cells;
}

/** One flag for each value of a column that has few. */
function flagsOf(table: NodeSet, column: string, cells: Float64Array): { words: string; flags: Uint8Array }[] {
  const distinct = [...new Set(cells)];
  const names = findNamed(table.categories, column)?.values;
  return (distinct.length > MOST_FLAG_VALUES ? [] : distinct).map((value) => ({
    words: `${column} ${names?.[value] ?? ""}`,
    flags: Uint8Array.from(cells, (cell) => Number(Object.is(cell, value))),
  }));
}

export interface ColumnSearch {
  table: NodeSet;
  columns: string[];
  sample: Sample;
  /** The table's latest rows, if it has times. */
  newest?: Sample;
  /** One for each path to a table of children. */
  totallers: ((sample: Sample) => ChildTotals)[];
}

/** For each column that it finds, what that follows: `the number of its "orders"`. */
export function findHindsight({ table, columns, sample, newest, totallers }: ColumnSearch): Map<string, string> {
  const { rows, times } = sample;
  const isOneTime = times.every((time) => time === times[0]);
  const scalars = new Set(scalarColumns(table));
  const tested = columns
    .filter((name) => scalars.has(name) || !isNumberColumn(table, name))
    .map((name) => {
      const cells = cellsOf(table, name, rows);
      const isDate = Boolean(findNamed(table.times, name));
      return { name, cells, isDate, flags: isDate ? [] : flagsOf(table, name, cells) };
    });
  const found = new Map<string, string>();
  const allTotals = tested.length > 0 ? totallers.map((totaller) => totaller(sample)) : [];
  const reaches = allTotals.map(({ count: { past } }) => past.filter(Boolean).length / past.length);
  const main = reaches.indexOf(Math.max(...reaches));
  for (const [path, totals] of allTotals.entries()) {
    if (totals.growing.length < FEWEST_ROWS) continue;
    const findFlag = flagFinder(totals, times, isOneTime && path === main);
    const isPlanned = (name: string, cells: Float64Array): boolean =>
      newest !== undefined &&
      sizePerChild(cellsOf(table, name, newest.rows), totallers[path](newest)) > 3 * sizePerChild(cells, totals);

    function sourceOf({ name, cells, isDate, flags }: (typeof tested)[number]): Total | undefined {
      if (isDate) return followsLastChild(name, cells, times, totals) ? totals.last : undefined;
      if (scalars.has(name)) {
        if (measuresLastChild(cells, totals)) return totals.last;
        const total = findTotal(cells, totals, isOneTime);
        if (total) return isPlanned(name, cells) ? undefined : total;
      }
      return flags.map((flag) => findFlag(flag.words, flag.flags)).find(Boolean);
    }

    for (const column of tested) {
      const source = found.has(column.name) ? undefined : sourceOf(column);
      if (source) found.set(column.name, `${source.name} of its "${totals.table}"`);
    }
  }
  return found;
}
