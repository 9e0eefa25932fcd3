import fs from "node:fs";

const FLUSH_CHARACTERS = 1 << 16;

/** A file written a line at a time, and synced when it is closed. */
export class LineFile {
  private readonly descriptor: number;
  private pending = "";

  constructor(file: string) {
    this.descriptor = fs.openSync(file, "w");
  }

  add(line: string): void {
    this.write(`${line}\n`);
  }

  /** For a line that is too long to build as one string. */
  write(text: string): void {
    this.pending += text;
    if (this.pending.length >= FLUSH_CHARACTERS) this.flush();
  }

  close(): void {
    this.flush();
    fs.fsyncSync(this.descriptor);
    fs.closeSync(this.descriptor);
  }

  private flush(): void {
    fs.writeFileSync(this.descriptor, this.pending);
    this.pending = "";
  }
}

/** Spreadsheets may trim a cell first, and in some locales take the full-width signs too. */
const FORMULA = /^([\t\r\n]|[\s\p{Cc}]*[-=+@＝＋－＠])/u;
/** Most cells are such, and need no other test. */
const HARMLESS = /^\w[\w.:-]*$/;
const PLAIN_NUMBER = /^[-+]?\d+(\.\d+)?$/;

/** Text that a spreadsheet would run as a formula gets a leading apostrophe. */
export function csvCell(cell: string | number | boolean): string {
  if (typeof cell === "number") return Number.isFinite(cell) ? String(cell) : "";
  if (typeof cell === "boolean" || HARMLESS.test(cell)) return String(cell);
  const text = FORMULA.test(cell) && !PLAIN_NUMBER.test(cell) ? `'${cell}` : cell;
  return /[",;\t\r\n]/.test(text) ? `"${text.replaceAll('"', '""')}"` : text;
}

export const csvLine = (cells: (string | number | boolean)[]): string => cells.map(csvCell).join(",");
