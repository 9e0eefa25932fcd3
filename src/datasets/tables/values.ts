import type { ColumnReport } from "../../spec/report.js";
import { CategoryWriter } from "../columns/category.js";
import { NumberWatch } from "../columns/hints.js";
import { MatrixWriter } from "../columns/matrix.js";
import type { ImportContext, ImportedColumns } from "../context.js";
import { listed, quoted } from "../refusals.js";
import type { Fault } from "./faults.js";
import { NOT_NUMERIC, readNumber } from "./numbers.js";
import type { Row } from "./scanner.js";
import type { Survey } from "./survey.js";

/** Stores a table's value columns. A row is first read, and added only once all else about it is known to be good. */
export class ValueWriter {
  readonly categories: CategoryWriter[];
  private readonly matrix?: MatrixWriter;
  private readonly numberCells: Int32Array;
  private readonly numbers: Float32Array;
  private readonly missing: Float64Array;
  private readonly watches: NumberWatch[];
  private hasBlank = false;
  private rows = 0;

  constructor(
    private readonly context: ImportContext,
    private readonly file: string,
    private readonly survey: Survey,
  ) {
    const width = survey.numbers.length;
    if (width > 0) this.matrix = new MatrixWriter(context.draft, width, survey.layout);
    this.categories = survey.categories.map(({ name }) => new CategoryWriter(context.draft, name));
    this.numberCells = Int32Array.from(survey.numbers, ({ cell }) => cell);
    this.numbers = new Float32Array(width);
    this.missing = new Float64Array(width);
    this.watches = survey.numbers.map(() => new NumberWatch());
  }

  read(row: Row): Fault | undefined {
    const { numberCells, numbers } = this;
    this.hasBlank = false;
    for (let i = 0; i < numberCells.length; i++) {
      const value = readNumber(row, numberCells[i]);
      numbers[i] = value;
      if (Math.abs(value) < NOT_NUMERIC) continue;
      if (Number.isNaN(value)) {
        this.hasBlank = true;
        continue;
      }
      const [column, text] = [this.survey.numbers[i].name, row.text(numberCells[i])];
      const fault = value === NOT_NUMERIC ? "is not a number" : "is infinite, or beyond float32's 3.4e38";
      const detail = `${quoted(text)} in ${quoted(column)} ${fault}. Correct it, or leave the cell blank.`;
      return { line: row.line, column, value: text, detail };
    }
    return undefined;
  }

  /** Adds the row that was read last. */
  add(row: Row): void {
    this.addNumbers();
    for (let i = 0; i < this.categories.length; i++) {
      const { cell } = this.survey.categories[i];
      if (row.isBlank(cell)) this.categories[i].addBlank();
      else this.categories[i].add(row.bytes, row.starts[cell], row.ends[cell]);
    }
  }

  addBlankRow(): void {
    this.numbers.fill(Number.NaN);
    this.hasBlank = true;
    this.addNumbers();
    for (const category of this.categories) category.addBlank();
  }

  finish(): ImportedColumns {
    const { survey, matrix, missing, rows } = this;
    const categories = this.categories.map((category) => category.finish());
    const byCell: ColumnReport[] = [];
    for (const [i, { cell, name }] of survey.numbers.entries()) {
      byCell[cell] = { name, type: "number", width: 1, missing: missing[i], ...this.watches[i].hints() };
    }
    for (const [i, { cell }] of survey.categories.entries()) byCell[cell] = categories[i].report;
    const report = Object.values(byCell);

    const empty = report.filter((column) => rows > 0 && column.missing === rows).map(({ name }) => name);
    if (empty.length > 0) this.context.warnings.push(`${this.file}: every cell of ${listed(empty)} is blank.`);
    const columns = survey.numbers.map(({ name }) => ({ name, width: 1 }));
    const numbers = matrix ? [{ columns, matrix: matrix.finish() }] : [];
    return { stored: { numbers, categories: categories.map(({ stored }) => stored) }, report };
  }

  private addNumbers(): void {
    const { numbers, missing, watches } = this;
    this.rows++;
    this.matrix?.add(numbers);
    for (let i = 0; i < numbers.length; i++) watches[i].see(numbers[i]);
    if (this.hasBlank) for (let i = 0; i < numbers.length; i++) if (Number.isNaN(numbers[i])) missing[i]++;
  }
}
