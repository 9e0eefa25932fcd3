// One uploaded edge may be stored twice: in a symmetric relation, or in a relation and its reverse.

import { relationKey } from "../../graph/block.js";
import type { History } from "./description.js";
import type { IndexedGraph } from "./graph.js";

/** A stored or added edge. `table` is its relation's key. */
export interface EdgeRow {
  table: string;
  row: number;
}

/** The key of the relation that holds the same edges turned round: its own, if it is symmetric. */
export function reverseOf(history: History, table: string): string | undefined {
  const relation = history.relations.find((known) => relationKey(known) === table);
  if (relation?.reverse === undefined) return undefined;
  return relationKey({ src: relation.dst, name: relation.reverse, dst: relation.src });
}

/** Of a relation and its reverse, the one that is listed first, and so was uploaded. Any other table is itself. */
export function uploadedTable(history: History, table: string): string {
  const reverse = reverseOf(history, table);
  return history.relations.map(relationKey).find((key) => key === table || key === reverse) ?? table;
}

/** The edge, and then its copy in its relation's reverse, where the model reads that. */
export function withMirror(graph: IndexedGraph, edge: EdgeRow): EdgeRow[] {
  const { table, row } = edge;
  const reverse = reverseOf(graph.history, table);
  if (reverse === undefined || !graph.edges.has(reverse)) return [edge];
  const time = graph.timeOf(table)(row);
  const rowsThen = (name: string, source: number, destination: number): number[] =>
    graph
      .edgeRows(name)
      .between(source, destination)
      .filter((other) => graph.timeOf(name)(other) === time);
  const source = graph.edgeRows(table).sourceOf(row);
  const destination = graph.edgeRows(table).destinationOf(row);
  const mirror = rowsThen(reverse, destination, source)[rowsThen(table, source, destination).indexOf(row)];
  return mirror === undefined || (reverse === table && mirror === row)
    ? [edge]
    : [edge, { table: reverse, row: mirror }];
}
