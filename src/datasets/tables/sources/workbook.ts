// A sheet is laid out by a person, with titles and gaps, so it is saved as CSV and read as such a file is.

import fs from "node:fs";
import yauzl from "yauzl";
import { isTypedPart } from "../../../spec/dataset-options.js";
import { Problem } from "../../../spec/problem.js";
import { withoutPaths } from "../../../spec/without-paths.js";
import type { InputFile } from "../../context.js";
import { clipped, listed, overLimit, quoted, refusal } from "../../refusals.js";
import { kindOf } from "../parts.js";
import { isUsual } from "../usual-names.js";
import type { DeclaredTypes } from "./source.js";
import type { Sheet } from "./xlsx/sheets.js";

/** A workbook is held in memory. */
const MAX_XML_BYTES = 1 << 28;
const HEADER_ROWS = 10;

type PartFile = InputFile & { part: string };

/** The unpacked size of a zip file that is a workbook. */
export async function workbookBytes(file: InputFile): Promise<number | undefined> {
  const { isXmlPart, WORKBOOK_PART } = await import("./xlsx/package.js");
  let bytes = 0;
  let isWorkbook = false;
  try {
    const zip = await yauzl.openPromise(file.path);
    for await (const { fileName, uncompressedSize } of zip.eachEntry()) {
      isWorkbook ||= fileName === WORKBOOK_PART;
      if (isXmlPart(fileName)) bytes += uncompressedSize;
    }
  } catch {
    // It is then refused as a zip that is no table.
    return undefined;
  }
  return isWorkbook ? bytes : undefined;
}

function tooLarge(file: InputFile): Problem {
  const detail = `A workbook may unpack to at most ${MAX_XML_BYTES / 2 ** 20} MiB. Save the sheet as CSV.`;
  return overLimit({ file: file.name, detail });
}

/** `bytes` is what `workbookBytes` says. */
export async function sheetsOf(file: InputFile, bytes: number): Promise<Sheet[]> {
  if (bytes > MAX_XML_BYTES) throw tooLarge(file);
  const { readSheets } = await import("./xlsx/sheets.js");
  return readSheets(file).catch((error: NodeJS.ErrnoException) => {
    if (error instanceof Problem || error.syscall) throw error;
    const detail = `The workbook cannot be read (${clipped(withoutPaths(error.message))}). Save it again, as xlsx or CSV.`;
    throw refusal("damaged-file", { file: file.name, detail });
  });
}

