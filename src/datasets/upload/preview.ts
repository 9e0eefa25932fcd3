// Says how files would be read, from their first rows. A file that cannot be read gets a problem, and the rest go on.
import path from "node:path";
import type { DatasetOptions, TableRoles } from "../../spec/dataset-options.js";
import type { FilePreview, Preview, TablePreview } from "../../spec/preview.js";
import { Problem } from "../../spec/problem.js";
import type { DatasetReport } from "../../spec/report.js";
import { mergeOptions } from "../base/base.js";
import type { ImportContext, InputFile } from "../context.js";
import { unpackTables } from "../formats/packed-linked.js";
import { withLabelIds } from "../linked/labels.js";
import { type LinkedFile, type LinkedTable, openLinked } from "../linked/parts.js";
import { findSchemas } from "../linked/schema.js";
import { holdsRecords } from "../molecules/read.js";
import { openSmilesTable } from "../molecules/smiles-table.js";
import { Draft } from "../store/draft.js";
import { kindOf, labelledType, openParts, rolesWhere, TABLE_KINDS, type TableFile } from "../tables/parts.js";
import { withSource } from "../tables/sources/detect.js";
import { Table } from "../tables/table.js";
import { storedRoles, withStoredTypes } from "./base-preview.js";
import { guessParts, type SentFile } from "./guess-parts.js";
import { orProblem } from "./or-problem.js";
import { firstRows, graphLayout, linksOf, rolesOf, typedColumns, underFirstRow } from "./table-preview.js";

const ROWS_READ = 50_000;

export interface PreviewSource {
  files: SentFile[];
  options: DatasetOptions;
  base?: { report: DatasetReport; options: DatasetOptions };
}

/** A table, and the preview of the file that holds it. */
interface Found {
  file: InputFile & { part: string };
  owner: FilePreview;
}

async function attempt(owner: FilePreview, work: () => Promise<unknown>): Promise<void> {
  const result = await orProblem(work);
  if (result instanceof Problem) owner.problem ??= result.message;
}

async function show({ owner, file }: Found, table: Table, part = file.part): Promise<TablePreview> {
  const shown = await firstRows(table, part);
  owner.tables.push(shown);
  return shown;
}

async function tablesIn(context: ImportContext, file: Found["file"], isAlone: boolean): Promise<Found["file"][]> {
  if (file.part === "tables") return unpackTables(context, file);
  if (file.part === "molecules") return (await holdsRecords(file)) ? [] : [file];
  return ["archive", "remove"].includes(kindOf(file.part)) ? [] : withSource(context, file, isAlone);
}

async function previewProperties(context: ImportContext, found: Found): Promise<void> {
  const { file } = found;
  const given = context.options.properties ?? {};
  const smiles = file.part === "molecules" ? await orProblem(() => openSmilesTable(context, file)) : undefined;
  const isRead = smiles && !(smiles instanceof Problem);
  const table = isRead ? smiles.table : await Table.open(smiles ? (await withSource(context, file))[0] : file);
  const shown = await show(found, table, "properties");
  shown.roles = rolesOf(table, given);
  if (smiles instanceof Problem) throw smiles;
  const { smiles: structures, id, key, split } = shown.roles;
  const others = [structures, id, key, split, ...(given.ignore ?? [])];
  const values = table.names.map((name, cell) => ({ name, cell, type: given.types?.[name] }));
  shown.columns = await typedColumns(
    context,
    table,
    values.filter(({ name }) => !others.includes(name)),
  );
}

