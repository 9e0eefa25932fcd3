import { meansMissing, truthIn } from "../../spec/cells.js";
import type { ColumnReport } from "../../spec/report.js";
import { CategoryWriter } from "../columns/category.js";
import { type ExactColumn, isNarrow, RoundedCells, storeExactly } from "../columns/exact.js";
import { NumberWatch } from "../columns/hints.js";
import { MatrixWriter } from "../columns/matrix.js";
import { describeNumbers, eachValue } from "../columns/numbers.js";
import { storeTallies } from "../columns/tallies.js";
import type { ImportContext, ImportedColumns } from "../context.js";
import { abridged, counted, located, quoted } from "../refusals.js";
import type { StoredMatrix } from "../store/manifest.js";
import { AS_CATEGORY } from "./conventions.js";
import { listAsSet } from "./lists.js";
import { NOT_NUMERIC, readExactNumber, readNumber, readShortNumbers, Shape, shapeOf } from "./numbers.js";
import type { ValueColumn } from "./roles.js";
import type { Fault, Row } from "./row.js";
import { WrongShortcut } from "./shortcut.js";
import { isBound, spelledNumber } from "./spelled-numbers.js";
import type { NumberColumn, Survey, WordColumn } from "./survey.js";
import { TimeWriter } from "./times.js";
import { readVector } from "./vectors.js";

const OR_BLANK = "Correct it, or leave the cell blank.";
const OPEN_BRACKET = 0x5b;
const INFINITE = `is infinite, or beyond float32's 3.4e38. ${OR_BLANK}`;
const BITS = new Map(Object.entries({ 0: "false", 1: "true" }));

function faultIn(row: Row, { cell, name }: ValueColumn, finding: string): Fault {
  const value = row.text(cell);
  return { line: row.line, column: name, value, detail: `${quoted(value)} in ${quoted(name)} ${finding}` };
}

const wayOut = ({ type, role, named }: ValueColumn): string =>
  type || (named && role !== "label") ? OR_BLANK : `Correct it, leave the cell blank, or ${AS_CATEGORY}.`;

function notNumeric(text: string, column: NumberColumn): string {
  if (isBound(text)) {
    const fix = "Replace it with a number, or leave the cell blank. If the column holds classes";
    return `is a bound, and not a number. ${column.type ? OR_BLANK : `${fix}, ${AS_CATEGORY}.`}`;
  }
  const { mark } = column;
  const isMixed = spelledNumber(text, mark === "," ? "." : ",") !== undefined;
  return `${isMixed ? `lacks the column's decimal mark, "${mark}"` : "is not a number"}. ${wayOut(column)}`;
}

/** Of a label, whose cells are stored as text. */
function isNumberOrBlank(row: Row, { cell, mark }: WordColumn): boolean {
  if (readNumber(row, cell, mark) !== NOT_NUMERIC) return true;
  return !mark && (spelledNumber(row.text(cell), ".") ?? spelledNumber(row.text(cell), ",")) !== undefined;
}

/** The cell as it is to be stored, where that is not as it was typed. */
function respelled(row: Row, { cell, mark, type, role }: WordColumn): string | undefined {
  if (mark) return spelledNumber(row.text(cell), mark)?.plain;
  if (type === "boolean" && role !== "label") return BITS.get(row.text(cell).trim());
  return !type && row.bytes[row.starts[cell]] === OPEN_BRACKET
    ? listAsSet(row.text(cell), role === "label")
    : undefined;
}

/** Stores a table's value columns. A row is first read, and added only once all else about it is known to be good. */
export class ValueWriter {
  private readonly categories: CategoryWriter[];
  private readonly times: TimeWriter[];
  private readonly booleans: WordColumn[];
  private readonly watched: WordColumn[];
  private readonly matrix?: MatrixWriter;
  /** Number column i is `numbers[starts[i], starts[i + 1])`. */
  private readonly starts = [0];
  private readonly numbers: Float32Array;
  private readonly missing: Float64Array;
  private readonly watches: NumberWatch[];
  /** Where every number column is one value with a decimal point: their cells. */
  private readonly plainCells?: Int32Array;
  private readonly vector: number[] = [];
  /** The single numbers whose range is narrow so far. Most columns leave within two rows. */
  private narrow: number[];
  private readonly rounded: RoundedCells;
  private rows = 0;

