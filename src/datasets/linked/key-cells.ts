// Keys as people save them. Outer spaces and a data frame's ".0" are no part of one. A spelling that differs in more,
// such as 7 for 007, names a key only if no other could be meant.
import { StringTable } from "../store/string-table.js";
import type { Row } from "../tables/row.js";

const POINT = 0x2e;
const ZERO = 0x30;
const UUID = /^\{?([\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12})\}?$/i;
const WHOLE = /^\+?(\d+|[1-9]\d{0,2}([,\s]\d{3})+)(,00?)?$/;

export const plainKey = (cell: string): string => cell.trim().replace(/^(-?\d+)\.0{1,2}$/, "$1");

/** The id of a row whose key has these cells. */
export const joinKey = (cells: string[]): string =>
  cells.length === 1 ? cells[0] : cells.map((cell) => cell.replace(/[|\\]/g, "\\$&")).join("|");

export const splitKey = (id: string, width: number): string[] =>
  width === 1 ? [id] : (id.match(/(\\.|[^|\\])+/gs) ?? []).map((cell) => cell.replace(/\\(.)/gs, "$1"));

/** Reads a key's cells as one id, which is `bytes[start, end)` until the next row is read. */
export class KeyReader {
  bytes: Buffer = Buffer.alloc(0);
  start = 0;
  end = 0;

  constructor(readonly cells: number[]) {}

  /** False if a cell is blank. */
  read(row: Row): boolean {
    const { bytes } = row;
    const start = row.starts[this.cells[0]];
    const end = row.ends[this.cells[0]];
    if (start === end) return false;
    const last = bytes[end - 1];
    const mayBeSpaced = bytes[start] <= 0x20 || bytes[start] > 0x7f || last <= 0x20 || last > 0x7f;
    const mayBeFloat = last === ZERO && (bytes[end - 2] === POINT || bytes[end - 3] === POINT);
    if (this.cells.length > 1 || mayBeSpaced || mayBeFloat) return this.readText(row);
    this.bytes = bytes;
    this.start = start;
    this.end = end;
    return true;
  }

  text(): string {
    return this.bytes.toString("utf8", this.start, this.end);
  }

  private readText(row: Row): boolean {
    const cells = this.cells.map((cell) => plainKey(row.text(cell)));
    this.bytes = Buffer.from(joinKey(cells));
    this.start = 0;
    this.end = this.bytes.length;
    return !cells.includes("");
  }
}

function looseCell(cell: string): string {
  const digits = WHOLE.exec(cell)?.[1];
  if (digits) return digits.replace(/\D/g, "").replace(/^0+(?=\d)/, "");
  return UUID.exec(cell)?.[1].toLowerCase() ?? cell.normalize("NFC");
}

/** The spelling that an id of `width` cells shares with all that could be meant by it. */
export const looseKey = (id: string, width: number): string => joinKey(splitKey(id, width).map(looseCell));

type Keys = Pick<StringTable, "count" | "text" | "findText">;

/** Finds a table's keys, of `width` cells each, by any spelling that means only one of them. */
export class KeyFinder {
  /** The loose spellings that are no key's exact one, and the key of each, or -1 if it has several. */
  private loose?: { spellings: StringTable; keys: number[] };

  constructor(
    private readonly keys: Keys,
    private readonly width: number,
  ) {}

  /** -1 for an id that is no key's. */
  find(id: string): number {
    const exact = this.keys.findText(id);
    if (exact >= 0) return exact;
    this.loose ??= this.looseSpellings();
    const spelling = looseKey(id, this.width);
    const plain = spelling === id ? -1 : this.keys.findText(spelling);
    const other = this.loose.spellings.findText(spelling);
    if (other < 0) return plain;
    return plain < 0 ? this.loose.keys[other] : -1;
  }

  private looseSpellings(): { spellings: StringTable; keys: number[] } {
    const spellings = new StringTable();
    const keys: number[] = [];
    for (let key = 0; key < this.keys.count; key++) {
      const id = this.keys.text(key);
      const spelling = looseKey(id, this.width);
      if (spelling === id) continue;
      const bytes = Buffer.from(spelling);
      const at = spellings.intern(bytes, 0, bytes.length);
      keys[at] = at < keys.length ? -1 : key;
    }
    return { spellings, keys };
  }
}
