import type { InputFile } from "../context.js";
import { counted, quoted, refusal } from "../refusals.js";
import { delimiterOf, scanRows } from "./delimited.js";
import type { Fault } from "./faults.js";
import type { Row } from "./scanner.js";

/** A text table under a header. Its rows can be read any number of times. */
export class Table {
  /** The header's cells, trimmed. One left blank is called "column 3", by its position. */
  readonly names: string[];
  private readonly firstName: Buffer;

  private constructor(
    readonly file: InputFile,
    private readonly header: string[],
    readonly headerLine: number,
    /** Of a text file; " " stands for runs of spaces. */
    readonly delimiter?: string,
  ) {
    this.names = header.map((name, column) => name.trim() || `column ${column + 1}`);
    this.firstName = Buffer.from(header[0]);
    const seen = new Set<string>();
    for (const name of this.names) {
      if (seen.has(name)) {
        const detail = `Two columns are named ${quoted(name)}. The first row must give each column its own name.`;
        throw refusal("invalid-header", { file: file.name, line: headerLine, column: name, detail });
      }
      seen.add(name);
    }
  }

  static async open(file: InputFile): Promise<Table> {
    if (file.source) return new Table(file, file.source.names, 1);
    const found: Table[] = [];
    const delimiter = await delimiterOf(file);
    const takeHeader = (row: Row): void => {
      if (found.length === 0) found.push(new Table(file, row.texts(), row.line, delimiter));
    };
    await scanRows(file, takeHeader, () => found.length > 0);
    if (found.length > 0) return found[0];
    throw refusal("invalid-header", { file: file.name, detail: "The file is empty. It needs at least a header row." });
  }

  /** True for the blank header of a data frame's index, also as pandas writes it back. */
  isUnnamed(column: number): boolean {
    return /^\s*(Unnamed: \d+)?$/.test(this.header[column]);
  }

  /** Rows with a cell for each column go to `visit`, and the others to `misfit`. */
  rows(visit: (row: Row) => void, misfit?: (fault: Fault) => void): Promise<void> {
    if (this.file.source) return this.file.source.rows(visit, misfit);
    const { headerLine } = this;
    const width = this.names.length;
    let needed = width;
    while (this.header[needed - 1] === "") needed--;
    return scanRows(this.file, (row) => {
      const { line, count } = row;
      if (line === headerLine) return;
      if (count < needed || (count > width && !row.isBlankFrom(width))) {
        const fix = count > width ? "Quote cells that hold the delimiter." : "Give blank cells their delimiters too.";
        misfit?.({ line, detail: `The row has ${counted(count, "cell")} and the header has ${width}. ${fix}` });
        return;
      }
      for (let cell = count; cell < width; cell++) row.ends[cell] = row.starts[cell];
      if (this.repeatsHeader(row)) misfit?.({ line, detail: "The row repeats the header. Remove it." });
      else visit(row);
    });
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
