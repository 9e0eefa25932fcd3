// Splits UTF-8 text into rows and cells (RFC 4180, with any line ending) without making strings of them.
import { isUtf8 } from "node:buffer";
import { LIMITS } from "../../spec/limits.js";
import type { Problem } from "../../spec/problem.js";
import { counted, overLimit, refusal } from "../refusals.js";
import { wrongEncoding } from "./encoding.js";
import { Row } from "./row.js";

const QUOTE = 0x22;
const SPACE = 0x20;
const TAB = 0x09;
const HASH = 0x23;
const PERCENT = 0x25;
const LF = 0x0a;
const CR = 0x0d;
const INCOMPLETE = -1;
const MAX_ROW_BYTES = 64 * LIMITS.cellLength;

export interface Dialect {
  /** A space stands for any run of spaces and tabs. */
  delimiter: number;
  /** One space after a delimiter belongs to it, as in "a, b". */
  spaced: boolean;
}

/** Visits each row that has a cell which is not blank. It rewrites the chunks that it is given. */
export class Scanner {
  private readonly row = new Row();
  private rest: Buffer = Buffer.alloc(0);
  /** Of the row just split: its line breaks, and its cells that hold doubled quotes. */
  private breaks = 0;
  private escaped: number[] = [];

  constructor(
    private readonly file: string,
    private readonly dialect: Dialect,
    private readonly visit: (row: Row) => void,
    private readonly enough?: () => boolean,
  ) {}

  push(chunk: Buffer): void {
    const bytes = this.rest.length > 0 ? Buffer.concat([this.rest, chunk]) : chunk;
    // A CR at the very end may be half of a CRLF.
    const lastCr = bytes.subarray(0, -1).lastIndexOf(CR);
    this.scan(bytes, Math.max(bytes.lastIndexOf(LF), lastCr) + 1);
    if (this.rest.length > MAX_ROW_BYTES) throw this.tooLong("row", MAX_ROW_BYTES);
  }

  end(): void {
    this.push(Buffer.of(LF));
    if (this.rest.length > 0 && !this.enough?.())
      throw this.malformed('A quote (") is never closed. Close it, or remove it.');
  }

  /** `bytes[limit - 1]` ends a line, so no inner loop has to test for the end of the buffer. */
  private scan(bytes: Buffer, limit: number): void {
    const { row } = this;
    const valid = isUtf8(bytes.subarray(0, limit));
    row.bytes = bytes;
    let at = 0;
    while (at < limit && !this.enough?.()) {
      const next = this.split(bytes, at, limit);
      if (next === INCOMPLETE) break;
      if (!valid && !isUtf8(bytes.subarray(at, next))) throw wrongEncoding(this.file, "utf-8", row.line);
      if (this.escaped.length > 0) this.undoubleQuotes();
      if (!row.isBlankFrom(0)) this.visit(row);
      row.line += this.breaks;
      at = next;
    }
    this.rest = bytes.subarray(at);
    this.escaped = [];
  }

  /** Finds the cells of the row at `from`, and returns where the next row starts. */
  private split(bytes: Buffer, from: number, limit: number): number {
    const { row } = this;
    const { delimiter, spaced } = this.dialect;
    const { starts, ends } = row;
    const longest = LIMITS.cellLength;
    const inRuns = delimiter === SPACE;
    const other = inRuns ? TAB : delimiter;
    row.isMarked = bytes[from] === HASH || bytes[from] === PERCENT;
    // Quotes in a comment need not pair up.
    const hasQuotes = !row.isMarked || bytes[from + 1] !== SPACE;
    this.breaks = 1;
    for (let at = from, cell = 0; cell < starts.length; at++, cell++) {
      if (inRuns) while (bytes[at] === SPACE || bytes[at] === TAB) at++;
      else if (spaced && cell > 0 && bytes[at] === SPACE) at++;
      let start = at;
      let byte = bytes[at];
      if (byte === QUOTE && hasQuotes) {
        start++;
        at = this.closingQuote(bytes, start, limit, cell);
        if (at === INCOMPLETE) return INCOMPLETE;
        ends[cell] = at;
        byte = bytes[++at];
      } else {
        while (byte !== delimiter && byte !== other && byte !== LF && byte !== CR) byte = bytes[++at];
        if (at - start > longest) throw this.tooLong("cell", longest);
        ends[cell] = at;
      }
      starts[cell] = start;
      if (byte === delimiter || byte === other) continue;
      if (byte !== LF && byte !== CR) {
        throw this.malformed(`Cell ${cell + 1} goes on after its closing quote. Write a quote inside a cell as "".`);
      }
      row.count = inRuns && cell > 0 && start === at ? cell : cell + 1;
      return byte === CR && bytes[at + 1] === LF ? at + 2 : at + 1;
    }
    const detail = `A table may have at most ${counted(LIMITS.columns, "column")}. Leave some out.`;
    throw overLimit({ file: this.file, line: row.line, detail });
  }

  private closingQuote(bytes: Buffer, start: number, limit: number, cell: number): number {
    for (let at = start; at < limit; at++) {
      if (at - start > LIMITS.cellLength) throw this.tooLong("cell", LIMITS.cellLength);
      const byte = bytes[at];
      if (byte === LF || (byte === CR && bytes[at + 1] !== LF)) this.breaks++;
      if (byte !== QUOTE) continue;
      if (bytes[at + 1] !== QUOTE) return at;
      if (this.escaped.at(-1) !== cell) this.escaped.push(cell);
      at++;
    }
    return INCOMPLETE;
  }

  private undoubleQuotes(): void {
    const { bytes, starts, ends } = this.row;
    for (const cell of this.escaped) {
      let to = starts[cell];
      for (let from = to; from < ends[cell]; from++) {
        if (bytes[from] === QUOTE) from++;
        bytes[to++] = bytes[from];
      }
      ends[cell] = to;
    }
    this.escaped = [];
  }

  private malformed(detail: string): Problem {
    return refusal("malformed-table", { file: this.file, line: this.row.line, detail });
  }

  private tooLong(what: "cell" | "row", most: number): Problem {
    const detail = `A ${what} is longer than ${counted(most, "byte")}. Shorten it, or look for a quote (") left open.`;
    return overLimit({ file: this.file, line: this.row.line, detail });
  }
}
