import { meansMissing, truthIn } from "../../spec/cells.js";
import type { ColumnReport } from "../../spec/report.js";
import { CategoryWriter } from "../columns/category.js";
import { NumberWatch } from "../columns/hints.js";
import { MatrixWriter } from "../columns/matrix.js";
import { describeNumbers } from "../columns/numbers.js";
import type { ImportContext, ImportedColumns } from "../context.js";
import { counted, quoted } from "../refusals.js";
import type { Fault } from "./faults.js";
import { NOT_NUMERIC, readNumber, readShortNumbers } from "./numbers.js";
import type { ValueColumn } from "./roles.js";
import type { Row } from "./scanner.js";
import { WrongShortcut } from "./shortcut.js";
import { spelledNumber } from "./spelled-numbers.js";
import type { NumberColumn, Survey, WordColumn } from "./survey.js";
import { TimeWriter } from "./times.js";
import { readVector } from "./vectors.js";

const OR_BLANK = "Correct it, or leave the cell blank.";
const INFINITE = `is infinite, or beyond float32's 3.4e38. ${OR_BLANK}`;
const BITS = new Map(Object.entries({ 0: "false", 1: "true" }));

function faultIn(row: Row, { cell, name }: ValueColumn, finding: string): Fault {
  const value = row.text(cell);
  return { line: row.line, column: name, value, detail: `${quoted(value)} in ${quoted(name)} ${finding}` };
}

function notNumeric(text: string, { mark }: NumberColumn): string {
  const isMixed = spelledNumber(text, mark === "," ? "." : ",") !== undefined;
  return `${isMixed ? `lacks the column's decimal mark, "${mark}"` : "is not a number"}. ${OR_BLANK}`;
}

/** The cell as it is to be stored, where that is not as it was typed. */
function respelled(row: Row, { cell, mark, type }: WordColumn): string | undefined {
  if (mark) return spelledNumber(row.text(cell), mark)?.plain;
  return type === "boolean" ? BITS.get(row.text(cell).trim()) : undefined;
}

/** Stores a table's value columns. A row is first read, and added only once all else about it is known to be good. */
export class ValueWriter {
  private readonly categories: CategoryWriter[];
  private readonly times: TimeWriter[];
  private readonly booleans: WordColumn[];
  private readonly matrix?: MatrixWriter;
  /** Number column i is `numbers[starts[i], starts[i + 1])`. */
  private readonly starts = [0];
  private readonly numbers: Float32Array;
  private readonly missing: Float64Array;
  private readonly watches: NumberWatch[];
  /** Where every number column is one value with a decimal point: their cells. */
  private readonly plainCells?: Int32Array;
  private readonly vector: number[] = [];
  private rows = 0;

  constructor(
    { draft }: ImportContext,
    private readonly survey: Survey,
  ) {
    for (const [i, { width = 1 }] of survey.numbers.entries()) this.starts.push(this.starts[i] + width);
    this.numbers = new Float32Array(this.starts[survey.numbers.length]);
    if (this.numbers.length > 0) this.matrix = new MatrixWriter(draft, this.numbers.length, survey.layout);
    this.categories = survey.categories.map(({ name, type }) => new CategoryWriter(draft, name, type));
    this.booleans = survey.categories.filter(({ type }) => type === "boolean");
    this.times = survey.times.map((column) => new TimeWriter(draft, column));
    if (survey.numbers.every(({ width, mark }) => width === undefined && mark !== ","))
      this.plainCells = Int32Array.from(survey.numbers, ({ cell }) => cell);
    this.missing = new Float64Array(survey.numbers.length);
    this.watches = survey.numbers.map(() => new NumberWatch());
  }

  read(row: Row): Fault | undefined {
    const fault = this.readCells(row);
    if (fault && this.survey.isShort) throw new WrongShortcut();
    return fault;
  }

