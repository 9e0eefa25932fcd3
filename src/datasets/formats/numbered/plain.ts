// What the layouts of one node type and one relation share.
import { npyRows } from "../../arrays/npy.js";
import { damagedMatrix, type StoredSparse } from "../../arrays/sparse.js";
import {
  DEFAULT_NODE_TYPE,
  DEFAULT_RELATION,
  type ImportContext,
  type ImportedGraph,
  type InputFile,
} from "../../context.js";
import { checkNodeCount } from "../../graph/assemble.js";
import { listed } from "../../refusals.js";
import { readIndex } from "../../tables/numbers.js";
import { Table } from "../../tables/table.js";
import type { EdgeSource } from "./edges.js";
import { type Feature, importNumbered, type NumberedNodes } from "./graph.js";

export const FEATURES = "feat";

export function importPlain(
  context: ImportContext,
  nodes: Partial<NumberedNodes> & { count: number },
  list: EdgeSource,
  features: Feature[] = [],
): Promise<ImportedGraph> {
  const name = DEFAULT_NODE_TYPE;
  return importNumbered(context, {
    file: list.file.name,
    nodeTypes: [{ name, features: [], sets: [], ...nodes }],
    relations: [{ src: name, name: DEFAULT_RELATION, dst: name, list, features }],
  });
}

/** For layouts that are undirected by definition. The options still have the last word. */
export const undirected = (context: ImportContext): ImportContext => ({
  ...context,
  options: { undirected: true, ...context.options },
  listsPairs: context.options.undirected !== false,
});

/** Each stored entry (i, j) is an edge from i to j. */
export function adjacencyEdges({ file, rows, width, entries }: StoredSparse): EdgeSource {
  if (rows !== width) throw damagedMatrix(file, `It is ${rows} × ${width}, and an adjacency matrix must be square`);
  checkNodeCount([{ count: rows }], file.name);
  return { file, each: (add) => entries((row, column) => add(row, column)) };
}

/** A table, with or without a header, whose first two columns are node numbers. */
export function tableEdges({ warnings }: ImportContext, file: InputFile): EdgeSource {
  const each: EdgeSource["each"] = async (add, ledger) => {
    const table = await Table.open(file, { kind: "edges" });
    const others = table.names.slice(2);
    if (others.length > 0) warnings.push(`${file.name}: left out ${listed(others)}. To keep them, send it as "edges".`);
    await table.rows(
      (row) => add(readIndex(row, 0), row.count < 2 ? Number.NaN : readIndex(row, 1), row.line),
      (fault) => ledger.invalid(fault),
    );
  };
  return { file, each };
}

/** The entries' values, unless all are 1. */
export function adjacencyWeights({ data }: StoredSparse): Feature[] {
  for (const piece of npyRows(data)) if (piece.some((value) => value !== 1)) return [{ name: "weight", array: data }];
  return [];
}