/** Gives the columns of each table's key, by table. */
async function previewLinked(
  context: ImportContext,
  all: Found[],
  base?: DatasetReport,
): Promise<Map<string, string[]>> {
  const opened: (Found & { linked: LinkedTable; shown: TablePreview })[] = [];
  for (const found of all) {
    const file = found.file as LinkedFile;
    const given = context.options[file.part as `tables.${string}`] ?? {};
    const { references = {}, ...roles }: TableRoles = base ? storedRoles(base, file.part, given) : given;
    const named = Object.entries(references);
    // A base's tables are not here to be referred to, so such references are shown without being checked.
    const checked = Object.fromEntries(named.map(([column, parent]) => [column, base ? null : parent]));
    await attempt(found.owner, async () => {
      const linked = await openLinked(file, { ...roles, references: checked });
      const shown = await show(found, linked.table);
      shown.roles = rolesOf(linked.table, roles);
      for (const [column, parent] of named) if (parent) shown.references[column] = parent;
      opened.push({ ...found, linked, shown });
    });
  }
  const schemas = await orProblem(() =>
    findSchemas(
      context,
      opened.map(({ linked }) => linked),
      [],
    ),
  );
  if (schemas instanceof Problem) {
    const { owner } = opened.find(({ file }) => file.name === schemas.errors?.[0]?.file) ?? opened[0];
    owner.problem ??= schemas.message;
    return new Map();
  }
  for (const { owner, linked, shown } of opened) {
    const schema = schemas.find(({ name }) => name === linked.name);
    if (!schema) continue;
    const { roles, references } = linksOf(schema);
    Object.assign(shown, { roles, references: { ...references, ...shown.references } });
    await attempt(owner, async () => {
      shown.columns = await typedColumns(context, schema.table, schema.layout.values);
    });
  }
  return new Map(schemas.map(({ name, table, key }) => [name, key?.cells.map((cell) => table.names[cell]) ?? []]));
}

/** `keys` are those of linked tables, which labels name their rows by. */
async function previewGraph(context: ImportContext, all: Found[], keys: Map<string, string[]>): Promise<void> {
  const isAlone = all.filter(({ file }) => kindOf(file.part) !== "labels").length === 1;
  const idHeaders = new Map<string | undefined, string>();
  for (const kind of TABLE_KINDS) {
    for (const found of all.filter(({ file }) => kindOf(file.part) === kind)) {
      await attempt(found.owner, async () => {
        const opened = await orProblem(() => openParts([found.file as TableFile], kind, context.options));
        if (opened instanceof Problem) {
          // It may be unclear whether there is a header. Choosing one of its columns settles that.
          await orProblem(async () => show(found, await underFirstRow(found.file)));
          throw opened;
        }
        const [sent] = opened;
        const { table } = sent;
        const shown = await show(found, table);
        let part = { ...sent, roles: rolesWhere(sent.roles, (column) => table.names.includes(column.trim())) };
        if (kind === "labels" && keys.size > 0) {
          const type = labelledType(part.name, [...keys.keys()]);
          part = withLabelIds(part, type, keys.get(type) ?? []);
        }
        const layout = await orProblem(() => graphLayout(part, { isAlone, idHeader: idHeaders.get(shown.types[0]) }));
        shown.roles = rolesOf(part.table, part.roles);
        if (layout instanceof Problem) throw layout;
        if (kind === "nodes") idHeaders.set(shown.types[0], shown.roles.id);
        shown.types = layout.types ?? shown.types;
        shown.columns = await typedColumns(context, part.table, layout.values);
      });
    }
  }
}

/** It writes only under `scratch`, which the caller removes. */
export async function previewFiles(
  { files: sent, options: given, base }: PreviewSource,
  scratch: string,
): Promise<Preview> {
  const options = base ? { ...mergeOptions(base.options, given), properties: given.properties } : given;
  const context: ImportContext = { options, scratch, draft: new Draft(path.join(scratch, "draft")), warnings: [] };
  const inputs = sent.map((file) => {
    const encoding = options[file.part as `tables.${string}`]?.encoding ?? options.encoding;
    return { ...file, encoding, mostRows: ROWS_READ };
  });
  const parts = await guessParts(context, inputs, base?.report);
  const files = inputs.map(({ name }, i): FilePreview => ({ name, part: parts[i], tables: [] }));

  const found: Found[] = [];
  for (const [i, owner] of files.entries()) {
    await attempt(owner, async () => {
      const tables = await tablesIn(context, { ...inputs[i], part: owner.part }, files.length === 1);
      found.push(...tables.map((file) => ({ owner, file: { ...file, mostRows: ROWS_READ } })));
    });
  }
  const ofKinds = (...kinds: string[]): Found[] => found.filter(({ file }) => kinds.includes(kindOf(file.part)));
  for (const one of ofKinds("molecules", "properties")) await attempt(one.owner, () => previewProperties(context, one));
  const keys = await previewLinked(context, ofKinds("tables"), base?.report);
  for (const { name, id } of base?.report.tables ?? []) keys.set(name, [id ?? []].flat());
  await previewGraph(context, ofKinds(...TABLE_KINDS), keys);
  if (!base) return { files };
  for (const owner of files) {
    await attempt(owner, async () => {
      for (const table of owner.tables) table.columns = withStoredTypes(table, base.report);
    });
  }
  return { files };
}
