// What a column's cells could be, tallied in one pass so that the whole column is then read in one way.

import { isSpreadsheetError, LABEL_SEPARATOR, meansMissing, numberIn } from "../../spec/cells.js";
import { totalCount } from "../../spec/sums.js";
import { isDateHeader, isIsoShaped, lacksCentury, mayBeDay, readDate } from "./dates.js";
import { isZero, SHAPES, Shape, shapeOf } from "./numbers.js";
import type { ValueColumn } from "./roles.js";
import type { Row } from "./row.js";
import { isBound, spelledNumber } from "./spelled-numbers.js";
import { readVector } from "./vectors.js";

/** After this many words, a column that holds little else is looked at no further. */
const ENOUGH_WORDS = 1000;
/** As many different words as may all stand for "not measured". */
const FEW_WORDS = 5;
/** More different numbers than a column of codes or grades has. */
const MANY_NUMBERS = 20;

export interface Sighting {
  line: number;
  value: string;
}

/** The cells of one sort, and the first of them. */
export class Tally {
  count = 0;
  first?: Sighting;

  add(row: Row, cell: number): void {
    if (this.count++ === 0) this.first = { line: row.line, value: row.text(cell) };
  }
}

function tallyIn<Key>(tallies: Map<Key, Tally>, key: Key): Tally {
  const tally = tallies.get(key) ?? new Tally();
  tallies.set(key, tally);
  return tally;
}

const vector: number[] = [];

export class Evidence {
  /** By Shape. A number that is spelled for people counts under the shape of its digits. */
  readonly shapes = Array.from({ length: SHAPES }, () => new Tally());
  /** Numbers with a currency or percent sign. */
  readonly units = new Map<string, Tally>();
  /** By the order that a date can be read in: "any" gives one date, and "open" gives two. */
  readonly dates = new Map<"any" | "open" | "day-first" | "month-first", Tally>();
  /** By width, the cells that are vectors and not numbers. */
  readonly vectors = new Map<number, Tally>();
  /** By width, the spelled numbers that are vectors too, as "100 200" is. */
  readonly numberVectors = new Map<number, Tally>();
  /** Dates whose two-digit year may be of either century. */
  readonly shortYears = new Tally();
  /** Cells such as >10000. */
  readonly bounds = new Tally();
  readonly words = new Tally();
  /** The vectors in brackets, and whether any holds a fraction, or a value other than 0 and 1. */
  readonly lists = new Tally();
  listsHoldFractions = false;
  listsHoldOnlyBits = true;
  /** Blanks that are `[]`, and those that are a spreadsheet's errors. */
  emptyLists = 0;
  errors = 0;
  /** Some word is such as "1|2". */
  holdsSets = false;
  /** The header speaks of dates, and every plain number so far could be one. */
  mayBeDays: boolean;
  /** The first few different ones. Single digits are not among the numbers, since wide tables are full of them. */
  private readonly someWords = new Set<string>();
  private readonly someNumbers = new Set<string>();
  /** Numbers that are not as a program writes them. */
  spelled = 0;
  /** Zeros beyond those of Shape.zero, such as 0.0 or in vectors. */
  zeros = 0;

  /** With `mayStop`, a column of a few words over and over is not read to its end. */
  constructor(
    readonly column: ValueColumn,
    private readonly mayStop = false,
  ) {
    this.mayBeDays = !column.type && column.role !== "label" && isDateHeader(column.name);
  }

  get numbers(): number {
    return totalCount(this.shapes) - this.shapes[Shape.blank].count;
  }

  get filled(): number {
    return this.numbers + totalCount([...this.dates.values(), ...this.vectors.values(), this.bounds, this.words]);
  }

  get hasFewWords(): boolean {
    return this.someWords.size <= FEW_WORDS;
  }

  /** Bounds count too. */
  get hasManyNumbers(): boolean {
    return this.someNumbers.size > MANY_NUMBERS;
  }

  /** As measurements do, and grades or versions do not. */
  get numbersMostlyDiffer(): boolean {
    return this.someNumbers.size >= 0.75 * this.numbers;
  }

  get hasFractions(): boolean {
    return totalCount(this.shapes.slice(Shape.point)) > 0;
  }

  /** It was left as one of words, though numbers further down would make them a column of numbers with gaps. */
  get isUnproven(): boolean {
    return this.mayStop && this.hasFewWords && this.words.count === ENOUGH_WORDS && this.filled === ENOUGH_WORDS;
  }

