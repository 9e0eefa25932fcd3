// Reads an addition's tables once, to select the rows of the base that they name.
import { meansMissing } from "../../spec/cells.js";
import type { DatasetOptions } from "../../spec/dataset-options.js";
import type { TableReport } from "../../spec/report.js";
import { totalCount } from "../../spec/sums.js";
import { openAdditions } from "../base/append.js";
import { addedLabels } from "../base/joined-labels.js";
import type { ImportContext } from "../context.js";
import { KeyReader, looseKey } from "../linked/key-cells.js";
import { withLabelIds } from "../linked/labels.js";
import { type LinkedFile, openLinked, referenceColumns, tableNameOf } from "../linked/parts.js";
import { openArray } from "../store/array-files.js";
import type { StoredRelation } from "../store/manifest.js";
import { readStrings } from "../store/open.js";
import {
  isLinkedPart,
  isTablePart,
  kindOf,
  labelledType,
  nodeTypeOf,
  openParts,
  partOf,
  rolesWhere,
  type TableFile,
} from "../tables/parts.js";
import { edgeLayout, nodeLayout } from "../tables/roles.js";
import type { Row } from "../tables/row.js";
import type { Table } from "../tables/table.js";
import { eachOddId } from "./ids.js";
import { rewriteUnless } from "./needs-rewrite.js";
import type { Selection } from "./selection.js";

/** A row costs some eight times as much here as in an import of everything, and is held in memory. */
const MOST_ROWS = { share: 1 / 8, least: 1000, most: 1_000_000 };
const MOST_CELLS = 50_000_000;
const LONGEST_DOUBTFUL = " None ".length;
const [CAPITAL_N, LOWER_N, HYPHEN, SPACE] = Buffer.from("Nn- ");

export class UploadReader {
  /** The cells that may be a value or stand for a blank, as "None", "NA" and "-" may. */
  readonly doubtfulWords = new Set<string>();
  private rowsLeft: number;
  private cellsLeft = MOST_CELLS;

  constructor({ base }: Selection) {
    const stored = totalCount([
      ...base.nodeTypes,
      ...base.relations,
      ...base.nodeTypes.flatMap(({ labels }) => labels ?? []),
    ]);
    this.rowsLeft = Math.min(Math.max(stored * MOST_ROWS.share, MOST_ROWS.least), MOST_ROWS.most);
  }

  count(rows: number, cells = 0): void {
    this.rowsLeft -= rows;
    this.cellsLeft -= cells;
    rewriteUnless(this.rowsLeft >= 0 && this.cellsLeft >= 0, "the addition is large");
  }

  rows(table: Table, visit: (row: Row) => void): Promise<void> {
    const width = table.names.length;
    return table.rows((row) => {
      this.count(1, width);
      for (let cell = 0; cell < width; cell++) {
        const first = row.bytes[row.starts[cell]];
        if (first !== CAPITAL_N && first !== LOWER_N && first !== HYPHEN && first !== SPACE) continue;
        if (row.ends[cell] - row.starts[cell] > LONGEST_DOUBTFUL) continue;
        const word = row.text(cell).trim();
        if (word && meansMissing(word)) this.doubtfulWords.add(word);
      }
      visit(row);
    });
  }
}

const tidied = (id: string): string => id.trim().normalize("NFC");

/** `context` has the options of all uploads so far, and `sent` those of this one. */
export async function selectForGraph(
  context: ImportContext,
  sent: DatasetOptions,
  files: TableFile[],
  selection: Selection,
  reader: UploadReader,
): Promise<void> {
  const { base, report } = selection;
  const additions = await openAdditions(context, files, sent, report, { ids: (type) => selection.ids(type) });
  // An id that only looks like one of the base's is refused, so each needs its twin beside it.
  for (const nodes of base.nodeTypes) {
    eachOddId(nodes, (id, row) => {
      if (tidied(id) === id) return;
      reader.count(1);
      selection.addNode(nodes.name, row);
      selection.addNode(nodes.name, selection.ids(nodes.name).rowOf(tidied(id)));
    });
  }
  function rowOf(type: string, id: string): number {
    const ids = selection.ids(type);
    const row = ids.rowOf(id);
    if (row < 0 && tidied(id) !== id) selection.addNode(type, ids.rowOf(tidied(id)));
    return row;
  }

  for (const [name, part] of additions) {
    const { table } = part;
    if (kindOf(name) === "edges") {
      const relation = base.relations.find((known) => partOf(known) === name);
      rewriteUnless(relation, "a relation is new");
      const { src, dst } = edgeLayout(table, part, []);
      await reader.rows(table, (row) =>
        selection.addPair(relation, rowOf(relation.src, row.text(src)), rowOf(relation.dst, row.text(dst))),
      );
      continue;
    }
    const type = nodeTypeOf(name);
    const nodes = report.nodeTypes.find((known) => known.name === type);
    rewriteUnless(nodes, "a type is new");
    const { id } = kindOf(name) === "labels" ? addedLabels(context, part, nodes.labels) : nodeLayout(table, part, []);
    await reader.rows(table, (row) => selection.addNode(type, rowOf(type, row.text(id))));
  }
}

const keyOf = ({ id }: TableReport): string[] => [id ?? []].flat();

function columnsOf(reference: string, parent: TableReport): string[] {
  return referenceColumns(reference, keyOf(parent).length > 1 ? [] : [reference]);
}

