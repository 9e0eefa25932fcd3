// One linked table: the base's rows in their order, with the cells that new rows give them, and then the new ones.

import { parentsOf } from "../../engine/forecast/rows.js";
import { SPLIT_CODES } from "../../engine/graph/data.js";
import type { TableRoles } from "../../spec/dataset-options.js";
import type { NodeTypeReport, TableReport } from "../../spec/report.js";
import type { ImportContext } from "../context.js";
import { KeyFinder, KeyReader, splitKey } from "../linked/key-cells.js";
import { cellOf, headerRefusal, type LinkedTable, referenceColumns } from "../linked/parts.js";
import { counted, listed, quoted, refusal } from "../refusals.js";
import { openArray } from "../store/array-files.js";
import { type OpenDataset, readStrings } from "../store/open.js";
import type { Row } from "../tables/row.js";
import { rowWriter, type TableSource } from "../tables/sources/source.js";
import { correctedCell, freeName, type JoinedColumn, joinedColumns, typesOf } from "./joined-columns.js";
import { SPLIT_OF_CODE } from "./joined-nodes.js";
import { Removed } from "./removal/removed.js";
import { storedColumns } from "./stored-cells.js";

export interface JoinedRows {
  source: TableSource;
  roles: TableRoles;
  /** How many of the rows are the base's, untouched. */
  carried: number;
}

type CellText = (row: number) => string;

/** The cell that names each row's parent, also where there is no such parent yet. */
function parentIds({ graph, ids }: OpenDataset, table: string, reference: string, removed: Removed): CellText {
  const relation = graph.relations.find(({ src, name }) => src === table && name === reference);
  if (!relation) return () => "";
  // Dangling key i is -2 - i.
  const parents = parentsOf(graph, relation);
  const { dangling } = relation;
  const keys = dangling ? readStrings(dangling.keys) : [];
  for (const [i, row] of dangling ? openArray<Int32Array>(dangling.rows, Int32Array).entries() : [])
    parents[row] = -2 - i;
  const { idOf } = ids(relation.dst);
  const unlinked = removed.links(relation);
  return (row) => {
    if (parents[row] === -1 || unlinked.has(row)) return "";
    return parents[row] >= 0 ? idOf(parents[row]) : keys[-2 - parents[row]];
  };
}

/** By header, the columns of the key and of the references, which are stored as ids and edges. */
function linkColumns(
  dataset: OpenDataset,
  table: TableReport,
  all: TableReport[],
  removed: Removed,
): Map<string, CellText> {
  const columns = new Map<string, CellText>();
  function add(names: string[], idOf: CellText): void {
    for (const [i, name] of names.entries()) {
      const earlier = columns.get(name);
      columns.set(name, (row) => earlier?.(row) || (splitKey(idOf(row), names.length)[i] ?? ""));
    }
  }
  add([table.id ?? []].flat(), dataset.ids(table.name).idOf);
  for (const [reference, parent] of Object.entries(table.references)) {
    const isComposite = all.some(({ name, id }) => name === parent && Array.isArray(id));
    add(
      referenceColumns(reference, isComposite ? [] : [reference]),
      parentIds(dataset, table.name, reference, removed),
    );
  }
  return columns;
}

/** Rows that lacked these would have no key, no parent or no time. A table with a key may change single columns. */
function checkHeader(addition: LinkedTable, needed: string[], roles: string): void {
  const lacking = needed.filter((name) => !addition.table.names.includes(name));
  if (lacking.length === 0) return;
  const detail = `The base's ${quoted(addition.name)} has ${listed(lacking)} for its ${roles}. Give these rows the same headers.`;
  throw headerRefusal(addition, detail);
}

