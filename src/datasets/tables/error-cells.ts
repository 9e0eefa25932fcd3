import { isSpreadsheetError } from "../../spec/cells.js";
import { counted, listed, located, quoted } from "../refusals.js";
import type { ValueColumn } from "./roles.js";
import type { Row } from "./row.js";
import { isStored } from "./stored-rows.js";
import type { Table } from "./table.js";

type Column = Pick<ValueColumn, "cell" | "name">;

const HASH = 0x23;
const CAPITAL_E = 0x45;
const COLON = 0x3a;
const SPACE = 0x20;

/** Whether a cell is such as #DIV/0! or Err:502. Most are told from two of their bytes. */
export function holdsError(row: Row, cell: number): boolean {
  const { bytes } = row;
  let start = row.starts[cell];
  while (bytes[start] === SPACE) start++;
  const mayBeError = bytes[start] === HASH || (bytes[start] === CAPITAL_E && bytes[start + 3] === COLON);
  return mayBeError && !isStored(row) && isSpreadsheetError(row.text(cell));
}

/** Counts a file's spreadsheet errors, which are read as blanks. */
export class ErrorCells {
  private count = 0;
  private first?: { line: number; value: string };
  private readonly columns = new Set<string>();

  constructor(private readonly file: string) {}

  /** True if the cell is an error. */
  see(row: Row, { cell, name }: Column): boolean {
    if (!holdsError(row, cell)) return false;
    this.count++;
    this.first ??= { line: row.line, value: row.text(cell).trim() };
    this.columns.add(name);
    return true;
  }

  /** Only the first call gives the warning. */
  takeWarnings(): string[] {
    const { file, count, first, columns } = this;
    if (!first) return [];
    this.first = undefined;
    const all = `${counted(count, "such cell")} in ${listed([...columns])}`;
    const detail = `${quoted(first.value)} is a spreadsheet's error. Read ${all} as blank.`;
    return [located({ file, line: first.line, detail })];
  }
}

/** For a table whose cells are passed on to be stored with others, where its name and lines are no longer known. */
export async function errorWarnings(table: Table, columns: Column[]): Promise<string[]> {
  const errors = new ErrorCells(table.file.name);
  await table.rows((row) => {
    for (const column of columns) errors.see(row, column);
  });
  return errors.takeWarnings();
}
