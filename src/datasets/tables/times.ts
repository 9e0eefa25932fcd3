import { meansMissing } from "../../spec/cells.js";
import type { ColumnReport } from "../../spec/report.js";
import { uselessness } from "../columns/useless.js";
import type { ArrayWriter } from "../store/array-files.js";
import type { Draft } from "../store/draft.js";
import type { StoredColumns } from "../store/manifest.js";
import { AS_CATEGORY } from "./conventions.js";
import { dateOfNumber, readDate } from "./dates.js";
import type { Row } from "./row.js";
import { spelledNumber } from "./spelled-numbers.js";
import type { TimeColumn } from "./survey.js";

const ZERO = 0x30;
/** A double holds any integer of this many digits. */
const EXACT_DIGITS = 15;

/** A cell of nothing but digits, read without making a string of it. NaN for any other. */
function plainInteger({ bytes, starts, ends }: Row, cell: number): number {
  const length = ends[cell] - starts[cell];
  if (length === 0 || length > EXACT_DIGITS) return Number.NaN;
  let value = 0;
  for (let at = starts[cell]; at < ends[cell]; at++) {
    const digit = bytes[at] - ZERO;
    if (digit < 0 || digit > 9) return Number.NaN;
    value = 10 * value + digit;
  }
  return value;
}

export function describeDates(name: string, rows: number, missing: number, hasOneValue: boolean): ColumnReport {
  const use = uselessness(rows, missing, hasOneValue);
  return { name, type: "date", width: 1, missing, ...(hasOneValue && { distinct: 1 }), ...use };
}

/** Stores a column of times exactly. As with a ValueWriter, a row is first read, and added if all else is good. */
export class TimeWriter {
  private readonly values: ArrayWriter<Float64Array>;
  private value = Number.NaN;
  private missing = 0;
  private earliest = Infinity;
  private latest = -Infinity;

  constructor(
    draft: Draft,
    readonly column: TimeColumn,
  ) {
    this.values = draft.writer<Float64Array>("times", Float64Array);
  }

  /** Says what is wrong with the cell, if anything. */
  read(row: Row): string | undefined {
    const { cell, order, mark, type } = this.column;
    this.value = order ? Number.NaN : plainInteger(row, cell);
    if (!Number.isNaN(this.value)) return undefined;
    const text = row.text(cell);
    const time = order ? readDate(text, order) : undefined;
    this.value = time ?? Number.NaN;
    if (time !== undefined || row.isBlank(cell) || meansMissing(text)) return undefined;
    const number = Number(!order && /^\d+$/.test(text) ? text : spelledNumber(text, mark)?.plain);
    this.value = !order ? number : type === "date" ? (dateOfNumber(number) ?? Number.NaN) : Number.NaN;
    if (Number.isFinite(this.value)) return undefined;
    const isDate = (readDate(text, "day-first") ?? readDate(text, "month-first")) !== undefined;
    if (order && isDate) return `is not ${order}, as the other dates are. Write all alike, such as 2024-03-01.`;
    const fix = "Write all like 2024-03-01 or 2024-03-01T09:30:00Z";
    if (type) return `is not a time. ${fix}.`;
    if (!isDate && !Number.isFinite(number)) return `is not a time. Correct it, leave it blank, or ${AS_CATEGORY}.`;
    return `mixes numbers and dates. ${fix}, or give the column the type "date" to read numbers as dates.`;
  }

  /** Adds the row that was read last. */
  add(): void {
    const { value } = this;
    if (value < this.earliest) this.earliest = value;
    if (value > this.latest) this.latest = value;
    if (Number.isNaN(value)) this.missing++;
    this.values.push(value);
  }

  addBlank(): void {
    this.value = Number.NaN;
    this.add();
  }

  finish(): { stored: NonNullable<StoredColumns["times"]>[number]; report: ColumnReport } {
    const { missing, values, earliest, latest } = this;
    const { name } = this.column;
    return {
      stored: { name, values: values.finish() },
      report: describeDates(name, values.length, missing, earliest === latest),
    };
  }
}
