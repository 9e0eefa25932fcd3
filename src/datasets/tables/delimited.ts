// Reads a delimited text file, plain or compressed, whose delimiter is seen from its first lines.

import type { InputFile } from "../context.js";
import { firstBytes, isZip } from "../file-bytes.js";
import { refusal } from "../refusals.js";
import { SEP_LINE, sniffDialect } from "./dialect.js";
import { utf8Bytes } from "./encoding.js";
import type { Row } from "./row.js";
import { Scanner } from "./scanner.js";

const HEAD_BYTES = 1 << 18;

/** A file's rows that are not blank, titles and header included. They can be read any number of times. */
export interface TextRows {
  /** " " stands for runs of spaces. */
  delimiter: string;
  /** Set once a scan has found it not to be UTF-8. */
  encoding?: string;
  /** Stops soon after `enough` turns true. */
  scan(visit: (row: Row) => void, enough?: () => boolean): Promise<void>;
}

/** The line of the first NUL, where it stands in plain text under a header. UTF-16 has one in its first line. */
function strayNulLine(head: Buffer): number | undefined {
  const before = head.toString("utf8", 0, head.indexOf(0));
  const line = before.split(/\r\n?|\n/).length;
  return line > 1 && !/\ufffd|(?![\t\r\n])\p{Cc}/u.test(before) ? line : undefined;
}

/** The file's first whole lines. */
async function headText(file: InputFile): Promise<string> {
  let head = Buffer.alloc(0);
  for await (const chunk of utf8Bytes(file)) {
    head = Buffer.concat([head, chunk.subarray(0, HEAD_BYTES)]);
    if (head.length >= HEAD_BYTES) break;
  }
  const lineOfNul = head.includes(0) ? strayNulLine(head) : undefined;
  if (lineOfNul) {
    const detail = "The text holds a NUL character, as exports of a fixed width may. Remove every one.";
    throw refusal("unknown-format", { file: file.name, line: lineOfNul, detail });
  }
  if (head.includes(0) || isZip(head)) {
    const detail = isZip(await firstBytes(file, 4))
      ? 'This is a zip file or a workbook, not a table. Save it as CSV, or send a zip as "archive".'
      : 'This is binary data, or text in UTF-16 or UTF-32. Save it as CSV in UTF-8, or set options.encoding to "utf-16le" or "utf-16be".';
    throw refusal("unknown-format", { file: file.name, detail });
  }
  const text = head.toString();
  const end = Math.max(text.lastIndexOf("\n"), text.lastIndexOf("\r"));
  return head.length < HEAD_BYTES || end < 0 ? text : text.slice(0, end);
}

/** `isName` knows the cells that the header is likely to have. */
export async function delimitedRows(file: InputFile, isName: (cell: string) => boolean): Promise<TextRows> {
  const head = await headText(file);
  const dialect = sniffDialect(head, isName);
  // The line break stays, so that lines keep their numbers.
  const hintBytes = SEP_LINE.exec(head)?.[0].length ?? 0;
  const source: TextRows = {
    delimiter: String.fromCharCode(dialect.delimiter),
    async scan(visit, enough) {
      const scanner = new Scanner(file.name, dialect, visit, enough);
      let skip = hintBytes;
      for await (const chunk of utf8Bytes(file, (encoding) => Object.assign(source, { encoding }))) {
        scanner.push(chunk.subarray(skip));
        skip = Math.max(0, skip - chunk.length);
        if (enough?.()) return;
      }
      scanner.end();
    },
  };
  return source;
}

/** Visits the rows that are not blank, in order, until `enough` turns true. */
export async function scanRows(file: InputFile, visit: (row: Row) => void, enough?: () => boolean): Promise<void> {
  return (await delimitedRows(file, () => false)).scan(visit, enough);
}
