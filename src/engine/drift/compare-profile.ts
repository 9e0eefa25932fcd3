// How far a dataset's columns lie from a model's profile of them.

import { relationLabel, rowsUpTo } from "../graph/block.js";
import { columnNames } from "../graph/columns/cells.js";
import type { GraphData, NodeSet } from "../graph/data.js";
import { type Comparison, compare, compareCells } from "./distribution.js";
import { RowMeasures } from "./measures.js";
import type { TableProfile } from "./profile.js";
import type { ComparedColumn } from "./report.js";
import { cellReader, findTable, otherSample, sampleRows, timesIn } from "./tables.js";

const FEWEST_NEW_ROWS = 50;

/** A later version of timed data is mostly the old rows, which would hide a change in the new ones. */
function comparedRows(table: NodeSet, { time }: TableProfile): Int32Array {
  const times = time && timesIn(table, time.column);
  const newer = times ? rowsUpTo(table.count).filter((row) => times[row] > time.end) : new Int32Array();
  if (newer.length < FEWEST_NEW_ROWS) return sampleRows(table, table.count);
  return sampleRows(table, newer.length).map((place) => newer[place]);
}

/** Without the columns that the table lacks. */
export function heldBy(table: NodeSet, profile: TableProfile): TableProfile {
  const held = new Set(columnNames(table));
  const numeric = new Set(table.numbers.flatMap(({ columns }) => columns.map(({ name }) => name)));
  return {
    ...profile,
    numbers: profile.numbers.filter(({ column }) => numeric.has(column)),
    categories: profile.categories.filter(({ column }) => held.has(column)),
    others: profile.others.filter(({ column }) => held.has(column)),
  };
}

function compareTable(table: NodeSet, profile: TableProfile): [column: string, comparison: Comparison][] {
  const { numbers, categories, others } = heldBy(table, profile);
  const rows = comparedRows(table, profile);
  const samples = new RowMeasures(
    table,
    numbers.map(({ column }) => column),
  ).samples(rows);
  const comparisons: [string, Comparison][] = numbers.map(({ column, measures }, c) => {
    const each = measures.slice(0, samples[c].length).map((measure, k) => compare(measure, samples[c][k]));
    return [column, each.sort((a, b) => b.distance - a.distance)[0]];
  });
  for (const category of categories) {
    const { column, frequencies } = category;
    const cells = Array.from(rows, cellReader(table, category, frequencies.values));
    comparisons.push([column, compareCells(frequencies, cells)]);
  }
  for (const other of others)
    comparisons.push([other.column, compare(other.distribution, otherSample(table, other, rows))]);
  return comparisons;
}

export function compareProfile(data: GraphData, profiles: TableProfile[]): ComparedColumn[] {
  return profiles.flatMap((profile) => {
    const table = findTable(data, profile.table);
    if (!table?.count) return [];
    const [src, name, dst] = profile.table;
    const place =
      name === undefined
        ? data.nodeTypes.length > 1 && { nodeType: src }
        : { relation: relationLabel({ src, name: table.name, dst }, data.relations) };
    return compareTable(table, profile).map(([column, comparison]) => ({ name: { column, ...place }, comparison }));
  });
}
