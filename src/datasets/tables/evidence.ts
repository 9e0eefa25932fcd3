// What a column's cells could be, tallied in one pass so that the whole column is then read in one way.
import { meansMissing, numberIn } from "../../spec/cells.js";
import { totalCount } from "../../spec/sums.js";
import { isIsoShaped, readDate } from "./dates.js";
import { isZero, SHAPES, Shape, shapeOf } from "./numbers.js";
import type { ValueColumn } from "./roles.js";
import type { Row } from "./scanner.js";
import { spelledNumber } from "./spelled-numbers.js";
import { readVector } from "./vectors.js";

/** After this many words, a column that holds little else is looked at no further. */
const ENOUGH_WORDS = 1000;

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
  readonly words = new Tally();
  /** Numbers that are not as a program writes them. */
  spelled = 0;
  /** Zeros beyond those of Shape.zero, such as 0.0 or in vectors. */
  zeros = 0;

  constructor(readonly column: ValueColumn) {}

  get numbers(): number {
    return totalCount(this.shapes) - this.shapes[Shape.blank].count;
  }

  get filled(): number {
    return this.numbers + totalCount(this.dates.values()) + totalCount(this.vectors.values()) + this.words.count;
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
    return true;
  }

  private seeOther(row: Row, cell: number): boolean {
    const text = row.text(cell);
    if (row.isBlank(cell) || meansMissing(text)) this.shapes[Shape.blank].add(row, cell);
    else if (!this.seeDate(row, cell, text) && !this.seeNumber(row, cell, text)) {
      if (readVector(row, cell, vector)) {
        tallyIn(this.vectors, vector.length).add(row, cell);
        for (let i = 0; i < vector.length; i++) if (vector[i] === 0) this.zeros++;
      } else {
        this.words.add(row, cell);
        return this.words.count % ENOUGH_WORDS > 0 || 2 * this.words.count < this.filled;
      }
    }
    return true;
  }

  private seeDate(row: Row, cell: number, text: string): boolean {
    const dayFirst = readDate(text, "day-first");
    const monthFirst = isIsoShaped(text) ? dayFirst : readDate(text, "month-first");
    if (dayFirst === undefined && monthFirst === undefined) return false;
    const order = dayFirst === undefined ? "month-first" : monthFirst === undefined ? "day-first" : "open";
    tallyIn(this.dates, dayFirst === monthFirst ? "any" : order).add(row, cell);
    return true;
  }

  private seeNumber(row: Row, cell: number, text: string): boolean {
    const [point, comma] = [spelledNumber(text, "."), spelledNumber(text, ",")];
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
    if (readVector(row, cell, vector)) tallyIn(this.numberVectors, vector.length).add(row, cell);
    return true;
  }
}