const csvCell = (text = ""): string => (/[",;|\s]/.test(text) ? `"${text.replaceAll('"', '""')}"` : text);

export function saveAsCsv(file: InputFile, { rows, width, uncalculatedRow }: Sheet, csv: string): void {
  if (uncalculatedRow !== undefined) {
    const detail = "A formula was saved without its result. Open the workbook in a spreadsheet, and save it again.";
    throw refusal("malformed-table", { file: file.name, line: uncalculatedRow + 1, detail });
  }
  let length = 0;
  const counting = (text?: string): string => {
    // One long shared string may fill any number of cells.
    length += text?.length ?? 0;
    if (length > MAX_XML_BYTES) throw tooLarge(file);
    return csvCell(text);
  };
  const lineOf = (cells: string[] = []): string =>
    Array.from({ length: width }, (_, i) => counting(cells[i])).join(",");
  fs.writeFileSync(csv, Array.from(rows, (cells) => `${lineOf(cells)}\n`).join(""));
}

/** The part that a sheet is called after: "Nodes", "nodes.user" or "edges-user-buys-item". */
export function partNamed({ name }: Pick<Sheet, "name">): string | undefined {
  const [kind, ...types] = name.trim().split(name.includes(".") ? "." : "-");
  const part = [kind.toLowerCase(), ...types].join(".");
  return part === "nodes" || part === "edges" || isTypedPart(part) ? part : undefined;
}

/** What a sheet's header suggests. */
export function kindShown({ rows }: Sheet): "nodes" | "edges" | undefined {
  const head = rows.slice(0, HEADER_ROWS);
  const has = (cells: string[] | undefined, role: "id" | "src" | "dst"): boolean =>
    cells?.some((cell) => isUsual(role, cell)) ?? false;
  if (head.some((cells) => has(cells, "src") && has(cells, "dst"))) return "edges";
  return head.some((cells) => has(cells, "id")) ? "nodes" : undefined;
}

/** The sheet named like the part, else the first whose header suits it, else the first that is not another part's. */
export function sheetFor(part: string, sheets: Sheet[]): Sheet | undefined {
  const words = part.toLowerCase().split(".");
  const wanted = [words[words.length === 4 ? 2 : 1], words[0]];
  const free = sheets.filter((sheet) => !partNamed(sheet)).sort((a, b) => Number(a.isHidden) - Number(b.isHidden));
  return [
    ...sheets.filter((sheet) => partNamed(sheet)?.toLowerCase() === part.toLowerCase()),
    ...wanted.flatMap((name) => sheets.filter((sheet) => sheet.name.trim().toLowerCase() === name)),
    ...free.filter((sheet) => kindShown(sheet) === words[0]),
    ...free.filter((sheet) => !kindShown(sheet)),
    ...free,
    ...sheets,
  ][0];
}

/** A workbook that is an upload's only table may hold the whole graph. */
function graphSheets(part: string, sheets: Sheet[]): Map<string, Sheet> {
  const taken = new Map(sheets.flatMap((sheet) => (partNamed(sheet) ? [[partNamed(sheet) as string, sheet]] : [])));
  const lacks = (kind: string): boolean => ![...taken.keys()].some((other) => kindOf(other) === kind);
  const unused = (): Sheet[] => sheets.filter((sheet) => !partNamed(sheet) && ![...taken.values()].includes(sheet));
  const own = lacks(part) ? sheetFor(part, unused()) : undefined;
  if (own) taken.set(part, own);
  const other = part === "nodes" ? "edges" : "nodes";
  const suited = unused().filter((sheet) => !sheet.isHidden && kindShown(sheet) === other);
  if (taken.has(part) && lacks(other) && suited.length === 1) taken.set(other, suited[0]);
  return taken;
}

/** Saves the sheets that are to be read, each to a `newFile`, and returns them as parts. */
export async function saveSheets<File extends PartFile>(
  file: File,
  { bytes, isAlone }: { bytes: number; isAlone: boolean },
  newFile: () => string,
  warnings: string[],
): Promise<(File & DeclaredTypes)[]> {
  const sheets = await sheetsOf(file, bytes);
  const own = sheetFor(file.part, sheets);
  if (!own)
    throw refusal("invalid-header", { file: file.name, detail: "The workbook is empty. It needs a header row." });
  const mayHoldGraph = isAlone && sheets.length > 1 && ["nodes", "edges"].includes(file.part);
  const taken = mayHoldGraph ? graphSheets(file.part, sheets) : new Map([[file.part, own]]);
  if (sheets.length > 1) {
    const read = [...taken].map(
      ([part, { name }]) => `the sheet ${quoted(name)}${taken.size > 1 ? ` as ${part}` : ""}`,
    );
    const left = sheets.filter((sheet) => ![...taken.values()].includes(sheet)).map(({ name }) => name);
    const fix = `To have another read, call it ${mayHoldGraph ? '"nodes" or "edges"' : quoted(file.part)}.`;
    if (left.length > 0) warnings.push(`${file.name}: read ${read.join(", ")} and left out ${listed(left)}. ${fix}`);
  }
  return [...taken].map(([part, sheet]) => {
    const name = taken.size > 1 ? `${file.name} (${sheet.name})` : file.name;
    const saved = { ...file, part, name, path: newFile(), encoding: undefined, declaredTypes: sheet.declaredTypes };
    saveAsCsv(saved, sheet, saved.path);
    return saved;
  });
}
