// What an upload's table parts are called, and which of the options each one takes.
import type {
  DatasetOptions,
  EdgeRoles,
  EdgesPart,
  LabelsPart,
  LinkedPart,
  NodeRoles,
  NodesPart,
} from "../../spec/dataset-options.js";
import { nearestName } from "../../spec/nearest.js";
import { unworkable } from "../../spec/problem.js";
import { DEFAULT_NODE_TYPE, DEFAULT_RELATION, type InputFile } from "../context.js";
import type { RelationKey } from "../graph/relation.js";
import { listed, quoted } from "../refusals.js";
import type { GivenRoles } from "./roles.js";
import { Table } from "./table.js";

type Roles = NodeRoles & EdgeRoles;

export interface TableFile extends InputFile {
  part: NodesPart | EdgesPart | LabelsPart;
}

export interface TablePart extends GivenRoles<Roles> {
  /** As it was sent. */
  name: string;
  table: Table;
}

/** In the order in which they are read. */
export const TABLE_KINDS = ["nodes", "edges", "labels"] as const;

export const kindOf = (part: string): string => part.split(".")[0];
export const isTablePart = (part: string): part is TableFile["part"] =>
  TABLE_KINDS.some((kind) => kind === kindOf(part));
export const isLinkedPart = (part: string): part is LinkedPart => kindOf(part) === "tables";
export const nodeTypeOf = (part: string): string => part.split(".")[1] ?? DEFAULT_NODE_TYPE;

/** The one of `types` that a table of labels is about. Plain `labels` means the only type, whatever its name. */
export function labelledType(part: string, types: string[]): string {
  const type = part === "labels" && types.length === 1 ? types[0] : nodeTypeOf(part);
  if (types.includes(type)) return type;
  const detail = `"${part}" names none of the node types. Send it as one of ${listed(types.map((name) => `labels.${name}`))}.`;
  throw unworkable("invalid-parts", `/${part}`, detail);
}

export function relationOf(part: string): RelationKey {
  const [, src = DEFAULT_NODE_TYPE, name = DEFAULT_RELATION, dst = DEFAULT_NODE_TYPE] = part.split(".");
  return { src, name: name.replace(/@(2e|40)/g, (_, code) => (code === "2e" ? "." : "@")), dst };
}

/** The inverse of `relationOf`. A relation that a column named may hold a dot, which is escaped with "@". */
export const partOf = ({ src, name, dst }: RelationKey): EdgesPart =>
  `edges.${src}.${name.replace(/[.@]/g, (mark) => (mark === "." ? "@2e" : "@40"))}.${dst}`;

/** The keys of the options that say something about a table. */
export const tableOptions = (options: DatasetOptions): string[] =>
  Object.keys(options).filter((key) => isTablePart(key) && Object.keys(options[key] ?? {}).length > 0);

export const columnsIn = ({ ignore = [], types = {}, ...named }: Roles): string[] => [
  ...ignore,
  ...Object.keys(types),
  ...Object.values(named),
];

/** Those of the roles whose columns pass. */
export function rolesWhere({ ignore = [], types = {}, ...named }: Roles, passes: (column: string) => boolean): Roles {
  return {
    ...Object.fromEntries(Object.entries(named).filter(([, column]) => passes(column))),
    ignore: ignore.filter(passes),
    types: Object.fromEntries(Object.entries(types).filter(([column]) => passes(column))),
  };
}

/** Refuses parts that say the same thing twice, or whose types do not meet, and options for a part that is absent. */
export function checkParts(parts: string[], options: DatasetOptions): void {
  const [nodes, edges] = ["nodes", "edges"].map((kind) => parts.filter((part) => kindOf(part) === kind));
  if (edges.length === 0) {
    const detail = 'There is no "edges" part. Send a table of edges, even if only its header, or an "archive".';
    throw unworkable("invalid-parts", "/edges", detail);
  }
  const meanings = new Map<string, string>();
  for (const part of [...nodes, ...edges]) {
    const meaning = JSON.stringify(kindOf(part) === "nodes" ? nodeTypeOf(part) : relationOf(part));
    const twin = meanings.get(meaning);
    if (twin) throw unworkable("invalid-parts", `/${part}`, `"${twin}" and "${part}" are the same part. Send one.`);
    meanings.set(meaning, part);
  }

  const linked = edges.map(relationOf).flatMap(({ src, dst }) => [src, dst]);
  const bare = linked.filter((type) => !nodes.some((part) => nodeTypeOf(part) === type));
  const stray = nodes.find((part) => !linked.includes(nodeTypeOf(part)));
  if (stray && bare.length > 0) {
    const type = quoted(nodeTypeOf(stray));
    const nearest = quoted(nearestName(nodeTypeOf(stray), bare) ?? "");
    const detail =
      `"${stray}" has the type ${type}, which no edges part names, and the type ${nearest} has no table. ` +
      'Spell each type alike in "nodes.<type>" and "edges.<srcType>.<relation>.<dstType>".';
    throw unworkable("invalid-parts", `/${stray}`, detail);
  }

  for (const key of tableOptions(options)) {
    if (parts.some((part) => part === key || kindOf(part) === key)) continue;
    const detail = `options.${key} names columns, and there is no "${key}" part. Send that table, or leave it out.`;
    throw unworkable("invalid-options", `/options/${key}`, detail);
  }
}

/**
 * Opens the tables of one kind. The options of the kind serve each table that has the columns they name,
 * under the table's own options. A name that no table has is passed on, so that it is refused.
 */
export async function openParts(
  files: TableFile[],
  kind: (typeof TABLE_KINDS)[number],
  options: DatasetOptions,
  isNode?: (part: string) => ((id: string, end: number) => boolean) | undefined,
): Promise<TablePart[]> {
  const opened: { part: TableFile["part"]; table: Table }[] = [];
  for (const file of files.filter(({ part }) => kindOf(part) === kind)) {
    const names = [options[kind], options[file.part]].flatMap((roles) => columnsIn(roles ?? {}));
    opened.push({ part: file.part, table: await Table.open(file, { kind, names, isNode: isNode?.(file.part) }) });
  }
  const has = ({ names }: Table, column: string): boolean => names.includes(column.trim());
  return opened.map(({ part, table }) => {
    const own: Roles | undefined = part === kind ? undefined : options[part];
    const { types, ...claims } = own ?? {};
    const defaults = rolesWhere(options[kind] ?? {}, (column) =>
      has(table, column) ? !columnsIn(claims).includes(column) : !opened.some((other) => has(other.table, column)),
    );
    const roles = { ...defaults, ...claims, types: { ...defaults.types, ...types } };
    return { table, name: part, roles, part: own || !options[kind] ? part : kind };
  });
}
