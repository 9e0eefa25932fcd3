// A dataset plus new rows. The base is read back as tables, joined with the new ones and imported as one upload is.
import type { DatasetOptions } from "../../spec/dataset-options.js";
import { unworkable } from "../../spec/problem.js";
import type { ColumnReport, DatasetReport, RelationReport } from "../../spec/report.js";
import type { ImportContext, ImportedGraph } from "../context.js";
import { importTables } from "../formats/tables.js";
import { listed, quoted, refusal } from "../refusals.js";
import { verifyDataset } from "../store/checksums.js";
import { openDataset } from "../store/open.js";
import {
  columnsIn,
  isTablePart,
  kindOf,
  nodeTypeOf,
  openParts,
  relationOf,
  rolesWhere,
  type TableFile,
  type TablePart,
  tableOptions,
} from "../tables/parts.js";
import { declaredNodes } from "../tables/sources/detect.js";
import { type Base, mergeOptions, reportOf } from "./base.js";
import { joinEdges } from "./joined-edges.js";
import { joinNodes } from "./joined-nodes.js";

type Part = TableFile["part"];

const partOf = ({ src, name, dst }: Pick<RelationReport, "src" | "name" | "dst">): Part =>
  `edges.${src}.${name}.${dst}`;

/** A part's name in full. Plain `nodes` and `edges` mean the base's only type and relation, whatever their names. */
function fullName(part: string, { nodeTypes, relations }: DatasetReport): Part {
  const given = relations.filter(({ added }) => !added);
  if (part === "nodes" && nodeTypes.length === 1) return `nodes.${nodeTypes[0].name}`;
  if (part === "edges" && given.length === 1) return partOf(given[0]);
  return kindOf(part) === "nodes" ? `nodes.${nodeTypeOf(part)}` : partOf(relationOf(part));
}

/** By their full names. Inherited roles apply as far as the tables have their columns. */
async function openAdditions(
  { options }: ImportContext,
  files: TableFile[],
  own: DatasetOptions,
  report: DatasetReport,
): Promise<Map<Part, TablePart>> {
  const known = [
    ...report.nodeTypes.map(({ name }) => `nodes.${name}`),
    ...report.relations.filter(({ added }) => !added).map(partOf),
  ];
  const linked = files.flatMap(({ part }) => (kindOf(part) === "edges" ? Object.values(relationOf(part)) : []));
  const stored = [...report.nodeTypes, ...report.relations].flatMap(({ columns }) => columns.map(({ name }) => name));
  // So that a misspelt name is refused.
  const named = tableOptions(own).flatMap((key) => columnsIn(own[key as Part] ?? {}));
  const strangers = named.filter((name) => !stored.includes(name));
  const additions = new Map<Part, TablePart>();
  for (const part of [...(await openParts(files, "nodes", options)), ...(await openParts(files, "edges", options))]) {
    const { table, name } = part;
    const full = fullName(name, report);
    const isNew = kindOf(name) === "nodes" ? linked.includes(nodeTypeOf(name)) : name !== "edges";
    const isReverse = report.relations.some((relation) => relation.added && partOf(relation) === full);
    if (additions.has(full) || isReverse || !(known.includes(full) || isNew)) {
      const detail = `"${name}" does not add to the base. Send each of ${listed(known)} at most once, or a new relation.`;
      throw unworkable("invalid-parts", `/${name}`, detail);
    }
    if (table.file.source?.arrays) {
      const detail = "A matrix has no ids, so it cannot be added to a base. Send a table of ids and vectors.";
      throw refusal("invalid-array", { file: table.file.name, detail });
    }
    const roles = rolesWhere(part.roles, (column) => table.names.includes(column.trim()) || strangers.includes(column));
    additions.set(full, { ...part, roles });
  }
  return additions;
}

/** Puts the base's columns first again, and warns of those that the new rows have turned into words. */
function compareColumns({ warnings }: ImportContext, before: ColumnReport[], after: ColumnReport[]): void {
  const places = new Map(before.map(({ name }, place) => [name, place]));
  after.sort((a, b) => (places.get(a.name) ?? before.length) - (places.get(b.name) ?? before.length));
  for (const [place, { name, type, useless }] of before.entries()) {
    const now = after[place].type;
    if (now === type || useless === "empty" || !["number", "date", "vector"].includes(type)) continue;
    warnings.push(
      `${quoted(name)} was a ${type} and is now a ${now}. The base's cells are spelled as they were stored.`,
    );
  }
}

export async function appendTables(
  ownContext: ImportContext,
  base: Base,
  sent: (Omit<TableFile, "part"> & { part: string })[],
): Promise<ImportedGraph> {
  const report = await reportOf(base);
  const files = sent.filter((file): file is TableFile => isTablePart(file.part));
  if (report.molecules || files.length < sent.length) {
    const detail = 'A base takes "nodes" and "edges" tables onto a graph. Upload molecules or an archive whole.';
    throw unworkable("invalid-parts", "/base", detail);
  }
  const context = { ...ownContext, options: mergeOptions(base.options, ownContext.options) };
  await verifyDataset(base.path, { thorough: true, id: base.id });
  const dataset = openDataset(base.path);
  const additions = await openAdditions(context, [...files, ...declaredNodes(files)], ownContext.options, report);
  const before = new Map<Part, DatasetReport["nodeTypes" | "relations"][number]>([
    ...report.nodeTypes.map((nodes) => [`nodes.${nodes.name}`, nodes] as const),
    ...report.relations.filter(({ added }) => !added).map((relation) => [partOf(relation), relation] as const),
  ]);
  const tabled = [...base.parts, ...files.map(({ part }) => part)].filter((part) => kindOf(part) === "nodes");
  const hasTable = (part: Part): boolean =>
    base.parts.includes("archive") || tabled.some((other) => fullName(other, report) === part);

  // Every cell is now spelled plainly, and every role is named.
  const { undirected, unknownNodes, duplicateEdges, invalidRows } = context.options;
  const options: DatasetOptions = { undirected, unknownNodes, duplicateEdges, invalidRows, decimal: "." };
  const tables: (TableFile & { carried(): number })[] = [];
  for (const part of new Set([...before.keys(), ...additions.keys()])) {
    const [old, addition] = [before.get(part), additions.get(part)];
    const types = { ...context.options[kindOf(part) as Part]?.types, ...context.options[part]?.types };
    const { source, roles, carried } = await (kindOf(part) === "nodes"
      ? joinNodes(context, dataset, old, addition, types)
      : joinEdges(context, dataset, old as RelationReport | undefined, addition, types));
    options[part] = roles;
    const name = addition?.table.file.name ?? `${base.name}@${base.version}`;
    tables.push({ part, name, path: base.path, source: { ...source, onlyNumbers: !hasTable(part) }, carried });
  }

  const result = await importTables({ ...context, options }, tables);
  const { nodeTypes, relations, files: read } = result.report;
  for (const set of [...nodeTypes, ...relations]) {
    compareColumns(context, before.get("src" in set ? partOf(set) : `nodes.${set.name}`)?.columns ?? [], set.columns);
  }
  // The report counts the rows of the files that were sent, nodes first.
  const inOrder = ["nodes", "edges"].flatMap((kind) => tables.filter(({ part }) => kindOf(part) === kind));
  result.report.files = inOrder.flatMap(({ part, carried }, i) => {
    const reading = additions.get(part)?.table.reading(context.warnings);
    return reading ? { ...read[i], ...reading, read: read[i].read - carried(), kept: read[i].kept - carried() } : [];
  });
  return result;
}
