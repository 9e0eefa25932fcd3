// Settles what single cells leave open, a decimal mark or the order of day and month: by the column's other cells, then
// by the options, the table's other columns and its delimiter. What is still open is refused.
import type { DatasetOptions } from "../../spec/dataset-options.js";
import type { Problem } from "../../spec/problem.js";
import { totalCount } from "../../spec/sums.js";
import { quoted, refusal } from "../refusals.js";
import { type DateOrder, isDotted } from "./dates.js";
import type { Evidence, Sighting } from "./evidence.js";
import { Shape } from "./numbers.js";
import { type DecimalMark, DURATION } from "./spelled-numbers.js";

export const AS_CATEGORY = 'give the column the type "category" in the options';

function shownMark({ shapes }: Evidence): DecimalMark | undefined {
  const points = shapes[Shape.point].count;
  const commas = shapes[Shape.comma].count;
  return points + commas === 0 ? undefined : points >= commas ? "." : ",";
}

function shownOrder({ dates }: Evidence): DateOrder | undefined {
  const days = dates.get("day-first")?.count ?? 0;
  const months = dates.get("month-first")?.count ?? 0;
  return days + months === 0 ? undefined : days >= months ? "day-first" : "month-first";
}

function unanimous<T>(votes: (T | undefined)[]): T | undefined {
  const cast = new Set(votes.filter((vote) => vote !== undefined));
  return cast.size === 1 ? [...cast][0] : undefined;
}

export class Conventions {
  private readonly tableMark?: DecimalMark;
  private readonly tableOrder?: DateOrder;
  private readonly hasPoints: boolean;
  /** Semicolons part the cells where the comma is taken, unless some numbers have what may be a decimal point. */
  private readonly delimiterMark?: DecimalMark;

  constructor(
    { decimal, dateOrder }: DatasetOptions,
    private readonly file: string,
    private readonly delimiter: string | undefined,
    numbers: Evidence[],
    dates: Evidence[],
  ) {
    this.tableMark = decimal ?? unanimous(numbers.map(shownMark));
    this.tableOrder = dateOrder ?? unanimous(dates.map(shownOrder));
    this.hasPoints = numbers.some(({ shapes }) => shapes[Shape.point].count + shapes[Shape.openPoint].count > 0);
    if (delimiter === ";" && !this.hasPoints) this.delimiterMark = ",";
  }

  /** Cells that need the other mark are left to be refused by line. */
  markOf(evidence: Evidence): DecimalMark {
    const { shapes, units } = evidence;
    this.checkUnits(evidence);
    const shown = shownMark(evidence);
    if (shown === "," && this.hasPoints) this.checkPairs(evidence);
    const mark = shown ?? this.tableMark ?? this.delimiterMark;
    if (mark) return mark;
    const point = shapes[Shape.openPoint].first;
    const comma = shapes[Shape.openComma].first;
    // As in 950 and "1,200", between commas.
    if (this.delimiter === "," && !point && shapes[Shape.whole].count > 0) return ".";
    const mayPartThousands = this.delimiter === ";" || (units.size > 0 && !units.has("%"));
    const open = comma ?? (mayPartThousands ? point : undefined);
    if (open) throw this.openMark(evidence, open);
    return ".";
  }

  /**
   * Of a label of numbers. Nothing leaves its cells as typed, since "1,2" may name a class. That will not do for what
   * are surely measurements.
   */
  labelMarkOf(evidence: Evidence, isUntyped: boolean): DecimalMark | undefined {
    const { shapes, spelled, units, hasManyNumbers } = evidence;
    if (isUntyped && hasManyNumbers) {
      const mark = this.markOf(evidence);
      return mark === "," || spelled + shapes[Shape.openComma].count > 0 ? mark : undefined;
    }
    const shown = shownMark(evidence);
    const mark = shown === "." ? shown : (this.tableMark ?? this.delimiterMark);
    if (units.size > 1 || units.has(DURATION) || shapes[mark === "," ? Shape.point : Shape.comma].count > 0) {
      return undefined;
    }
    return mark === "," || spelled + shapes[Shape.openComma].count > 0 ? mark : undefined;
  }

  orderOf(evidence: Evidence): DateOrder {
    const short = evidence.shortYears.first;
    if (short)
      throw this.refuse("ambiguous-date", evidence, short, "may be in either century. Write the year in full.");
    const order = shownOrder(evidence) ?? this.tableOrder;
    const open = evidence.dates.get("open")?.first;
    if (order || !open) return order ?? "day-first";
    // Wherever commas mark decimals, dotted dates start with the day.
    if (isDotted(open.value) && (this.tableMark === "," || this.delimiter === ";")) return "day-first";
    const finding = "may have the day or the month first, and no other date tells.";
    const fix = 'Set the option dateOrder to "day-first" or "month-first".';
    throw this.refuse("ambiguous-date", evidence, open, `${finding} ${fix}`);
  }

  private openMark(evidence: Evidence, open: Sighting): Problem {
    const fix = 'Set the option decimal to "." or ",", whichever stands before the decimals';
    return this.refuse(
      "ambiguous-number",
      evidence,
      open,
      `may have decimals or thousands. ${fix}, or ${AS_CATEGORY}.`,
    );
  }

  /** Every cell is like "1,5", and other columns have decimal points. */
  private checkPairs(evidence: Evidence): void {
    const { first } = evidence.shapes[Shape.comma];
    const isSettled = evidence.column.type || evidence.spelled > 0 || this.delimiter === ";" || this.tableMark === ",";
    if (!first || isSettled || evidence.shapes[Shape.comma].count < evidence.numbers) return;
    const finding = "may be one number or two, as other columns have decimal points.";
    throw this.refuse(
      "ambiguous-number",
      evidence,
      first,
      `${finding} Give the column the type "number" or "vector" in the options.`,
    );
  }

  /** A bare amount may stand among dollars, but a bare 5 among percentages could mean 5% or 500%. */
  private checkUnits(evidence: Evidence): void {
    const { units, shapes, numbers, zeros } = evidence;
    const hasBare = totalCount(units.values()) + shapes[Shape.zero].count + zeros < numbers;
    const odd = ([...units.values()][1] ?? (hasBare ? (units.get("%") ?? units.get(DURATION)) : undefined))?.first;
    if (!odd) return;
    const finding = `is not in the unit of the other cells. Write all in one unit, or ${AS_CATEGORY}.`;
    throw this.refuse("ambiguous-number", evidence, odd, finding);
  }

  private refuse(code: string, { column: { name } }: Evidence, sighting: Sighting, finding: string): Problem {
    const detail = `${quoted(sighting.value)} in ${quoted(name)} ${finding}`;
    return refusal(code, { file: this.file, ...sighting, column: name, detail });
  }
}