/** By table, the keys that are `sent` in its own file, and those that are `named` by references and labels. */
async function namedKeys(
  context: ImportContext,
  files: LinkedFile[],
  tables: Map<string, TableReport>,
  selection: Selection,
  reader: UploadReader,
): Promise<{ named: Map<string, Set<string>>; sent: Map<string, Set<string>> }> {
  const named = new Map([...tables.keys()].map((name) => [name, new Set<string>()]));
  const sent = new Map([...tables.keys()].map((name) => [name, new Set<string>()]));
  function collect(table: Table, wanted: { keys?: Set<string>; columns: string[] }[]): Promise<void> {
    const readers = wanted.flatMap(({ keys, columns }) => {
      const cells = columns.map((column) => table.names.indexOf(column));
      return cells.length === 0 || cells.includes(-1) ? [] : { keys, key: new KeyReader(cells) };
    });
    return reader.rows(table, (row) => {
      for (const { keys, key } of readers) if (key.read(row)) keys?.add(key.text());
    });
  }

  for (const file of files.filter(({ part }) => isLinkedPart(part))) {
    const known = tables.get(tableNameOf(file.part));
    rewriteUnless(known, "a table is new");
    const references = Object.entries(known.references);
    const roles = context.options[`tables.${known.name}`];
    const { table } = await openLinked(file, roles, [...keyOf(known), ...references.map(([name]) => name)]);
    await collect(table, [
      { keys: sent.get(known.name), columns: keyOf(known) },
      ...references.map(([name, parent]) => ({
        keys: named.get(parent),
        columns: columnsOf(name, tables.get(parent) as TableReport),
      })),
    ]);
  }
  const labelFiles = files.filter((file): file is TableFile => isTablePart(file.part));
  for (const part of await openParts(labelFiles, "labels", context.options)) {
    const type = labelledType(part.name, [...tables.keys()]);
    const roles = rolesWhere(part.roles, (column) => part.table.names.includes(column.trim()));
    const { labels } = selection.report.nodeTypes.find(({ name }) => name === type) ?? {};
    const keyed = withLabelIds({ ...part, roles }, type, keyOf(tables.get(type) as TableReport));
    const { table, id } = addedLabels(context, keyed, labels);
    await collect(table, [{ keys: named.get(type), columns: [table.names[id]] }]);
  }
  return { named, sent };
}

/** For each row of a reference's table, its parent or -1. */
function parentsOf({ offsets: starts, sources: children }: StoredRelation, rows: number): Int32Array {
  const offsets = openArray<Float64Array>(starts, Float64Array);
  const sources = openArray<Int32Array>(children, Int32Array);
  const parents = new Int32Array(rows).fill(-1);
  for (let v = 0; v + 1 < offsets.length; v++) {
    for (let edge = offsets[v]; edge < offsets[v + 1]; edge++) parents[sources[edge]] = v;
  }
  return parents;
}

/** A row's references are left blank in the excerpt, unless they may change or their cells are needed for another role. */
function selectParents(selection: Selection, tables: Map<string, TableReport>, corrected: Set<string>): void {
  const { base } = selection;
  const followed = base.relations.flatMap((relation) => {
    const table = tables.get(relation.src) as TableReport;
    const links = Object.entries(table.references).flatMap(([name, parent]) =>
      columnsOf(name, tables.get(parent) as TableReport),
    );
    const columns = [...keyOf(table), ...links, ...(table.time === null ? [] : [table.time])];
    if (!corrected.has(table.name) && new Set(columns).size === columns.length) return [];
    const rows = totalCount(base.nodeTypes.filter(({ name }) => name === table.name));
    return { relation, parents: parentsOf(relation, rows), done: new Set<number>() };
  });
  while (followed.some(({ relation, done }) => done.size < selection.rowsOf(relation.src).size)) {
    for (const { relation, parents, done } of followed) {
      for (const row of selection.rowsOf(relation.src)) {
        if (!done.has(row)) selection.addPair(relation, row, parents[row]);
        done.add(row);
      }
    }
  }
}

export async function selectForTables(
  context: ImportContext,
  files: LinkedFile[],
  selection: Selection,
  reader: UploadReader,
): Promise<void> {
  const { base, report } = selection;
  const tables = new Map(report.tables?.map((table) => [table.name, table]));
  const { named, sent } = await namedKeys(context, files, tables, selection, reader);
  // Any addition may bring the parent that a row lacks.
  for (const { src, dst, dangling } of base.relations) {
    if (!dangling) continue;
    reader.count(dangling.rows.length);
    for (const row of openArray<Int32Array>(dangling.rows, Int32Array)) selection.addNode(src, row);
    for (const key of readStrings(dangling.keys)) named.get(dst)?.add(key);
  }

  const corrected = new Set<string>();
  for (const nodes of base.nodeTypes) {
    const { name } = nodes;
    const width = keyOf(tables.get(name) as TableReport).length;
    rewriteUnless(width > 0 || !nodes.ids, "rows without a key have been removed");
    /** By loose spelling, whether it is that of a row in the table's own file. */
    const spellings = new Map<string, boolean>();
    const select = (row: number, isSent?: boolean): void => {
      selection.addNode(name, row);
      if (row >= 0 && isSent) corrected.add(name);
    };
    for (const [keys, isSent] of [
      [named.get(name), false],
      [sent.get(name), true],
    ] as const) {
      for (const key of keys ?? []) {
        const loose = looseKey(key, width);
        spellings.set(loose, isSent);
        select(selection.ids(name).rowOf(loose), isSent);
      }
    }
    if (spellings.size === 0) continue;
    eachOddId(nodes, (id, row) => {
      const isSent = spellings.get(looseKey(id, width));
      if (isSent !== undefined) select(row, isSent);
    });
  }
  selectParents(selection, tables, corrected);
}