  constructor(
    private readonly context: ImportContext,
    private readonly survey: Survey,
  ) {
    const { draft } = context;
    for (const [i, { width = 1 }] of survey.numbers.entries()) this.starts.push(this.starts[i] + width);
    this.numbers = new Float32Array(this.starts[survey.numbers.length]);
    if (this.numbers.length > 0) this.matrix = new MatrixWriter(draft, this.numbers.length, survey.layout);
    this.categories = survey.categories.map(
      ({ name, type, role }) => new CategoryWriter(draft, name, type, role === "label" ? survey.file : undefined),
    );
    this.booleans = survey.categories.filter(({ type, role }) => type === "boolean" && role !== "label");
    this.watched = survey.categories.filter(({ isNumeric, isUnproven }) => isNumeric || isUnproven);
    this.times = survey.times.map((column) => new TimeWriter(draft, column));
    if (survey.numbers.every(({ width, mark }) => width === undefined && mark !== ","))
      this.plainCells = Int32Array.from(survey.numbers, ({ cell }) => cell);
    this.missing = new Float64Array(survey.numbers.length);
    this.watches = survey.numbers.map(() => new NumberWatch());
    this.narrow = survey.numbers.flatMap(({ width }, i) => (width ? [] : i));
    this.rounded = new RoundedCells(draft);
  }

  read(row: Row): Fault | undefined {
    const fault = this.readCells(row);
    if (fault && this.survey.isShort) throw new WrongShortcut();
    return fault;
  }

