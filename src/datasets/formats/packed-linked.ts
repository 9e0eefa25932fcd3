// Linked tables in one file: an archive with a file for each, or a workbook with a sheet for each.
import path from "node:path";
import type { Archive } from "../archives/archive.js";
import { isArchive, unpackArchive } from "../archives/unpack.js";
import type { ImportContext, InputFile } from "../context.js";
import { headerFor, MATCH, nameMatch, parseHeader, wordsOf } from "../linked/names.js";
import { type LinkedFile, linkedOptions, partForTable } from "../linked/parts.js";
import { listed, refusal } from "../refusals.js";
import { tableOptions } from "../tables/parts.js";
import { scratchFile, withSources } from "../tables/sources/detect.js";
import { kindShown, partNamed, saveAsCsv, sheetFor, sheetsOf, workbookBytes } from "../tables/sources/workbook.js";
import type { Sheet } from "../tables/sources/xlsx/sheets.js";
import { type Layout, warnOfUnread } from "./layout.js";
import { importLinkedTables } from "./linked-tables.js";

const TABLE = /\.([ct]sv|parquet|jsonl|ndjson|xlsx)(\.gz|\.bz2)?$/i;
const NOTES = /^(read ?me|notes?|about|info|licen[cs]e)$/i;
const OTHER_DATA = /^nodes\b|\.(sdf?|mol|smi|(ext)?xyz|np[yz])(\.gz|\.bz2)?$/i;

const stemOf = ({ name }: InputFile): string => path.posix.basename(name).replace(TABLE, "");

/** `labels.customers` and `labels-customers` are labels, and any other name is a table's. */
function partFor(name: string): LinkedFile["part"] {
  const labelled = /^labels[-.](.+)/i.exec(name.trim())?.[1];
  return labelled ? (partForTable(labelled).replace("tables", "labels") as LinkedFile["part"]) : partForTable(name);
}

const tablesIn = (archive: Archive): InputFile[] => archive.matching(TABLE).filter((file) => !NOTES.test(stemOf(file)));

function archiveParts(context: ImportContext, archive: Archive): Promise<LinkedFile[]> {
  const files = tablesIn(archive).map((file) => ({ ...file, part: partFor(stemOf(file)) }));
  if (files.length === 0) {
    const detail = `It holds ${listed(archive.names()) || "no files"}, and no table. Pack files such as orders.csv.`;
    throw refusal("unknown-format", { file: archive.file.name, detail });
  }
  warnOfUnread(context, archive, files);
  return withSources(context, files);
}

const isTableSheet = ({ isHidden, name }: Sheet): boolean => !isHidden && !NOTES.test(name.trim());

export function sheetParts(context: ImportContext, file: InputFile, sheets: Sheet[]): LinkedFile[] {
  const left = sheets.filter((sheet) => !isTableSheet(sheet)).map(({ name }) => name);
  if (left.length === sheets.length) {
    throw refusal("invalid-header", {
      file: file.name,
      detail: "The workbook shows no table. Give it a sheet for each.",
    });
  }
  if (left.length > 0) context.warnings.push(`${file.name}: left out the hidden sheets or notes ${listed(left)}.`);
  return sheets.filter(isTableSheet).map((sheet) => {
    const name = `${file.name} (${sheet.name})`;
    const saved = { name, path: scratchFile(context), part: partFor(sheet.name), declaredTypes: sheet.declaredTypes };
    saveAsCsv(saved, sheet, saved.path);
    return saved;
  });
}

/** The tables that a file holds. One that is neither a workbook nor an archive is a table itself. */
export async function unpackTables(context: ImportContext, file: InputFile): Promise<LinkedFile[]> {
  const bytes = await workbookBytes(file);
  if (bytes !== undefined) return sheetParts(context, file, await sheetsOf(file, bytes));
  if (await isArchive(file)) return archiveParts(context, await unpackArchive(file, context.scratch));
  return withSources(context, [{ ...file, part: partForTable(stemOf(file)) }]);
}

const headerOf = ({ rows }: Sheet): string[] =>
  rows.find((cells = []) => cells.filter(Boolean).length > 1)?.filter(Boolean) ?? [];

/** Whether a workbook that was sent as an "archive" holds linked tables, and not a sheet of edges. */
export function holdsLinkedSheets({ options }: ImportContext, all: Sheet[]): boolean {
  if (linkedOptions(options).length > 0) return true;
  const sheets = all.filter(isTableSheet);
  const isGraphs = (sheet: Sheet): boolean =>
    /^(nodes|edges)/.test(partNamed(sheet) ?? "") || kindShown(sheet) === "edges";
  if (sheets.length < 2 || all.some(isGraphs) || tableOptions(options).some((key) => !key.startsWith("labels")))
    return false;
  const edges = sheetFor("edges", sheets) as Sheet;
  const [first = "", second = ""] = headerOf(edges);
  const isKey = headerFor(first, edges.name).mark && nameMatch(first, edges.name) === MATCH.table;
  if (isKey || wordsOf(first).join("") === "id") return true;
  const namesSheet = (column: string, sheet: Sheet): boolean =>
    sheets.some(
      ({ name }) => name !== sheet.name && headerFor(column, name).mark && nameMatch(column, name) === MATCH.table,
    );
  const isEdgeList = sheets.length === 2 && [first, second].every((column) => parseHeader(column).mark);
  return !isEdgeList && sheets.some((sheet) => headerOf(sheet).some((column) => namesSheet(column, sheet)));
}

/** Any few tables, so it comes after the layouts that know their files by name. */
export const packedLinked: Layout = (archive) => {
  if (tablesIn(archive).length < 2 || archive.matching(OTHER_DATA).length > 0) return undefined;
  return async (context) => importLinkedTables(context, await archiveParts(context, archive));
};
