// Linked tables plus new rows. The base is read back as tables, joined with the new ones and imported as one upload is.

import type { DatasetOptions } from "../../spec/dataset-options.js";
import { unworkable } from "../../spec/problem.js";
import type { DatasetReport, FileReport, TableReport } from "../../spec/report.js";
import type { ImportContext, ImportedGraph } from "../context.js";
import { importLinkedTables } from "../formats/linked-tables.js";
import { withLabelIds } from "../linked/labels.js";
import { checkLinkedParts, type LinkedFile, openLinked, optionOf, tableNameOf } from "../linked/parts.js";
import { quoted } from "../refusals.js";
import { verifyDataset } from "../store/checksums.js";
import { openDataset } from "../store/open.js";
import { isLinkedPart, isTablePart, labelledType, openParts, rolesWhere, type TableFile } from "../tables/parts.js";
import type { TableSource } from "../tables/sources/source.js";
import type { Table } from "../tables/table.js";
import { withoutColumns } from "./append.js";
import { type Base, mergeOptions } from "./base.js";
import { addedLabels, hasTime, joinTimedLabels, joinUntimedLabels, keptLabels } from "./joined-labels.js";
import { joinRows } from "./joined-rows.js";
import { listsIn, withoutLists } from "./removal/list.js";
import { readRemoval } from "./removal/removal.js";
import { keepRowNumbers } from "./row-numbers.js";

interface JoinedFile extends LinkedFile {
  /** The rows that were sent for it, if it is the base's. */
  upload?: Table;
  carried?(): number;
}

function checkKeyKept(table: TableReport, options: DatasetOptions): void {
  const id = options[`tables.${table.name}`]?.id;
  if (id === undefined || [id].flat().join() === [table.id].flat().join()) return;
  const detail = `${optionOf(table, "id")} cannot change the key of the base's ${quoted(table.name)}. Upload the tables whole.`;
  throw unworkable("invalid-options", `/options/tables.${table.name}/id`, detail);
}

/** A base's options may refer to a table that had no rows, and was left out. */
function withinTables(options: DatasetOptions, tables: string[]): DatasetOptions {
  const kept = { ...options };
  for (const part of tables.map((name) => `tables.${name}` as const)) {
    const references = Object.entries(options[part]?.references ?? {});
    const known = references.filter(([, parent]) => parent === null || tables.includes(parent));
    kept[part] = { ...options[part], references: Object.fromEntries(known) };
  }
  return kept;
}

/** The reports of the files that were sent, without the base's rows. `read` has one for each file that had rows. */
function sentReports(files: JoinedFile[], read: FileReport[], warnings: string[]): FileReport[] {
  const left = [...read];
  return files.flatMap(({ name, upload, carried }) => {
    const report = left[0]?.file === name ? left.shift() : undefined;
    if (!report || !carried) return report ?? [];
    if (!upload) return [];
    const { read, kept, skipped } = report;
    return { file: name, read: read - carried(), kept: kept - carried(), skipped, ...upload.reading(warnings) };
  });
}

export async function appendLinked(
  sentContext: ImportContext,
  base: Base,
  baseReport: DatasetReport,
  parts: LinkedFile[],
): Promise<ImportedGraph> {
  const { nodeTypes, tables: all = [] } = baseReport;
  const sent = withoutLists(parts);
  const known = all.map(({ name }) => name);
  checkLinkedParts(sent, sentContext.options, known);
  for (const table of all) checkKeyKept(table, sentContext.options);
  const inherited = withinTables(base.options, [...known, ...sent.map(({ part }) => tableNameOf(part))]);
  const context = { ...sentContext, options: mergeOptions(inherited, sentContext.options) };
  await verifyDataset(base.path, { thorough: true, id: base.id });
  const dataset = openDataset(base.path, {}, context.scratch);
  const { removed, conclude } = await readRemoval(context, { base, report: baseReport, dataset }, listsIn(parts));
  const newTables = sent.filter(({ part }) => isLinkedPart(part) && !known.includes(tableNameOf(part)));
  const typeOf = (part: string): string =>
    labelledType(part, [...known, ...newTables.map(({ part }) => tableNameOf(part))]);
  const labelFiles = sent.filter((file): file is TableFile => isTablePart(file.part));
  const newLabels = labelFiles.filter(({ part }) => !known.includes(typeOf(part)));
  const labelParts = await openParts(labelFiles, "labels", context.options);

  const { unknownNodes, invalidRows, dateOrder, decimal } = context.options;
  // The joined cells are spelled plainly. A new table's are as they were sent.
  const options: DatasetOptions = {
    unknownNodes,
    invalidRows,
    dateOrder,
    decimal: newTables.length > 0 ? decimal : ".",
  };
  for (const { part } of [...newTables, ...newLabels])
    Object.assign(options, { [part]: context.options[part as "labels"] });
  const joinedFile = (
    part: LinkedFile["part"],
    source: TableSource,
    carried: () => number,
    upload?: Table,
  ): JoinedFile => {
    const declaredTypes = source.names.map((name) =>
      options[part as "labels"]?.types?.[name] === "number" ? "number" : undefined,
    );
    const name = upload?.file.name ?? `${base.name}@${base.version}`;
    return { part, name, path: base.path, source: { ...source, declaredTypes }, carried, upload };
  };

  const tables: JoinedFile[] = [];
  const labels: JoinedFile[] = [];
  for (const [t, table] of all.entries()) {
    const report = nodeTypes[t];
    const part = `tables.${table.name}` as const;
    const labelsPart = `labels.${table.name}` as const;
    const key = [table.id ?? []].flat();
    const sentLabels = labelParts.find(({ name }) => typeOf(name) === table.name);
    const roles =
      sentLabels && rolesWhere(sentLabels.roles, (column) => sentLabels.table.names.includes(column.trim()));
    const added =
      sentLabels &&
      roles &&
      addedLabels(context, withLabelIds({ ...sentLabels, roles }, table.name, key), report.labels);
    const untimed = added && !report.labels && !hasTime(added) ? added : undefined;
    if (added || keptLabels(dataset, table.name, removed).length > 0) {
      const types = { ...context.options.labels?.types, ...context.options[labelsPart]?.types };
      const joined = await (untimed
        ? joinUntimedLabels(context, dataset, report, untimed, types, removed)
        : joinTimedLabels(context, dataset, report, added, types, removed));
      options[labelsPart] = joined.roles;
      labels.push(joinedFile(labelsPart, joined.source, joined.carried, sentLabels?.table));
    }

    const moved = [
      ...(untimed?.values.map(({ name }) => name) ?? []),
      ...(table.inheritsTime && table.time ? [table.time] : []),
    ];
    const given = context.options[part] ?? {};
    const file = sent.find((other) => other.part === part);
    const addition = file && (await openLinked(file, given, [...key, ...Object.keys(table.references)]));
    const joined = await joinRows(
      context,
      dataset,
      { nodes: withoutColumns(report, moved), table, all },
      given,
      addition,
      removed,
    );
    options[part] = joined.roles;
    tables.push(joinedFile(part, joined.source, () => joined.carried, addition?.table));
  }

  const files = [...tables, ...newTables, ...labels, ...newLabels];
  const result = await importLinkedTables({ ...context, options }, files);
  result.report.files = sentReports(files, result.report.files, context.warnings);
  keepRowNumbers(context.draft, result, dataset, base.path, removed);
  return conclude(result);
}
