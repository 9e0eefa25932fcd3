// Repacks a workbook's XML for the library that parses it. That library believes any size or cell address, and drops
// error cells, so sizes and addresses are checked here, and an error becomes the text that CSV would hold.
import { buffer } from "node:stream/consumers";
import zlib from "node:zlib";
import yauzl from "yauzl";
import type { InputFile } from "../../context.js";
import { counted, overLimit, quoted } from "../../refusals.js";

/** Excel's own. */
const LAST = { row: 1_048_576, column: 16_384 };
/** The library fills the rectangle from A1 to a sheet's last value. */
const MAX_CELLS = 50_000_000;
const MAX_PARTS = 0xfffe;

const ROW_OR_CELL = /<(?:\w+:)?(?:row|c)\s[^<>]*>/g;
const ADDRESS = /\sr\s*=\s*["']([A-Z]*)([^"']*)/;
const ERROR_TYPE = /(\st\s*=\s*["'])e(?=["'])/;

export const isWorkbookPart = (name: string): boolean => /\.xml(\.rels)?$/.test(name);

function reviewed(part: Buffer): { content: Buffer; cells: number } {
  let [rows, filledRows, filledColumns] = [0, 0, 0];
  const xml = part.toString("latin1").replace(ROW_OR_CELL, (tag) => {
    const [, letters, digits] = ADDRESS.exec(tag) ?? [];
    if (digits === undefined) return tag;
    const row = Number(digits);
    let column = 0;
    for (let i = 0; i < letters.length; i++) column = 26 * column + letters.charCodeAt(i) - 64;
    if (!/^\d+$/.test(digits) || row > LAST.row || column > LAST.column) {
      throw new Error(`${quoted(letters + digits)} is no place in a sheet`);
    }
    rows = Math.max(rows, row);
    if (column === 0 || tag.endsWith("/>")) return tag;
    [filledRows, filledColumns] = [Math.max(filledRows, row), Math.max(filledColumns, column)];
    return tag.replace(ERROR_TYPE, "$1str");
  });
  return { content: Buffer.from(xml, "latin1"), cells: rows + filledRows * filledColumns };
}

/** A zip file without compression. */
function storedZip(parts: { name: Buffer; content: Buffer }[]): Buffer {
  const [body, directory]: Buffer[][] = [[], []];
  let [offset, directoryBytes] = [0, 0];
  for (const { name, content } of parts) {
    const [local, central] = [Buffer.alloc(30), Buffer.alloc(46)];
    local.write("PK\x03\x04\x14");
    for (const [i, field] of [zlib.crc32(content), content.length, content.length, name.length].entries()) {
      local.writeUInt32LE(field, 14 + 4 * i);
    }
    central.write("PK\x01\x02\x14");
    local.copy(central, 6, 4);
    central.writeUInt32LE(offset, 42);
    body.push(local, name, content);
    directory.push(central, name);
    offset += local.length + name.length + content.length;
    directoryBytes += central.length + name.length;
  }
  const end = Buffer.alloc(22);
  end.write("PK\x05\x06");
  for (const at of [8, 10]) end.writeUInt16LE(parts.length, at);
  end.writeUInt32LE(directoryBytes, 12);
  end.writeUInt32LE(offset, 16);
  return Buffer.concat([...body, ...directory, end]);
}

/** Throws a Problem for a workbook that is too large, and a plain Error for one that is damaged. */
export async function repackWorkbook(file: InputFile): Promise<Buffer> {
  const parts: { name: Buffer; content: Buffer }[] = [];
  let total = 0;
  const zip = await yauzl.openPromise(file.path);
  for await (const entry of zip.eachEntry()) {
    if (!isWorkbookPart(entry.fileName)) continue;
    const stored = await buffer(await zip.openReadStreamPromise(entry));
    if (zlib.crc32(stored) !== entry.crc32) throw new Error(`${quoted(entry.fileName)} fails its CRC`);
    const { content, cells } = reviewed(stored);
    total += cells;
    if (parts.push({ name: Buffer.from(entry.fileName), content }) > MAX_PARTS || total > MAX_CELLS) {
      const most = `${counted(MAX_CELLS, "cell")}, from A1 to each sheet's last value, and ${counted(MAX_PARTS, "part")}`;
      throw overLimit({ file: file.name, detail: `A workbook may span at most ${most}. Save the sheet as CSV.` });
    }
  }
  return storedZip(parts);
}
