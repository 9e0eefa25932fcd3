// Reads a delimited text file, plain or gzipped, whose delimiter is seen from its first line.
import type { InputFile } from "../context.js";
import { fileBytes, firstBytes, isZip } from "../file-bytes.js";
import { refusal } from "../refusals.js";
import { type Dialect, type Row, Scanner } from "./scanner.js";

const HEAD_BYTES = 1 << 16;
const BOM = "efbbbf";
const DELIMITERS = [",", "\t", ";", "|"];

function refuseOtherFormats(file: string, head: Buffer): void {
  if (isZip(head)) {
    const detail = 'This is a zip file or a workbook, not a table. Save it as CSV, or send a zip as "archive".';
    throw refusal("unknown-format", { file, detail });
  }
  if (["fffe", "feff"].includes(head.toString("hex", 0, 2))) {
    const detail = 'The text is UTF-16 or UTF-32. Save the file as UTF-8 (in Excel, "CSV UTF-8").';
    throw refusal("invalid-encoding", { file, line: 1, detail });
  }
  if (head.includes(0)) {
    const detail = "This is binary data or UTF-16 text. Save it as CSV or TSV in UTF-8, plain or gzipped.";
    throw refusal("unknown-format", { file, detail });
  }
}

/** The commonest delimiter outside quotes in the first line that is not blank. */
function sniffDialect(head: Buffer): Dialect {
  const unquoted = head.toString().replace(/"[^"]*"/g, "_");
  const line = unquoted.split(/[\r\n]/).find((text) => text.trim() !== "") ?? "";
  const count = (separator: string): number => line.split(separator).length - 1;
  const delimiter = DELIMITERS.reduce((best, other) => (count(other) > count(best) ? other : best));
  return { delimiter: delimiter.charCodeAt(0), spaced: count(`${delimiter} `) === count(delimiter) };
}

/** Visits the rows that are not blank, in order. It stops soon after `enough` turns true. */
export async function scanRows(file: InputFile, visit: (row: Row) => void, enough?: () => boolean): Promise<void> {
  const head = await firstBytes(file, HEAD_BYTES);
  refuseOtherFormats(file.name, head);
  const scanner = new Scanner(file.name, sniffDialect(head), visit);
  let skip = head.toString("hex", 0, 3) === BOM ? 3 : 0;
  for await (const chunk of fileBytes(file)) {
    scanner.push(chunk.subarray(skip));
    skip = Math.max(0, skip - chunk.length);
    if (enough?.()) return;
  }
  scanner.end();
}

export const delimiterOf = async (file: InputFile): Promise<string> =>
  String.fromCharCode(sniffDialect(await firstBytes(file, HEAD_BYTES)).delimiter);
