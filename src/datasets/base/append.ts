// A dataset plus new rows. The base is read back as tables, joined with the new ones and imported as one upload is.
import type { DatasetOptions } from "../../spec/dataset-options.js";
import { unworkable } from "../../spec/problem.js";
import type { ColumnReport, DatasetReport, FileReport, RelationReport } from "../../spec/report.js";
import type { ImportContext, ImportedGraph } from "../context.js";
import { importTables } from "../formats/tables.js";
import type { RelationKey } from "../graph/relation.js";
import { listed, refusal } from "../refusals.js";
import { verifyDataset } from "../store/checksums.js";
import { type OpenDataset, openDataset } from "../store/open.js";
import { withEdgeRoles } from "../tables/ends.js";
import { alignIds, endColumns, type IdColumn } from "../tables/float-ids.js";
import {
  columnsIn,
  isTablePart,
  kindOf,
  nodeTypeOf,
  openParts,
  partOf,
  relationOf,
  rolesWhere,
  type TableFile,
  type TablePart,
  tableOptions,
} from "../tables/parts.js";
import { splitByRelation } from "../tables/relation-column.js";
import { nodeLayout } from "../tables/roles.js";
import { declaredNodes } from "../tables/sources/detect.js";
import type { Table } from "../tables/table.js";
import { type Base, mergeOptions, reportOf } from "./base.js";
import { joinEdges } from "./joined-edges.js";
import { joinNodes } from "./joined-nodes.js";

type Part = TableFile["part"];

/** A part's name in full. Plain `nodes` and `edges` mean the base's only type and relation, whatever their names. */
function fullName(part: string, { nodeTypes, relations }: DatasetReport): Part {
  const given = relations.filter(({ added }) => !added);
  if (part === "nodes" && nodeTypes.length === 1) return `nodes.${nodeTypes[0].name}`;
  if (part === "edges" && given.length === 1) return partOf(given[0]);
  return kindOf(part) === "nodes" ? `nodes.${nodeTypeOf(part)}` : partOf(relationOf(part));
}

/** The new rows of one type or relation. `upload` is the table that was sent, which may hold other relations too. */
interface Addition extends TablePart {
  upload: Table;
}

/** The two types of a part's edges. Those of plain `edges` are the ones that all the base's relations join. */
function typesOf(part: string, { relations }: DatasetReport): RelationKey {
  const [first, ...others] = relations.filter(({ added }) => !added);
  const isShared = first && others.every(({ src, dst }) => src === first.src && dst === first.dst);
  return part === "edges" && isShared ? first : relationOf(part);
}

function idColumns(part: TablePart, report: DatasetReport): IdColumn[] {
  if (kindOf(part.name) === "edges") return endColumns(part, typesOf(part.name, report));
  const type = nodeTypeOf(fullName(part.name, report));
  return [{ type, table: part.table, cell: nodeLayout(part.table, part, []).id }];
}

/** By their full names. Inherited roles apply as far as the tables have their columns. */
async function openAdditions(
  context: ImportContext,
  files: TableFile[],
  own: DatasetOptions,
  report: DatasetReport,
  dataset: OpenDataset,
): Promise<Map<Part, Addition>> {
  const { options } = context;
  const known = [
    ...report.nodeTypes.map(({ name }) => `nodes.${name}`),
    ...report.relations.filter(({ added }) => !added).map(partOf),
  ];
  const linked = files.flatMap(({ part }) => (kindOf(part) === "edges" ? Object.values(relationOf(part)) : []));
  const stored = [...report.nodeTypes, ...report.relations].flatMap(({ columns }) => columns.map(({ name }) => name));
  // So that a misspelt name is refused.
  const named = tableOptions(own).flatMap((key) => columnsIn(own[key as Part] ?? {}));
  const strangers = named.filter((name) => !stored.includes(name));
  const parts: TablePart[] = [];
  for (const opened of [...(await openParts(files, "nodes", options)), ...(await openParts(files, "edges", options))]) {
    const { table, name } = opened;
    if (table.file.source?.arrays) {
      const detail = "A matrix has no ids, so it cannot be added to a base. Send a table of ids and vectors.";
      throw refusal("invalid-array", { file: table.file.name, detail });
    }
    const roles = rolesWhere(
      opened.roles,
      (column) => table.names.includes(column.trim()) || strangers.includes(column),
    );
    const part = { ...opened, roles };
    parts.push(kindOf(name) === "edges" ? await withEdgeRoles(part, typesOf(name, report), stored) : part);
  }
  await alignIds(
    context,
    parts.flatMap((part) => idColumns(part, report)),
    (type) => {
      const nodes = report.nodeTypes.find(({ name }) => name === type);
      return nodes && { file: "the base", count: nodes.count, idOf: dataset.ids(type).idOf };
    },
  );

  const reverses = new Set<string>(report.relations.filter(({ added }) => added).map(partOf));
  const additions = new Map<Part, Addition>();
  for (const sent of parts) {
    for (const part of sent.roles.relation ? await splitByRelation(sent, typesOf(sent.name, report)) : [sent]) {
      const { name } = part;
      const full = fullName(name, report);
      const isNew = kindOf(name) === "nodes" ? linked.includes(nodeTypeOf(name)) : name !== "edges";
      if (additions.has(full) || reverses.has(full) || !(isNew || known.includes(full))) {
        const detail = `"${name}" does not add to the base. Send each of ${listed(known)} at most once, or a new relation.`;
        throw unworkable("invalid-parts", `/${sent.name}`, detail);
      }
      additions.set(full, { ...part, upload: sent.table });
    }
  }
  return additions;
}

