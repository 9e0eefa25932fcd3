// A database given as its tables. Each table is a node type, and each foreign key a relation from child to parent.
import type { TableReport } from "../../spec/report.js";
import type { ImportContext, ImportedGraph } from "../context.js";
import { type AssemblyContext, assembleLinked, type ImportedNodes } from "../graph/assemble.js";
import type { ImportedRelation } from "../graph/relation.js";
import { inheritTimes } from "../linked/inherited-times.js";
import { readLinkedLabels } from "../linked/labels.js";
import { checkLinkedParts, type LinkedFile, type LinkedTable, openLinked, optionOf } from "../linked/parts.js";
import { keyColumns } from "../linked/references.js";
import { type ReadTable, readRows } from "../linked/rows.js";
import { findSchemas, type TableSchema } from "../linked/schema.js";
import { counted, listed, quoted, refusal } from "../refusals.js";
import { storeIds } from "../store/string-table.js";
import { isLinkedPart, isTablePart, labelledType, openParts, type TableFile } from "../tables/parts.js";
import { withShortcut } from "../tables/shortcut.js";

function describeTable(
  schema: TableSchema,
  nodes: ImportedNodes,
  relations: ImportedRelation[],
  timeFrom?: string[],
): TableReport {
  const references = relations.map(({ stored }) => stored).filter(({ src }) => src === schema.name);
  const dangling = references.flatMap(({ name, dangling }) => (dangling ? [[name, dangling.rows.length]] : []));
  const key = keyColumns(schema);
  return {
    name: schema.name,
    id: key.length > 1 ? key : (key[0] ?? null),
    time: nodes.columns.time ?? null,
    ...(timeFrom && { inheritsTime: true, timeFrom }),
    references: Object.fromEntries(references.map(({ name, dst }) => [name, dst])),
    ...(dangling.length > 0 && { dangling: Object.fromEntries(dangling) }),
  };
}

function tableWarnings(table: TableReport, { columns }: ImportedNodes, all: TableReport[]): string[] {
  const name = quoted(table.name);
  const warnings: string[] = [];
  if (table.timeFrom) {
    warnings.push(
      `The table ${name} has no time, so each row takes the latest among those that it refers to by ${listed(table.timeFrom)}.`,
    );
  }
  const blanks = columns.report.find((column) => column.name === table.time)?.missing ?? 0;
  if (blanks > 0) {
    const cause = table.timeFrom
      ? "whose parent is missing or has no time"
      : `whose ${quoted(table.time ?? "")} is blank`;
    warnings.push(
      `The table ${name} has ${counted(blanks, "row")} ${cause}. An example with a time reads no such row.`,
    );
  }
  const isParent = all.some(({ references }) => Object.values(references).includes(table.name));
  if (all.length > 1 && !isParent && Object.keys(table.references).length === 0) {
    warnings.push(`Found no link between ${name} and another table. To add one, set ${optionOf(table, "references")}.`);
  }
  return warnings;
}

async function readLinkedTables(context: AssemblyContext, files: LinkedFile[]): Promise<ImportedGraph> {
  const { options, draft, warnings } = context;
  const opened: LinkedTable[] = [];
  for (const file of files) {
    if (isLinkedPart(file.part)) opened.push(await openLinked(file, options[file.part as `tables.${string}`]));
  }
  const labelParts = await openParts(
    files.filter((file): file is TableFile => isTablePart(file.part)),
    "labels",
    options,
  );
  const typeOf = (part: string, tables: LinkedTable[]): string =>
    labelledType(
      part,
      tables.map(({ name }) => name),
    );
  const schemas = await findSchemas(
    context,
    opened,
    labelParts.map(({ name }) => typeOf(name, opened)),
  );
  if (schemas.length === 0) {
    throw refusal("empty-dataset", { file: files[0].name, detail: "No table has rows. Add rows under the header." });
  }

  const read = new Map<string, ReadTable>();
  for (const schema of schemas) read.set(schema.name, await readRows(context, schema));
  const tableOf = (name: string): ReadTable => read.get(name) as ReadTable;
  const tables = [...read.values()];
  const references = tables.flatMap(({ links }) =>
    links.map((link) => link.finish(tableOf(link.reference.parent.name))),
  );
  const reports = tables.map(({ file }) => file);
  for (const part of labelParts) {
    const name = typeOf(part.name, schemas);
    const table = tableOf(name);
    const key = schemas.filter((schema) => schema.name === name).flatMap(keyColumns);
    const labels = await readLinkedLabels(context, part, { name, key, file: table.file.file, ids: table.ids });
    table.nodes = labels.attach(table.nodes);
    reports.push(labels.file);
  }

  const parts = {
    nodeTypes: tables.map(({ nodes, ids }) => ({ ...nodes, ids: ids && storeIds(draft, ids) })),
    relations: references,
  };
  const { nodeTypes, relations } = context.splice?.(parts) ?? parts;
  const open = schemas.filter(({ roles }) => roles.inheritsTime !== false).map(({ name }) => name);
  const heirs = inheritTimes(
    context,
    nodeTypes,
    open,
    relations.map(({ stored }) => stored),
  );
  const described = schemas.map((schema, t) => describeTable(schema, nodeTypes[t], relations, heirs.get(schema.name)));
  warnings.push(...described.flatMap((table, t) => tableWarnings(table, nodeTypes[t], described)));
  return assembleLinked(context, nodeTypes, relations, reports, described);
}

export function importLinkedTables(context: ImportContext, files: LinkedFile[]): Promise<ImportedGraph> {
  checkLinkedParts(files, context.options);
  return withShortcut(context, (attempt) => readLinkedTables(attempt, files));
}