/** `nodes` lists the stored columns that are to be carried. `given` are the options of all uploads so far. */
export async function joinRows(
  context: ImportContext,
  dataset: OpenDataset,
  { nodes, table, all }: { nodes: NodeTypeReport; table: TableReport; all: TableReport[] },
  given: TableRoles,
  addition?: LinkedTable,
  removed = new Removed(),
): Promise<JoinedRows> {
  const gone = removed.nodes(table.name);
  const rows = gone.others(nodes.count);
  const count = rows.length;
  const stored = dataset.graph.nodeTypes[all.indexOf(table)];
  const key = [table.id ?? []].flat();
  const links = linkColumns(dataset, table, all, removed);
  const time = given.time === undefined ? (table.inheritsTime ? null : table.time) : given.time;
  const names = addition?.table.names ?? [];
  if (addition) checkHeader(addition, key, "key");
  const splitName = given.split ?? (stored.split && names.find((name) => name.toLowerCase() === "split"));
  const values = names
    .map((name, cell) => ({ name, cell, type: given.types?.[name] }))
    .filter(
      ({ name, cell }) =>
        !links.has(name) && name !== splitName && !given.ignore?.includes(name) && !addition?.table.isUnnamed(cell),
    );
  const kept = nodes.columns.filter(({ name }) => !links.has(name));
  const columns = await joinedColumns(
    context,
    storedColumns(stored, kept),
    addition && { table: addition.table, values },
  );
  const asTyped = (name = ""): JoinedColumn["added"] => {
    const cell = names.indexOf(name);
    return cell < 0 ? undefined : (row) => row.text(cell);
  };
  const splits = stored.split && openArray(stored.split, Uint8Array);
  const split = splits || asTyped(splitName) ? freeName("split", columns) : undefined;
  const splitOf: CellText = (row) => SPLIT_OF_CODE[splits?.[row] ?? SPLIT_CODES.none];
  const joined = [
    ...[...links].map(([name, text]) => ({ name, text, added: asTyped(name) })),
    ...columns.map(({ name, stored, added }) => ({ name, text: stored?.text, added })),
    ...(split ? [{ name: split, text: splitOf, added: asTyped(splitName) }] : []),
  ];
  const addedCells = (row: Row): string[] => joined.map(({ added }) => added?.(row) ?? "");

  /** By row. A second row for one is passed on with the base's key, and refused as any repeated key is. */
  const updates = new Map<number, { line: number; cells: string[] }>();
  const repeats = new Map<number, number>();
  const ids = dataset.ids(table.name);
  let hasNewRows = addition !== undefined && key.length === 0;
  if (addition && key.length > 0) {
    const reader = new KeyReader(key.map((name) => cellOf(addition, "id", name)));
    const finder = new KeyFinder({ count: nodes.count, text: ids.idOf, findText: ids.rowOf }, key.length);
    await addition.table.rows((row) => {
      const old = reader.read(row) ? finder.find(reader.text()) : -1;
      if (old < 0 || gone.has(old)) hasNewRows = true;
      else if (updates.has(old)) repeats.set(row.line, old);
      else updates.set(old, { line: row.line, cells: addedCells(row) });
    });
  }
  if (addition && hasNewRows)
    checkHeader(addition, [...links.keys(), ...(time && !given.time ? [time] : [])], "references and time");
  if (updates.size > 0) {
    context.warnings.push(
      `${addition?.table.file.name} names ${counted(updates.size, "row")} of the base, whose cells it replaces.`,
    );
  }
  // The key keeps the base's spelling.
  const mergedCells = (row: number, cells?: string[]): string[] =>
    joined.map(({ text, added }, i) =>
      correctedCell(context, text?.(row) ?? "", i >= key.length && added ? cells?.[i].trim() : undefined),
    );

  const updateLines = new Set([...updates.values()].map(({ line }) => line));
  const header = joined.map(({ name }) => name);
  const source: TableSource = {
    names: header,
    // A row that was skipped would shift the others.
    checkIds(keys) {
      if (count === 0 || keys.findText(ids.idOf(rows[count - 1])) === count - 1) return;
      const skipped = context.warnings.findLast((warning) => warning.startsWith("Skipped"));
      throw refusal("invalid-rows", { detail: `A row that changes one of the base cannot be skipped. ${skipped}` });
    },
    async rows(visit, misfit) {
      const write = rowWriter();
      for (const row of rows) {
        const update = updates.get(row);
        visit(write(update?.line ?? 0, mergedCells(row, update?.cells)));
      }
      await addition?.table.rows((row) => {
        const old = repeats.get(row.line);
        if (old !== undefined) visit(write(row.line, mergedCells(old, addedCells(row))));
        else if (!updateLines.has(row.line)) visit(write(row.line, addedCells(row)));
      }, misfit);
    },
  };
  // What the base found stands: more rows must not turn one of its columns into a reference.
  const plain = Object.fromEntries([...key, ...kept.map(({ name }) => name)].map((name) => [name, null]));
  const named = Object.entries(given.references ?? {}).filter(
    ([name, parent]) => parent !== null || header.includes(name),
  );
  const label = given.label ?? nodes.label;
  const roles: TableRoles = {
    id: table.id,
    time,
    inheritsTime: given.inheritsTime,
    references: { ...plain, ...table.references, ...Object.fromEntries(named) },
    label: columns.some(({ name }) => name === label) ? label : undefined,
    split,
    types: typesOf(columns, given.types, label),
  };
  return { source, roles, carried: count - updates.size };
}
