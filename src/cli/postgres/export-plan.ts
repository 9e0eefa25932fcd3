// From declared tables to the parts of an upload: each one's query, header and roles.
import pg from "pg";
import { namesLatestRow } from "../../datasets/linked/names.js";
import { tableName } from "../../datasets/upload/file-names.js";
import type { ColumnType, DatasetOptions, TableRoles } from "../../spec/dataset-options.js";
import { UsageError } from "../settings.js";
import { type DeclaredColumn, type DeclaredTable, type ForeignKey, qualifiedName } from "./catalog.js";
import { areSpelledAlike, cellFormat, isDate } from "./cells.js";

export interface TableExport {
  name: string;
  header: string[];
  query: string;
  roles: TableRoles;
  /** What was left out, and why. */
  notes: string[];
}

/** A table that is sent, with its name in the dataset and the roles that the command line gave it. */
interface SentTable {
  table: DeclaredTable;
  name: string;
  given: TableRoles;
  key?: DeclaredColumn[];
}

const quote = pg.escapeIdentifier;
export const sqlName = ({ schema, name }: DeclaredTable): string => `${quote(schema)}.${quote(name)}`;

/** `name`, or else the first of name_2, name_3… that is free. */
function freeName(name: string, isTaken: (name: string) => boolean): string {
  let free = name;
  for (let number = 2; isTaken(free); number++) free = `${name}_${number}`;
  return free;
}

/** Nothing unless all of them can be read. */
function columnsNamed({ columns }: DeclaredTable, names: string[]): DeclaredColumn[] | undefined {
  const found = names.flatMap((name) => columns.filter((column) => column.name === name && column.isReadable));
  return found.length === names.length ? found : undefined;
}

/** The given key, else the primary one, else the unique columns that another table refers to. */
function keyOf(table: DeclaredTable, { id }: TableRoles, tables: DeclaredTable[]): DeclaredColumn[] | undefined {
  if (id === null) return undefined;
  const referring = tables.flatMap(({ foreignKeys }) => foreignKeys).find(({ parent }) => parent === table.oid);
  const names = id === undefined ? (table.primaryKey ?? referring?.parentColumns) : [id].flat();
  const key = names && columnsNamed(table, names);
  if (id && !key) throw new UsageError(`The key ${id} in --options is not among the columns of ${table.name}.`);
  return key;
}

/** The cells of one table's rows, which its query calls `child`. */
class Selection {
  /** Expressions by header. */
  readonly cells = new Map<string, string>();

  constructor(private readonly table: DeclaredTable) {}

  /** Returns the cell's header. That is `wanted`, if a header can be, and no other column has that name. */
  add(wanted: string, expression: string, source?: DeclaredColumn): string {
    const name = wanted.replace(/\p{Cc}/gu, " ").trim() || "column";
    const isTaken = (header: string): boolean =>
      this.cells.has(header)
        ? this.cells.get(header) !== expression
        : this.table.columns.some((column) => column.name === header && column !== source);
    const header = freeName(name, isTaken);
    this.cells.set(header, expression);
    return header;
  }

  addKey(column: DeclaredColumn): string {
    // "+" joins the columns of a reference.
    return this.add(column.name.replaceAll("+", "_"), `child.${quote(column.name)}::text`, column);
  }

  /** Returns the headers that hold the parent's key, in its order. */
  addReference({ columns, parentColumns }: ForeignKey, parent: DeclaredTable, key: DeclaredColumn[]): string[] {
    const sources = columnsNamed(this.table, columns) as DeclaredColumn[];
    const matching = key.map(({ name }) => sources[parentColumns.indexOf(name)]);
    if (key.length === sources.length && matching.every((source, i) => source && areSpelledAlike(source, key[i])))
      return matching.map((source) => this.addKey(source));
    // It refers to other unique columns, or spells its values otherwise, so Postgres looks the key up.
    const match = columns.map((name, i) => `parent.${quote(parentColumns[i])} = child.${quote(name)}`).join(" AND ");
    const isOneColumn = key.length === 1 && sources.length === 1;
    return key.map(({ name }) =>
      this.add(
        (isOneColumn ? columns[0] : `${columns.join("_")}_${name}`).replaceAll("+", "_"),
        `(SELECT parent.${quote(name)}::text FROM ${sqlName(parent)} parent WHERE ${match})`,
        isOneColumn && !isDate(sources[0]) ? sources[0] : undefined,
      ),
    );
  }
}

