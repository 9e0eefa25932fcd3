// Columns and edges in the user's own terms.

import { findNamed } from "../../../spec/by-name.js";
import type { EdgeEffect, FeatureEffect } from "../../../spec/explanation.js";
import { formatTime } from "../../../spec/times.js";
import { exactCopyOf, isNumberColumn } from "../../graph/columns/cells.js";
import { rowReader, selectColumns } from "../../graph/columns/selection.js";
import type { NodeSet, Relation } from "../../graph/data.js";
import type { SubgraphColumn } from "../../network/subgraph/columns.js";
import type { IndexedGraph } from "../../network/subgraph/graph.js";
import type { Query } from "../../network/subgraph/inputs.js";
import type { EdgeRow } from "../../network/subgraph/mirrors.js";
import { reverseOf, uploadedTable } from "../../network/subgraph/mirrors.js";
import { viewArray } from "../../storage/arrays.js";
import type { AskedGraph } from "../predictor.js";

const FLOAT32_DIGITS = 7;

const hasTypes = ({ source }: IndexedGraph): boolean => source.data.nodeTypes.length > 1;

function timeText(table: NodeSet, column: string, time: number): string {
  return formatTime(time, !isNumberColumn(table, column));
}

/** Nothing for a blank, a vector, or a row that is not stored. */
function storedCell(table: NodeSet, column: string, row: number): FeatureEffect["value"] {
  if (row >= table.count) return undefined;
  const category = findNamed(table.categories, column);
  if (category) return category.values[viewArray(category.codes, Int32Array)[row]];
  const exact = exactCopyOf(table, column) ?? findNamed(table.times, column);
  let value = exact ? viewArray(exact.values, Float64Array)[row] : 0;
  if (!exact) {
    const selection = isNumberColumn(table, column) ? selectColumns(table, [column]) : undefined;
    if (selection?.width !== 1) return undefined;
    rowReader(selection)(row, (_, stored) => {
      value = Number.isInteger(stored) ? stored : Number(stored.toPrecision(FLOAT32_DIGITS));
    });
  }
  if (Number.isNaN(value)) return undefined;
  return isNumberColumn(table, column) ? value : timeText(table, column, value);
}

/** The example's own row of a table, or −1. Of two nodes of one type, neither is. */
function askedRow({ layout: { ends, examples } }: IndexedGraph, query: Query, table: string): number {
  if (table === examples) return query.rows?.[0] ?? -1;
  return ends.filter((type) => type === table).length === 1 ? query.ends[ends.indexOf(table)][0] : -1;
}

/** Only a cell that the model reads: no target, and no date that is still to come. */
function askedCell(graph: IndexedGraph, query: Query, { table, column }: SubgraphColumn): FeatureEffect["value"] {
  const { dates, targets } = graph.history;
  const row = askedRow(graph, query, table);
  const [time] = query.times;
  if (row < 0 || graph.timeOf(table)(row) > time || targets.some((target) => target.column === column))
    return undefined;
  const rows = graph.table(table);
  if (dates[table]?.some((date) => date.column === column)) {
    const date = rows.measure(column)(row);
    if (!(date <= time)) return undefined;
    return isNumberColumn(rows.stored, column) ? date : timeText(rows.stored, column, date);
  }
  const given = rows.givenCells(row);
  const cell = given && Object.hasOwn(given, column) ? given[column] : null;
  return Array.isArray(cell) ? undefined : (cell ?? storedCell(rows.stored, column, row));
}

/** `query` is of the explained example. */
export function featureName(graph: IndexedGraph, query: Query, read: SubgraphColumn): Omit<FeatureEffect, "effect"> {
  const relation = graph.storedRelation(read.table);
  const value = askedCell(graph, query, read);
  return {
    column: read.column,
    ...(relation ? { relation: relation.name } : hasTypes(graph) && { nodeType: read.table }),
    ...(value !== undefined && { value }),
  };
}

/** An edge of a reverse relation is named as it was uploaded. A reference has the time of the row that makes it. */
export function edgeName(graph: IndexedGraph, asked: AskedGraph, { table, row }: EdgeRow): Omit<EdgeEffect, "effect"> {
  const uploaded = uploadedTable(graph.history, table);
  const { src, name, dst, reference } = graph.storedRelation(uploaded) as Relation;
  const edges = graph.edgeRows(table);
  const ends = [edges.sourceOf(row), edges.destinationOf(row)];
  if (uploaded !== table) ends.reverse();
  const timed = reference ? src : table;
  const time = graph.timeOf(timed)(reference ? ends[0] : row);
  const ids = [asked.ids(src).idOf(ends[0]), asked.ids(dst).idOf(ends[1])];
  // An undirected edge has one name, from whichever end it is met.
  if (reverseOf(graph.history, table) === table) ids.sort();
  return {
    src: ids[0],
    dst: ids[1],
    relation: name,
    ...(hasTypes(graph) && { srcType: src, dstType: dst }),
    ...(Number.isFinite(time) && { time: timeText(graph.table(timed).stored, graph.history.times[timed], time) }),
  };
}
