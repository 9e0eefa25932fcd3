// Settles what single cells leave open, a decimal mark or the order of day and month: by the column's other cells, then
// by the options, the table's other columns and its delimiter. What is still open is refused.
import type { Problem } from "../../spec/problem.js";
import { totalCount } from "../../spec/sums.js";
import type { ImportContext } from "../context.js";
import { located, quoted, refusal } from "../refusals.js";
import type { DateOrder } from "./dates.js";
import type { Evidence, Sighting } from "./evidence.js";
import { Shape } from "./numbers.js";
import type { DecimalMark } from "./spelled-numbers.js";

const AS_CATEGORY = 'give the column the type "category" in the options';

function shownMark({ shapes }: Evidence): DecimalMark | undefined {
  const [points, commas] = [shapes[Shape.point].count, shapes[Shape.comma].count];
  return points + commas === 0 ? undefined : points >= commas ? "." : ",";
}

function shownOrder({ dates }: Evidence): DateOrder | undefined {
  const [days, months] = [dates.get("day-first")?.count ?? 0, dates.get("month-first")?.count ?? 0];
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
    private readonly context: Pick<ImportContext, "options" | "warnings">,
    private readonly file: string,
    private readonly delimiter: string | undefined,
    numbers: Evidence[],
    dates: Evidence[],
  ) {
    const { decimal, dateOrder } = context.options;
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
    const [point, comma] = [shapes[Shape.openPoint].first, shapes[Shape.openComma].first];
    // As in 950 and "1,200", between commas.
    if (this.delimiter === "," && !point && shapes[Shape.whole].count > 0) return ".";
    const open = comma ?? (units.size > 0 && !units.has("%") ? point : undefined);
    const fix = 'Set the option decimal to "." or ",", whichever stands before the decimals';
    if (open)
      throw this.refuse(
        "ambiguous-number",
        evidence,
        open,
        `may have decimals or thousands. ${fix}, or ${AS_CATEGORY}.`,
      );
    if (point && this.delimiter === ";") {
      const detail = `${quoted(point.value)} in ${quoted(evidence.column.name)} is read with a decimal point. If the point parts thousands, set the option decimal to ",".`;
      this.context.warnings.push(located({ file: this.file, line: point.line, detail }));
    }
    return ".";
  }

  /** Of a label that is all numbers. Nothing leaves its cells as typed, since "1,2" may name a class. */
  labelMarkOf(evidence: Evidence): DecimalMark | undefined {
    const { shapes, spelled, units } = evidence;
    const shown = shownMark(evidence);
    const mark = shown === "." ? shown : (this.tableMark ?? this.delimiterMark);
    if (units.size > 1 || shapes[mark === "," ? Shape.point : Shape.comma].count > 0) return undefined;
    return mark === "," || spelled + shapes[Shape.openComma].count > 0 ? mark : undefined;
  }

  orderOf(evidence: Evidence): DateOrder {
    const order = shownOrder(evidence) ?? this.tableOrder;
    const open = evidence.dates.get("open")?.first;
    if (order || !open) return order ?? "day-first";
    const finding = "may have the day or the month first, and no other date tells.";
    const fix = 'Set the option dateOrder to "day-first" or "month-first".';
    throw this.refuse("ambiguous-date", evidence, open, `${finding} ${fix}`);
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
    const odd = ([...units.values()][1] ?? (hasBare ? units.get("%") : undefined))?.first;
    if (!odd) return;
    const finding = `is not in the unit of the other cells. Write all in one unit, or ${AS_CATEGORY}.`;
    throw this.refuse("ambiguous-number", evidence, odd, finding);
  }

  private refuse(code: string, { column: { name } }: Evidence, sighting: Sighting, finding: string): Problem {
    const detail = `${quoted(sighting.value)} in ${quoted(name)} ${finding}`;
    return refusal(code, { file: this.file, ...sighting, column: name, detail });
  }
}
