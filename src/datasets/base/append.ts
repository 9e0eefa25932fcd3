// A dataset plus new rows. The base is read back as tables, joined with the new ones and imported as one upload is.

import type { DatasetOptions, NodeRoles } from "../../spec/dataset-options.js";
import { unworkable } from "../../spec/problem.js";
import type { ColumnReport, DatasetReport, FileReport, NodeTypeReport, RelationReport } from "../../spec/report.js";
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
  labelledType,
  nodeTypeOf,
  openParts,
  partOf,
  relationOf,
  rolesWhere,
  TABLE_KINDS,
  type TableFile,
  type TablePart,
  tableOptions,
} from "../tables/parts.js";
import { splitByRelation } from "../tables/relation-column.js";
import { labelLayout, nodeLayout } from "../tables/roles.js";
import { declaredNodes } from "../tables/sources/detect.js";
import type { Table } from "../tables/table.js";
import { type Base, hasNodesTable, mergeOptions, reportOf } from "./base.js";
import type { JoinedTable } from "./joined-columns.js";
import { joinEdges } from "./joined-edges.js";
import { addedLabels, hasTime, joinTimedLabels, joinUntimedLabels, keptLabels } from "./joined-labels.js";
import { joinNodes } from "./joined-nodes.js";
import { listsIn, withoutLists } from "./removal/list.js";
import { readRemoval } from "./removal/removal.js";

type Part = TableFile["part"];

/** A part's name in full. Plain parts mean the base's only type and relation, whatever their names. */
export function fullName(part: string, { nodeTypes, relations }: DatasetReport): Part {
  const given = relations.filter(({ added }) => !added);
  if (part === "nodes" && nodeTypes.length === 1) return `nodes.${nodeTypes[0].name}`;
  if (part === "edges" && given.length === 1) return partOf(given[0]);
  if (part === "labels")
    return `labels.${labelledType(
      part,
      nodeTypes.map(({ name }) => name),
    )}`;
  if (kindOf(part) === "labels") return part as Part;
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
  const layout = kindOf(part.name) === "labels" ? labelLayout : nodeLayout;
  return [{ type, table: part.table, cell: layout(part.table, part, []).id }];
}