  private readCells(row: Row): Fault | undefined {
    const { survey, numbers, starts, times, booleans, watched } = this;
    for (let i = 0; i < times.length; i++) {
      const finding = times[i].read(row);
      if (finding) return faultIn(row, times[i].column, finding);
    }
    for (let i = 0; i < survey.numbers.length; i++) {
      if (this.plainCells) i = readShortNumbers(row, this.plainCells, numbers, i);
      if (i === survey.numbers.length) break;
      const column = survey.numbers[i];
      if (column.width !== undefined) {
        const finding = this.readVector(row, column, starts[i], column.width);
        if (finding) return faultIn(row, column, finding);
        continue;
      }
      const value = readNumber(row, column.cell, column.mark);
      numbers[starts[i]] = value;
      if (Math.abs(value) >= NOT_NUMERIC) {
        return faultIn(row, column, value === NOT_NUMERIC ? notNumeric(row.text(column.cell), column) : INFINITE);
      }
    }
    for (let i = 0; i < watched.length; i++) {
      const column = watched[i];
      if (column.isUnproven) {
        const shape = shapeOf(row.bytes, row.starts[column.cell], row.ends[column.cell]);
        if (shape !== Shape.other && shape !== Shape.blank) throw new WrongShortcut();
      } else if (!isNumberOrBlank(row, column)) return faultIn(row, column, notNumeric(row.text(column.cell), column));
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
    const { survey } = this;
    const { errors } = survey;
    this.addNumbers(row);
    if (this.narrow.length > 0) this.keepRounded(row);
    for (let i = 0; i < this.times.length; i++) {
      this.times[i].add();
      // A time that is a number is counted with the numbers.
      if (survey.times[i].order) errors.see(row, survey.times[i]);
    }
    for (let i = 0; i < this.categories.length; i++) {
      const column = survey.categories[i];
      const text = respelled(row, column);
      if (text !== undefined) this.categories[i].addText(text);
      else if (errors.see(row, column)) this.categories[i].addBlank();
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
    const { warnings } = this.context;
    warnings.push(...survey.errors.takeWarnings());
    const categories = this.categories.map((category) => category.finish());
    const merges = categories.flatMap(({ merged }) => merged ?? []);
    if (merges.length > 0) warnings.push(located(abridged({ file: survey.file, detail: merges.join(" ") })));
    const times = this.times.map((time) => time.finish());
    const columns = survey.numbers.map(({ name, width = 1 }) => ({ name, width }));
    const numbers = this.matrix
      ? [{ columns, matrix: this.matrix.finish(), tallies: storeTallies(this.context.draft, watches) }]
      : [];
    const exact = numbers.length > 0 ? this.exactColumns(numbers[0].matrix) : new Map<number, ExactColumn>();
    const copies = [...exact.values()].flatMap(({ stored }) => stored ?? []);

    const byCell: ColumnReport[] = [];
    for (const [i, { cell }] of survey.times.entries()) byCell[cell] = times[i].report;
    for (const [i, { cell }] of survey.categories.entries()) byCell[cell] = categories[i].report;
    for (const [i, report] of numbers.flatMap((block) => describeNumbers(block, rows, watches, missing)).entries()) {
      byCell[survey.numbers[i].cell] = exact.get(i)?.report ?? report;
    }
    return {
      stored: {
        numbers,
        categories: categories.map(({ stored }) => stored),
        ...(times.length > 0 && { times: times.map(({ stored }) => stored) }),
        ...(copies.length > 0 && { exact: copies }),
      },
      report: Object.values(byCell),
      time: survey.times.find(({ role }) => role === "time")?.name,
      weight: survey.numbers.find(({ role, width }, i) => role === "weight" && !width && missing[i] < rows)?.name,
    };
  }

  /** Says what is wrong with the cell, if anything. */
  private readVector(row: Row, column: NumberColumn, start: number, width: number): string | undefined {
    const { cell } = column;
    const { numbers, vector } = this;
    if (readVector(row, cell, vector) && vector.length === width) {
      numbers.set(vector, start);
      return vector.includes(Infinity) || vector.includes(-Infinity) ? INFINITE : undefined;
    }
    numbers.fill(Number.NaN, start, start + width);
    const text = row.text(cell);
    // No flags are set in an empty list of them.
    if (column.role === "label" && text.trim() === "[]") numbers.fill(0, start, start + width);
    const isBlank = row.isBlank(cell) || meansMissing(text);
    return isBlank ? undefined : `is not a vector of ${counted(width, "number")}. ${wayOut(column)}`;
  }

  private keepRounded(row: Row): void {
    const { numbers, starts, rows } = this;
    // After rows 1, 2, 4, 8 and so on.
    if ((rows & (rows - 1)) === 0) this.narrow = this.narrow.filter((i) => this.mayBeNarrow(i));
    const { narrow } = this;
    for (let at = 0; at < narrow.length; at++) {
      const value = numbers[starts[narrow[at]]];
      if (Number.isNaN(value)) continue;
      const { cell, mark } = this.survey.numbers[narrow[at]];
      const exact = readExactNumber(row, cell, value, mark);
      if (exact !== value) this.rounded.add(narrow[at], rows - 1, exact);
    }
  }

  private mayBeNarrow(column: number): boolean {
    return this.missing[column] === this.rows || isNarrow(this.watches[column]);
  }

  /** By number column. A narrow one has no zeros, so even a sparse matrix holds each of its rows. */
  private exactColumns(matrix: StoredMatrix): Map<number, ExactColumn> {
    const restored = this.rounded.restore((i) => {
      if (!this.mayBeNarrow(i)) return undefined;
      const values = new Float64Array(this.rows);
      let row = 0;
      eachValue(matrix, this.numbers.length, this.starts[i], (value) => {
        values[row++] = value;
      });
      return values;
    });
    const { draft } = this.context;
    return new Map([...restored].map(([i, values]) => [i, storeExactly(draft, this.survey.numbers[i].name, values)]));
  }

  private addNumbers(row?: Row): void {
    const { numbers, missing, watches, starts } = this;
    this.rows++;
    this.matrix?.add(numbers);
    for (let i = 0, at = 0; i < watches.length; i++) {
      let hasBlank = false;
      for (; at < starts[i + 1]; at++) {
        if (Number.isNaN(numbers[at])) hasBlank = true;
        else watches[i].see(numbers[at]);
      }
      if (!hasBlank) continue;
      missing[i]++;
      if (row) this.survey.errors.see(row, this.survey.numbers[i]);
    }
  }
}