function exportOf({ table, name, given, key }: SentTable, all: SentTable[], areLinksDeclared: boolean): TableExport {
  const selection = new Selection(table);
  const notes: string[] = [];
  const { ignore = [], ...overrides } = given;
  const unknown = ignore.find((ignored) => !table.columns.some((column) => column.name === ignored));
  if (unknown !== undefined) throw new UsageError(`--options ignores "${unknown}", which ${name} does not have.`);

  const id = key?.map((column) => selection.addKey(column));
  const inKeys = new Set(key?.map((column) => column.name));
  const references = new Map<string, string | null>();
  for (const foreignKey of table.foreignKeys) {
    const { columns, parentColumns } = foreignKey;
    if (columns.some((column) => ignore.includes(column))) continue;
    const parent = all.find((other) => other.table.oid === foreignKey.parent);
    if (!parent?.key || !columnsNamed(table, columns) || !columnsNamed(parent.table, parentColumns)) {
      notes.push(`${name}.${columns.join("+")} links nothing, since the key that it refers to is not read.`);
      continue;
    }
    for (const column of columns) inKeys.add(column);
    const isKeptUpToDate = columns.some((column) => namesLatestRow(column) && !given.references?.[column]);
    if (isKeptUpToDate && parent.table.columns.some(isDate)) {
      const wayOut = "To link it all the same, name it among the table's references in --options.";
      notes.push(`Left out ${name}.${columns.join("+")}, which would show a model rows that came later. ${wayOut}`);
      continue;
    }
    const reference = selection.addReference(foreignKey, parent.table, parent.key).join("+");
    const earlier = references.get(reference);
    if (!earlier) references.set(reference, parent.name);
    else if (earlier !== parent.name) notes.push(`${name}.${reference} links ${earlier}, and so not ${parent.name}.`);
  }

  const types = new Map<string, ColumnType>();
  const unusable: string[] = [];
  for (const column of table.columns) {
    // A date whose parent is looked up may still be the row's time.
    const isUsedUp = inKeys.has(column.name) && (!isDate(column) || selection.cells.has(column.name));
    if (isUsedUp || ignore.includes(column.name)) continue;
    const format = column.isReadable ? cellFormat(column) : undefined;
    if (!format) {
      unusable.push(`${column.name} (${column.isReadable ? column.type.replace(/^_(.*)/, "$1[]") : "no permission"})`);
      continue;
    }
    const header = selection.add(column.name, format.select(`child.${quote(column.name)}`), column);
    const mayBeKey = format.type === "category" && (!areLinksDeclared || !key);
    const hasRole = header === given.time || given.references?.[header];
    if (format.type && !mayBeKey && !hasRole) types.set(header, format.type);
  }
  if (unusable.length > 0) notes.push(`Left out of ${name}: ${unusable.join(", ")}.`);

  const header = [...selection.cells.keys()];
  const unlinked = areLinksDeclared ? header.map((column): [string, null] => [column, null]) : [];
  const roles: TableRoles = {
    ...overrides,
    ...(id && { id: id.length === 1 ? id[0] : id }),
    references: { ...Object.fromEntries([...unlinked, ...references]), ...given.references },
    types: { ...Object.fromEntries(types), ...given.types },
  };
  const query = `SELECT ${[...selection.cells.values()].join(", ")} FROM ${sqlName(table)} child`;
  return { name, header, query, roles, notes };
}

/** The `options` of each table are laid over what the database declares. */
export function planExport(tables: DeclaredTable[], options: DatasetOptions): TableExport[] {
  const sent: SentTable[] = [];
  for (const table of tables) {
    const isShared = tables.some((other) => other !== table && other.name === table.name);
    const name = freeName(
      tableName(isShared ? qualifiedName(table) : table.name),
      (free) => free in Object.prototype || sent.some((other) => other.name === free),
    );
    const given = options[`tables.${name}`] ?? {};
    sent.push({ table, name, given, key: keyOf(table, given, tables) });
  }
  const areLinksDeclared = tables.some(({ foreignKeys }) => foreignKeys.length > 0);
  return sent.map((table) => exportOf(table, sent, areLinksDeclared));
}