  /** False once the column is surely one of words. */
  see(row: Row): boolean {
    const { cell } = this.column;
    const { bytes } = row;
    const start = row.starts[cell];
    const end = row.ends[cell];
    // Wide tables are nearly all zeros.
    const shape = end - start === 1 && bytes[start] === 0x30 ? Shape.zero : shapeOf(bytes, start, end);
    if (shape === Shape.other) return this.seeOther(row, cell);
    this.shapes[shape].add(row, cell);
    if (shape > Shape.whole && isZero(bytes, start, end)) this.zeros++;
    if (this.mayBeDays && shape !== Shape.blank) this.mayBeDays = mayBeDay(Number(row.text(cell).replace(",", ".")));
    if (end - start > 1 && shape !== Shape.zero && !this.hasManyNumbers) this.someNumbers.add(row.text(cell));
    return true;
  }

  private seeOther(row: Row, cell: number): boolean {
    const text = row.text(cell);
    if (this.someWords.has(text)) return this.seeWord(row, cell, text);
    if (row.isBlank(cell) || meansMissing(text)) {
      this.shapes[Shape.blank].add(row, cell);
      if (text.trim() === "[]") this.emptyLists++;
      if (isSpreadsheetError(text)) this.errors++;
      return true;
    }
    const isKnown =
      this.seeDate(row, cell, text) ||
      this.seeNumber(row, cell, text) ||
      this.seeBound(row, cell, text) ||
      this.seeVector(row, cell, text);
    return isKnown || this.seeWord(row, cell, text);
  }

  private seeWord(row: Row, cell: number, text: string): boolean {
    const { words } = this;
    words.add(row, cell);
    if (this.hasFewWords) this.someWords.add(text);
    this.holdsSets ||= text.includes(LABEL_SEPARATOR);
    if (words.count % ENOUGH_WORDS > 0) return true;
    return this.hasFewWords ? !this.isUnproven : 2 * words.count < this.filled;
  }

  private seeBound(row: Row, cell: number, text: string): boolean {
    if (!isBound(text)) return false;
    this.bounds.add(row, cell);
    if (!this.hasManyNumbers) this.someNumbers.add(text);
    return true;
  }

  private seeVector(row: Row, cell: number, text: string): boolean {
    if (!readVector(row, cell, vector)) return false;
    tallyIn(this.vectors, vector.length).add(row, cell);
    for (let i = 0; i < vector.length; i++) if (vector[i] === 0) this.zeros++;
    if (this.column.role === "label" && text.trimStart().startsWith("[")) {
      this.lists.add(row, cell);
      const known = vector.filter((value) => !Number.isNaN(value));
      this.listsHoldFractions ||= !known.every(Number.isInteger);
      this.listsHoldOnlyBits &&= known.every((value) => value === 0 || value === 1);
    }
    return true;
  }

  private seeDate(row: Row, cell: number, text: string): boolean {
    const dayFirst = readDate(text, "day-first");
    const monthFirst = isIsoShaped(text) ? dayFirst : readDate(text, "month-first");
    if (dayFirst === undefined && monthFirst === undefined) return false;
    const order = dayFirst === undefined ? "month-first" : monthFirst === undefined ? "day-first" : "open";
    tallyIn(this.dates, dayFirst === monthFirst ? "any" : order).add(row, cell);
    if (lacksCentury(text, dayFirst ?? monthFirst ?? 0)) this.shortYears.add(row, cell);
    return true;
  }

  private seeNumber(row: Row, cell: number, text: string): boolean {
    const point = spelledNumber(text, ".");
    const comma = spelledNumber(text, ",");
    const number = point ?? comma;
    if (!number && numberIn(text) === undefined) return false;
    let shape: number = Shape.whole;
    if (number && (!point || !comma)) shape = point ? Shape.point : Shape.comma;
    else if (point?.plain !== comma?.plain) {
      // Dollars and pounds are written with a decimal point.
      shape = /[$£]\s?\d/.test(text) ? Shape.point : text.includes(",") ? Shape.openComma : Shape.openPoint;
    }
    this.shapes[shape].add(row, cell);
    if (number?.unit) tallyIn(this.units, number.unit).add(row, cell);
    if (numberIn(text) === undefined) this.spelled++;
    this.mayBeDays &&= mayBeDay(Number(text));
    if (!this.hasManyNumbers) this.someNumbers.add(text);
    if (readVector(row, cell, vector)) tallyIn(this.numberVectors, vector.length).add(row, cell);
    return true;
  }
}
