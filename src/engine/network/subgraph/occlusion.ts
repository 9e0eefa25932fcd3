// Examples that read the graph without one of its parts, for explanations and for importance. Each example of a batch
// may go without another part. Its subgraph is drawn, and its counts and sums are made, as if that part were not there.

import type { TypicalInputs } from "./columns.js";
import type { History } from "./description.js";
import type { IndexedGraph } from "./graph.js";
import type { EdgeRow } from "./mirrors.js";
import { uploadedTable } from "./mirrors.js";

export interface Occlusion {
  /** They are typical in every row. */
  columns?: TypicalInputs;
  /** They list their mirror images too: see `withMirror`. */
  edges?: EdgeRow[];
  /** The keys of uploaded relations that have no edges, and nor have their reverses. */
  relations?: string[];
}

export const rowsIn = (edges: EdgeRow[], table: string): number[] =>
  edges.filter((edge) => edge.table === table).map(({ row }) => row);

/** The rows of a relation that are read, among `rows`. */
export function keptRows(history: History, table: string, rows: number[], without?: Occlusion): number[] {
  if (!without) return rows;
  if (without.relations?.includes(uploadedTable(history, table))) return [];
  const cut = new Set(rowsIn(without.edges ?? [], table));
  return rows.filter((row) => !cut.has(row));
}

function cutEdges(graph: IndexedGraph, edges: EdgeRow[], group: number, time: number): (() => void)[] {
  const ofChannels = graph.channels.flatMap(({ table, forward, backward, timeline }) => {
    const rows = new Set(rowsIn(edges, table));
    const nodes = new Set<number>();
    for (const row of rows) {
      if (forward) nodes.add(graph.edgeRows(table).destinationOf(row));
      if (backward) nodes.add(graph.edgeRows(table).sourceOf(row));
    }
    return Array.from(nodes, (node) => timeline.cutFor(group, node, time, (entry) => rows.has(timeline.rows[entry])));
  });
  const ofSummaries = graph.summaries.flatMap((index) => {
    const childrenIn = (table: string): Set<number> =>
      new Set(rowsIn(edges, table).map((row) => graph.edgeRows(table).sourceOf(row)));
    return index.cutFor(group, time, index.summary.path.map(childrenIn));
  });
  return [...ofChannels, ...ofSummaries];
}

function silence({ channels, summaries, history }: IndexedGraph, relation: string, group: number): (() => void)[] {
  const indexes = [
    ...channels.filter(({ table }) => uploadedTable(history, table) === relation),
    ...summaries.filter(({ summary }) => summary.path.includes(relation)),
  ];
  return indexes.map(({ timeline }) => {
    timeline.silenced.add(group);
    return () => timeline.silenced.delete(group);
  });
}

/** Runs `use` while the graph's indexes hide from each group the edges that it goes `without`. */
export function occluded<T>(graph: IndexedGraph, without: Occlusion[], times: Float64Array, use: () => T): T {
  const undo: (() => void)[][] = [];
  try {
    for (const [group, { edges, relations = [] }] of without.entries()) {
      if (edges) undo.push(cutEdges(graph, edges, group, times[group]));
      for (const relation of relations) undo.push(silence(graph, relation, group));
    }
    return use();
  } finally {
    for (const step of undo.flat()) step();
  }
}