/** By their full names. Inherited roles apply as far as the tables have their columns. */
export async function openAdditions(
  context: ImportContext,
  files: TableFile[],
  own: DatasetOptions,
  report: DatasetReport,
  dataset: Pick<OpenDataset, "ids">,
): Promise<Map<Part, Addition>> {
  const { options } = context;
  const known = [
    ...report.nodeTypes.flatMap(({ name }) => [`nodes.${name}`, `labels.${name}`]),
    ...report.relations.filter(({ added }) => !added).map(partOf),
  ];
  const linked = files.flatMap(({ part }) => (kindOf(part) === "edges" ? Object.values(relationOf(part)) : []));
  const labels = report.nodeTypes.flatMap((nodes) => nodes.labels ?? []);
  const stored = [...report.nodeTypes, ...report.relations, ...labels].flatMap(({ columns }) =>
    columns.map(({ name }) => name),
  );
  // So that a misspelt name is refused.
  const named = tableOptions(own).flatMap((key) => columnsIn(own[key as Part] ?? {}));
  const strangers = named.filter((name) => !stored.includes(name));
  const parts: TablePart[] = [];
  const tables: TablePart[] = [];
  for (const kind of TABLE_KINDS) tables.push(...(await openParts(files, kind, options)));
  for (const opened of tables) {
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
      const isNew = kindOf(name) === "edges" ? name !== "edges" : linked.includes(nodeTypeOf(name));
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

export function withoutColumns(nodes: NodeTypeReport, names: string[]): NodeTypeReport {
  const columns = nodes.columns.filter(({ name }) => !names.includes(name));
  const kept = (role?: string): string | undefined => columns.find(({ name }) => name === role)?.name;
  return { ...nodes, columns, label: kept(nodes.label), time: kept(nodes.time) };
}

export async function appendTables(
  ownContext: ImportContext,
  base: Base,
  sent: (Omit<TableFile, "part"> & { part: string })[],
): Promise<ImportedGraph> {
  const report = await reportOf(base);
  const files = sent.filter((file): file is TableFile => isTablePart(file.part));
  if (files.length < withoutLists(sent).length) {
    const detail =
      'A base takes "nodes", "edges" and "labels" tables onto a graph. Upload molecules, linked tables or an archive whole.';
    throw unworkable("invalid-parts", "/base", detail);
  }
  const context = { ...ownContext, options: mergeOptions(base.options, ownContext.options) };
  await verifyDataset(base.path, { thorough: true, id: base.id });
  const dataset = openDataset(base.path, {}, context.scratch);
  const { removed, conclude } = await readRemoval(context, { base, report, dataset }, listsIn(sent));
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
  const sentParts = [...base.parts, ...files.map(({ part }) => part)];
  const hasTable = (part: Part): boolean => hasNodesTable(nodeTypeOf(part), sentParts, report);

  // Every cell is now spelled plainly, and every role is named.
  const { undirected, unknownNodes, duplicateEdges, invalidRows } = context.options;
  const options: DatasetOptions = { undirected, unknownNodes, duplicateEdges, invalidRows, decimal: "." };
  const tables: (TableFile & { carried(): number })[] = [];
  const typesIn = (part: Part): NodeRoles["types"] => ({
    ...context.options[kindOf(part) as Part]?.types,
    ...context.options[part]?.types,
  });
  function addTable(part: Part, { source, roles, carried }: JoinedTable, undirected?: boolean): void {
    options[part] = roles;
    const name = additions.get(part)?.table.file.name ?? `${base.name}@${base.version}`;
    const onlyNumbers = kindOf(part) === "nodes" && !hasTable(part);
    tables.push({ name, path: base.path, undirected, part, source: { ...source, onlyNumbers }, carried });
  }

  const labelled = report.nodeTypes
    .filter(({ name }) => keptLabels(dataset, name, removed).length > 0)
    .map(({ name }): Part => `labels.${name}`);
  /** By the part of their nodes, the columns that come with a table of labels instead. */
  const moved = new Map<Part, string[]>();
  for (const part of new Set([...labelled, ...[...additions.keys()].filter((sent) => kindOf(sent) === "labels")])) {
    const type = nodeTypeOf(part);
    const nodes = report.nodeTypes.find(({ name }) => name === type) ?? { name: type, columns: [], labels: undefined };
    const sent = additions.get(part);
    const addition = sent && addedLabels(context, sent, nodes.labels);
    if (addition && !nodes.labels && !hasTime(addition)) {
      addTable(part, await joinUntimedLabels(context, dataset, nodes, addition, typesIn(part), removed));
      moved.set(
        `nodes.${type}`,
        addition.values.map(({ name }) => name),
      );
    } else addTable(part, await joinTimedLabels(context, dataset, nodes, addition, typesIn(part), removed));
  }
  for (const part of new Set([...before.keys(), ...additions.keys()])) {
    const old = before.get(part);
    const addition = additions.get(part);
    if (kindOf(part) === "edges") {
      const relation = old as RelationReport | undefined;
      addTable(
        part,
        await joinEdges(context, dataset, relation, addition, typesIn(part), removed),
        relation?.undirected,
      );
    } else if (kindOf(part) === "nodes") {
      const nodes = old && withoutColumns(old, moved.get(part) ?? []);
      addTable(part, await joinNodes(context, dataset, nodes, addition, typesIn(part), removed));
    }
  }

  const result = await importTables({ ...context, options }, tables);
  const { nodeTypes, relations, files: read } = result.report;
  for (const set of [...nodeTypes, ...relations]) {
    restoreOrder(before.get("src" in set ? partOf(set) : `nodes.${set.name}`)?.columns ?? [], set.columns);
  }
  // The report counts the rows of the files that were sent, nodes first.
  const inOrder = TABLE_KINDS.flatMap((kind) => tables.filter(({ part }) => kindOf(part) === kind));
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
  return conclude(result);
}
