// The parts of an upload of linked tables, and their options.
import type { DatasetOptions, LinkedPart, TableRoles } from "../../spec/dataset-options.js";
import { nearestName } from "../../spec/nearest.js";
import { type Problem, unworkable } from "../../spec/problem.js";
import type { InputFile } from "../context.js";
import { listed, quoted, refusal } from "../refusals.js";
import { isLinkedPart, kindOf, type TableFile, tableOptions } from "../tables/parts.js";
import { Table } from "../tables/table.js";

export interface LinkedFile extends InputFile {
  part: LinkedPart | TableFile["part"];
}

export interface LinkedTable {
  name: string;
  table: Table;
  roles: TableRoles;
}

export const tableNameOf = (part: string): string => part.slice("tables.".length);

/** The part for a file or a sheet of this name. */
export const partForTable = (name: string): LinkedPart =>
  `tables.${name
    .trim()
    .replace(/[.@/\p{Cc}]/gu, "_")
    .slice(0, 128)}`;

export const optionOf = ({ name }: Pick<LinkedTable, "name">, key: keyof TableRoles): string =>
  `options.tables.${name}.${key}`;

export const linkedOptions = (options: DatasetOptions): LinkedPart[] => Object.keys(options).filter(isLinkedPart);

export const headerRefusal = ({ table }: LinkedTable, detail: string, code = "invalid-header"): Problem =>
  refusal(code, { file: table.file.name, line: table.headerLine, detail });

/** The place of a column that the option `key` names. */
export function cellOf(linked: LinkedTable, key: keyof TableRoles, column: string): number {
  const { names } = linked.table;
  const cell = names.indexOf(column.trim());
  if (cell >= 0) return cell;
  const nearest = quoted(nearestName(column, names) ?? "");
  const detail = `${optionOf(linked, key)} names ${quoted(column)}, which is not a column. Did you mean ${nearest}?`;
  throw headerRefusal(linked, detail);
}

/** A reference is named after its column, or its columns joined by "+". */
export const referenceColumns = (reference: string, names: string[]): string[] =>
  names.includes(reference.trim()) ? [reference.trim()] : reference.split("+").map((column) => column.trim());

/** The columns that may be found to be a key, a reference or the time. */
export function freeCells({ table, roles }: LinkedTable): number[] {
  const taken = [...(roles.ignore ?? []), roles.label, roles.split, roles.time].map((column) => column?.trim());
  return [...table.names.keys()].filter((cell) => !taken.includes(table.names[cell]) && !table.isUnnamed(cell));
}

/** Refuses parts and options that linked tables do not take. `known` are the tables of a base. */
export function checkLinkedParts(files: LinkedFile[], options: DatasetOptions, known: string[] = []): void {
  const parts = files.map(({ part }) => part);
  for (const [i, { part, name }] of files.entries()) {
    const first = parts.indexOf(part);
    if (first < i) {
      const detail = `${files[first].name} and ${name} are both "${part}". Rename one, or put their rows in one file.`;
      throw unworkable("invalid-parts", `/${part}`, detail);
    }
    if (isLinkedPart(part) || kindOf(part) === "labels") continue;
    const detail = `Linked tables make their own graph, so they take no "${part}". Send it as "tables.<name>".`;
    throw unworkable("invalid-parts", `/${part}`, detail);
  }
  const tables = [...known, ...parts.filter(isLinkedPart).map(tableNameOf)];
  const misfit = [
    ...tableOptions(options).filter((key) => kindOf(key) !== "labels"),
    ...(options.undirected ? ["undirected"] : []),
    ...(options.unknownNodes === "create" ? ["unknownNodes"] : []),
    ...(Object.keys(options.properties ?? {}).length > 0 ? ["properties"] : []),
  ];
  if (misfit.length > 0) {
    const detail = `options.${misfit[0]} does not apply to linked tables. Leave it out; a table's options go under "tables.<name>".`;
    throw unworkable("invalid-options", `/options/${misfit[0]}`, detail);
  }
  for (const key of [...linkedOptions(options), ...tableOptions(options)]) {
    const isOfBase = isLinkedPart(key) ? known.includes(tableNameOf(key)) : known.length > 0;
    if (isOfBase || parts.some((part) => part === key || kindOf(part) === key)) continue;
    const detail = `options.${key} is for a part that was not sent. The tables are ${listed(tables)}.`;
    throw unworkable("invalid-options", `/options/${key}`, detail);
  }
}

export async function openLinked(
  file: LinkedFile,
  roles: TableRoles = {},
  expected: string[] = [],
): Promise<LinkedTable> {
  if (file.source?.arrays) {
    const detail = "A matrix has no keys, so it cannot be a linked table. Send a table of keys and vectors.";
    throw refusal("invalid-array", { file: file.name, detail });
  }
  const { id, time, references = {}, ignore = [], types = {} } = roles;
  const named = [id ?? [], time ?? [], Object.keys(references), ignore, Object.keys(types), expected].flat();
  return { name: tableNameOf(file.part), table: await Table.open(file, { kind: "tables", names: named }), roles };
}
