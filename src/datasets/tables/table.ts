import type { FileReport } from "../../spec/report.js";
import type { InputFile } from "../context.js";
import { counted, quoted, refusal } from "../refusals.js";
import { delimitedRows, type TextRows } from "./delimited.js";
import {
  type Expected,
  findStart,
  isComment,
  isExpectedName,
  type SampleRow,
  type TableStart,
  unitsLine,
} from "./header.js";
import type { Fault, Row } from "./row.js";
import type { TableSource } from "./sources/source.js";
import { positionName, twinName, withoutType } from "./usual-names.js";

const SAMPLE_ROWS = 30;
const SAMPLE_COMMENTS = 1000;
/** Around a table that was copied from Markdown. */
const FENCE = /^```\w*$/;

async function sampleOf(source: TextRows): Promise<SampleRow[]> {
  const sample: SampleRow[] = [];
  let plain = 0;
  const enough = (): boolean => plain === SAMPLE_ROWS || sample.length - plain === SAMPLE_COMMENTS;
  await source.scan((row) => {
    if (enough()) return;
    sample.push({ line: row.line, cells: row.texts(), isMarked: row.isMarked });
    if (!row.isMarked) plain++;
  }, enough);
  return sample;
}

/** Three words may be a triple, whose third is an end too. */
async function endsRecur(source: TextRows, { line, cells }: SampleRow): Promise<boolean> {
  const ends = cells.slice(0, cells.length === 3 && /\p{L}/u.test(cells[2]) ? 3 : 2);
  let found = false;
  const compare = (row: Row): void => {
    if (row.line <= line || row.count < ends.length) return;
    const later = ends.map((_, cell) => row.text(cell));
    found ||= later.some((id, cell) => id !== ends[cell]) && later.some((id) => ends.includes(id));
  };
  await source.scan(compare, () => found);
  return found;
}

/** Ends a pass over a source that cannot stop by itself. */
class Enough extends Error {}

/** Gives `visit` only the first `count` rows of a pass. */
async function upTo(
  count: number,
  visit: (row: Row) => void,
  pass: (visit: (row: Row) => void) => Promise<void>,
): Promise<void> {
  let rows = 0;
  await pass((row) => {
    visit(row);
    if (++rows === count) throw new Enough();
  }).catch((error) => {
    if (!(error instanceof Enough)) throw error;
  });
}

/** Rows under a header, or under names by position. They can be read any number of times. */
export class Table {
  /** The header's cells, trimmed. A column without one is called "column 3", by its position. */
  readonly names: string[];
  readonly hasHeader: boolean;
  /** Without a header, the line of the first row. */
  readonly headerLine: number;
  /** Of a text file; " " stands for runs of spaces. */
  readonly delimiter?: string;
  /** The cells of the first few rows. */
  readonly sample: string[][];
  /** By role, the columns that the options did not name. */
  readonly guessed: Record<string, string> = {};
  /** Columns of ids that all end in ".0", which `rows` cuts off. */
  readonly floatIds = new Set<number>();
  private readonly header: string[];
  private readonly firstName: Buffer;
  private readonly unitsLine?: number;
  /** Titles and comments, as the last pass met them: how many, and the first that might have been a row. */
  private passed: { count: number; doubtful?: { line: number; text: string } } = { count: 0 };

  private constructor(
    readonly file: InputFile,
    { header, line, width }: TableStart,
    sample: SampleRow[] = [],
    private readonly text?: TextRows,
    kind?: Expected["kind"],
  ) {
    this.hasHeader = header !== undefined;
    this.headerLine = line;
    this.delimiter = text?.delimiter;
    this.header = header?.cells ?? Array.from({ length: width }, (_, cell) => positionName(cell));
    this.names = this.header.map((name, cell) => withoutType(name.trim()) || positionName(cell));
    this.firstName = Buffer.from(this.header[0]);
    const rows = sample.filter((row) => row.line > line && !row.isMarked && !FENCE.test(row.cells[0]));
    this.unitsLine = header && unitsLine(rows);
    this.sample = rows.filter((row) => row.line !== this.unitsLine).map(({ cells }) => cells);
    const first = this.isUnnamed(0) ? 1 : 0;
    if (kind === "edges" && this.names.length > first + 1 && this.names[first] === this.names[first + 1]) {
      this.names[first + 1] = twinName(this.names[first]);
    }
    const seen = new Set<string>();
    for (const name of this.names) {
      if (seen.has(name)) {
        const detail = `Two columns are named ${quoted(name)}. The header must give each column its own name.`;
        throw refusal("invalid-header", { file: file.name, line, column: name, detail });
      }
      seen.add(name);
    }
  }

  static async open(file: InputFile, expected: Expected = {}): Promise<Table> {
    if (file.source) {
      const cells = file.source.names;
      const start = { header: { line: 1, cells, isMarked: false }, line: 1, width: cells.length };
      return new Table(file, start, [], undefined, expected.kind);
    }
    const source = await delimitedRows(file, (cell) => isExpectedName(expected, cell));
    const sample = await sampleOf(source);
    const start = await findStart(file.name, sample, expected, (first) => endsRecur(source, first), source.delimiter);
    return new Table(file, start, sample, source, expected.kind);
  }

  /** True for the blank header of a data frame's index, also as pandas writes it back. */
  isUnnamed(column: number): boolean {
    return /^\s*(Unnamed: \d+)?$/.test(this.header[column]);
  }

  /** Rows with a cell for each column go to `visit`, and the others to `misfit`. It may stop at `enough`. */
  async rows(visit: (row: Row) => void, misfit?: (fault: Fault) => void, enough?: () => boolean): Promise<void> {
    const floatIds = [...this.floatIds];
    const visitCut = (row: Row): void => {
      for (const cell of floatIds) if (!row.isBlank(cell)) row.ends[cell] -= ".0".length;
      visit(row);
    };
    const take = floatIds.length > 0 ? visitCut : visit;
    const { mostRows } = this.file;
    if (mostRows === undefined) return this.rowsAsTyped(take, misfit, enough);
    return upTo(mostRows, take, (counting) => this.rowsAsTyped(counting, misfit, enough));
  }

  /** The cells of these columns in the first rows, by column. */
  async head(cells: number[], count = SAMPLE_ROWS): Promise<string[][]> {
    const columns = cells.map((): string[] => []);
    const take = (row: Row): void => {
      for (const [i, cell] of cells.entries()) columns[i].push(row.text(cell));
    };
    await upTo(count, take, (counting) => this.rows(counting));
    return columns;
  }

  /** The same columns over other rows. */
  withRows(rows: TableSource["rows"]): Table {
    const { file, header, names, headerLine: line } = this;
    const start = { header: { line, cells: header, isMarked: false }, line, width: header.length };
    const table = new Table({ ...file, source: { ...file.source, names, rows } }, start, [], undefined, "edges");
    return Object.assign(table, { delimiter: this.delimiter });
  }

  private async rowsAsTyped(
    visit: (row: Row) => void,
    misfit?: (fault: Fault) => void,
    enough?: () => boolean,
  ): Promise<void> {
    const { headerLine, hasHeader, text } = this;
    if (!text) return this.file.source?.rows(visit, misfit);
    const width = this.names.length;
    let needed = width;
    while (this.header[needed - 1] === "") needed--;
    this.passed = { count: 0 };
    return text.scan((row) => {
      const { line, count } = row;
      if (line === headerLine && hasHeader) return;
      const fits = count >= needed && (count <= width || row.isBlankFrom(width));
      if (line < headerLine || (row.isMarked && isComment(row.texts(), fits, this.delimiter))) {
        this.passOver(row);
      } else if (line === this.unitsLine) {
        misfit?.({ line, detail: "The row gives the columns' units. Remove it, or move them into the header." });
      } else if (count === 1 && FENCE.test(row.text(0))) {
        this.passed.count++;
      } else if (fits) {
        for (let cell = count; cell < width; cell++) row.ends[cell] = row.starts[cell];
        if (this.repeatsHeader(row)) misfit?.({ line, detail: "The row repeats the header. Remove it." });
        else visit(row);
      } else {
        const fix = count > width ? "Quote cells that hold the delimiter." : "Give blank cells their delimiters too.";
        const others = hasHeader ? "the header has" : "most have";
        misfit?.({ line, detail: `The row has ${counted(count, "cell")} and ${others} ${width}. ${fix}` });
      }
    }, enough);
  }

  /** How the file was read, once its rows have been. What the user should check goes to `warnings`. */
  reading(warnings: string[]): Pick<FileReport, "guessed" | "passedLines" | "encoding"> {
    const { file, guessed, headerLine } = this;
    const { count, doubtful } = this.passed;
    const encoding = this.text?.encoding;
    if (!this.hasHeader) {
      warnings.push(`${file.name} has no header: line ${headerLine} is its first row, and columns go by position.`);
    }
    if (doubtful) {
      warnings.push(
        `${file.name}: passed over ${counted(count, "line")} of titles or comments, such as ${quoted(doubtful.text)} ` +
          `on line ${doubtful.line}. If that is a row, put it under a header, with every cell, and quote its first.`,
      );
    }
    return {
      ...(Object.keys(guessed).length > 0 && { guessed }),
      ...(count > 0 && { passedLines: count }),
      ...(encoding && { encoding }),
    };
  }

  private passOver(row: Row): void {
    this.passed.count++;
    if (row.line < this.headerLine && this.hasHeader) return;
    this.passed.doubtful ??= { line: row.line, text: row.texts().join(this.delimiter) };
  }

  /** As in files joined end to end. Each may bring its BOM. With one column, it could as well be an id. */
  private repeatsHeader(row: Row): boolean {
    const { firstName, header } = this;
    const { bytes, starts } = row;
    const hasBom = bytes[starts[0]] === 0xef && row.text(0).startsWith("\ufeff");
    const start = starts[0] + (hasBom ? 3 : 0);
    if (row.ends[0] - start !== firstName.length || header.length === 1) return false;
    for (let i = 0; i < firstName.length; i++) if (bytes[start + i] !== firstName[i]) return false;
    return header.every((name, cell) => cell === 0 || row.text(cell) === name);
  }
}