  private readCells(row: Row): Fault | undefined {
    const { survey, numbers, starts, times, booleans } = this;
    for (let i = 0; i < times.length; i++) {
      const finding = times[i].read(row);
      if (finding) return faultIn(row, times[i].column, finding);
    }
    for (let i = 0; i < survey.numbers.length; i++) {
      if (this.plainCells) i = readShortNumbers(row, this.plainCells, numbers, i);
      if (i === survey.numbers.length) break;
      const column = survey.numbers[i];
      if (column.width !== undefined) {
        const finding = this.readVector(row, column.cell, starts[i], column.width);
        if (finding) return faultIn(row, column, finding);
        continue;
      }
      const value = readNumber(row, column.cell, column.mark);
      numbers[starts[i]] = value;
      if (Math.abs(value) >= NOT_NUMERIC) {
        return faultIn(row, column, value === NOT_NUMERIC ? notNumeric(row.text(column.cell), column) : INFINITE);
      }
    }
    for (let i = 0; i < booleans.length; i++) {
      const text = respelled(row, booleans[i]) ?? row.text(booleans[i].cell);
      if (truthIn(text) !== undefined || meansMissing(text)) continue;
      return faultIn(row, booleans[i], `is not true or false, yes or no, 1 or 0. ${OR_BLANK}`);
    }
    return undefined;
  }

  /** Adds the row that was read last. */
  add(row: Row): void {
    this.addNumbers();
    for (let i = 0; i < this.times.length; i++) this.times[i].add();
    for (let i = 0; i < this.categories.length; i++) {
      const column = this.survey.categories[i];
      const text = respelled(row, column);
      if (text !== undefined) this.categories[i].add(Buffer.from(text), 0, text.length);
      else if (row.isBlank(column.cell)) this.categories[i].addBlank();
      else this.categories[i].add(row.bytes, row.starts[column.cell], row.ends[column.cell]);
    }
  }

  addBlankRow(): void {
    this.numbers.fill(Number.NaN);
    this.addNumbers();
    for (const writer of [...this.categories, ...this.times]) writer.addBlank();
  }

  /** The distinct cells of a category, less those that count as blank. */
  valuesOf(name: string): string[] {
    return this.categories.find((category) => category.name === name)?.values() ?? [];
  }

  finish(): ImportedColumns {
    const { survey, missing, watches, rows } = this;
    const categories = this.categories.map((category) => category.finish());
    const times = this.times.map((time) => time.finish());
    const columns = survey.numbers.map(({ name, width = 1 }) => ({ name, width }));
    const numbers = this.matrix ? [{ columns, matrix: this.matrix.finish() }] : [];

    const byCell: ColumnReport[] = [];
    for (const [i, { cell }] of survey.times.entries()) byCell[cell] = times[i].report;
    for (const [i, { cell }] of survey.categories.entries()) byCell[cell] = categories[i].report;
    for (const [i, report] of numbers.flatMap((block) => describeNumbers(block, rows, watches, missing)).entries()) {
      byCell[survey.numbers[i].cell] = report;
    }
    return {
      stored: {
        numbers,
        categories: categories.map(({ stored }) => stored),
        ...(times.length > 0 && { times: times.map(({ stored }) => stored) }),
      },
      report: Object.values(byCell),
      time: survey.times.find(({ role }) => role === "time")?.name,
      weight: survey.numbers.find(({ role, width }, i) => role === "weight" && !width && missing[i] < rows)?.name,
    };
  }

  /** Says what is wrong with the cell, if anything. */
  private readVector(row: Row, cell: number, start: number, width: number): string | undefined {
    const { numbers, vector } = this;
    if (readVector(row, cell, vector) && vector.length === width) {
      numbers.set(vector, start);
      return vector.includes(Infinity) || vector.includes(-Infinity) ? INFINITE : undefined;
    }
    numbers.fill(Number.NaN, start, start + width);
    const isBlank = row.isBlank(cell) || meansMissing(row.text(cell));
    return isBlank ? undefined : `is not a vector of ${counted(width, "number")}. ${OR_BLANK}`;
  }

  private addNumbers(): void {
    const { numbers, missing, watches, starts } = this;
    this.rows++;
    this.matrix?.add(numbers);
    for (let i = 0, at = 0; i < watches.length; i++) {
      let hasBlank = false;
      for (; at < starts[i + 1]; at++) {
        if (Number.isNaN(numbers[at])) hasBlank = true;
        else watches[i].see(numbers[at]);
      }
      if (hasBlank) missing[i]++;
    }
  }
}
