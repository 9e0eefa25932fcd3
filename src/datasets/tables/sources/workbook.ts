// A sheet is laid out by a person, with titles and gaps, so it is saved as CSV and read as such a file is.
import fs from "node:fs";
import yauzl from "yauzl";
import { Problem } from "../../../spec/problem.js";
import type { InputFile } from "../../context.js";
import { clipped, listed, overLimit, quoted, refusal } from "../../refusals.js";
import { cellText } from "./cell-text.js";
import { isWorkbookPart, repackWorkbook } from "./workbook-parts.js";

/** The library holds a workbook in memory. */
const MAX_XML_BYTES = 1 << 28;

/** The unpacked size of a zip file that is a workbook. */
export async function workbookBytes(file: InputFile): Promise<number | undefined> {
  let [bytes, isWorkbook] = [0, false];
  try {
    const zip = await yauzl.openPromise(file.path);
    for await (const { fileName, uncompressedSize } of zip.eachEntry()) {
      isWorkbook ||= fileName === "xl/workbook.xml";
      if (isWorkbookPart(fileName)) bytes += uncompressedSize;
    }
  } catch {
    // It is then refused as a zip that is no table.
    return undefined;
  }
  return isWorkbook ? bytes : undefined;
}

/** Excel stores 1.1 as 1.1000000000000001. Whole numbers keep every digit. */
const parseNumber = (text: string): string => (/^-?\d+$/.test(text) ? text : String(Number(text)));

function csvCell(value: unknown): string {
  // A day's fraction is a double, so a time may come out a millisecond short.
  const rounded = value instanceof Date ? new Date(10 * Math.round(value.getTime() / 10)) : value;
  const text = cellText(rounded);
  return /[",;|\s]/.test(text) ? `"${text.replaceAll('"', '""')}"` : text;
}

/** Saves the sheet that is named like the part, or else the first that has cells, as `csv`. */
export async function saveSheet(
  file: InputFile & { part: string },
  bytes: number,
  csv: string,
  warnings: string[],
): Promise<void> {
  if (bytes > MAX_XML_BYTES) {
    const detail = `A workbook may unpack to at most ${MAX_XML_BYTES / 2 ** 20} MiB. Save the sheet as CSV.`;
    throw overLimit({ file: file.name, detail });
  }
  const { default: readWorkbook } = await import("read-excel-file/node");
  const all = await repackWorkbook(file)
    .then((zip) => readWorkbook(zip, { trim: false, parseNumber }))
    .catch((error: NodeJS.ErrnoException) => {
      if (error instanceof Problem || error.syscall) throw error;
      const detail = `The workbook cannot be read (${clipped(error.message)}). Save it again, as xlsx or CSV.`;
      throw refusal("damaged-file", { file: file.name, detail });
    });
  const sheets = all.filter(({ data }) => data.length > 0);
  const words = file.part.toLowerCase().split(".");
  const wanted = [words.join("."), words[words.length === 4 ? 2 : 1], words[0]];
  const named = wanted.flatMap((name) => sheets.filter(({ sheet }) => sheet.trim().toLowerCase() === name));
  const taken = named.at(0) ?? sheets.at(0);
  if (taken && sheets.length > 1) {
    const others = listed(sheets.filter((other) => other !== taken).map(({ sheet }) => sheet));
    const fix = `To have another read, call it ${quoted(file.part)}.`;
    warnings.push(`${file.name}: read the sheet ${quoted(taken.sheet)} and left out ${others}. ${fix}`);
  }
  fs.writeFileSync(csv, (taken?.data ?? []).map((cells) => `${cells.map(csvCell).join(",")}\n`).join(""));
}