/** Puts the base's columns first again. */
function restoreOrder(before: ColumnReport[], after: ColumnReport[]): void {
  const places = new Map(before.map(({ name }, place) => [name, place]));
  after.sort((a, b) => (places.get(a.name) ?? before.length) - (places.get(b.name) ?? before.length));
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
  const additions = await openAdditions(
    context,
    [...files, ...declaredNodes(files)],
    ownContext.options,
    report,
    dataset,
  );
  const before = new Map<Part, DatasetReport["nodeTypes" | "relations"][number]>([
    ...report.nodeTypes.map((nodes) => [`nodes.${nodes.name}`, nodes] as const),
    ...report.relations.filter(({ added }) => !added).map((relation) => [partOf(relation), relation] as const),
  ]);
  const tabled = [...base.parts, ...files.map(({ part }) => part)].filter((part) => kindOf(part) === "nodes");
  const hasTable = (part: Part): boolean =>
    base.parts.includes("archive") ||
    (before.get(part)?.columns.length ?? 0) > 0 ||
    tabled.some((other) => fullName(other, report) === part);

  // Every cell is now spelled plainly, and every role is named.
  const { undirected, unknownNodes, duplicateEdges, invalidRows } = context.options;
  const options: DatasetOptions = { undirected, unknownNodes, duplicateEdges, invalidRows, decimal: "." };
  const tables: (TableFile & { carried(): number })[] = [];
  for (const part of new Set([...before.keys(), ...additions.keys()])) {
    const old = before.get(part);
    const addition = additions.get(part);
    const types = { ...context.options[kindOf(part) as Part]?.types, ...context.options[part]?.types };
    const { source, roles, carried } = await (kindOf(part) === "nodes"
      ? joinNodes(context, dataset, old, addition, types)
      : joinEdges(context, dataset, old as RelationReport | undefined, addition, types));
    options[part] = roles;
    const name = addition?.table.file.name ?? `${base.name}@${base.version}`;
    const file = { name, path: base.path, undirected: old && "src" in old && old.undirected };
    tables.push({ ...file, part, source: { ...source, onlyNumbers: !hasTable(part) }, carried });
  }

  const result = await importTables({ ...context, options }, tables);
  const { nodeTypes, relations, files: read } = result.report;
  for (const set of [...nodeTypes, ...relations]) {
    restoreOrder(before.get("src" in set ? partOf(set) : `nodes.${set.name}`)?.columns ?? [], set.columns);
  }
  // The report counts the rows of the files that were sent, nodes first.
  const inOrder = ["nodes", "edges"].flatMap((kind) => tables.filter(({ part }) => kindOf(part) === kind));
  const uploads = new Map<Table, FileReport>();
  for (const [i, { part, carried }] of inOrder.entries()) {
    const upload = additions.get(part)?.upload;
    if (!upload) continue;
    const total = uploads.get(upload) ?? {
      file: read[i].file,
      read: 0,
      kept: 0,
      skipped: 0,
      ...upload.reading(context.warnings),
    };
    total.read += read[i].read - carried();
    total.kept += read[i].kept - carried();
    total.skipped += read[i].skipped;
    uploads.set(upload, total);
  }
  result.report.files = [...uploads.values()];
  return result;
}
