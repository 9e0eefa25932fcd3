// A first pass over a table. Seeing every cell before choosing types and a layout means that a late word or a late
// 2.5 cannot be misread, and that sparse numbers are never written dense.

import { layoutFor } from "../columns/matrix.js";
import type { ImportContext, InputFile } from "../context.js";
import { located, quoted, refusal } from "../refusals.js";
import type { StoredMatrix } from "../store/manifest.js";
import { commonWidth, type Kind, kindOf } from "./column-kinds.js";
import { Conventions } from "./conventions.js";
import type { DateOrder } from "./dates.js";
import { ErrorCells } from "./error-cells.js";
import { Evidence } from "./evidence.js";
import { Shape } from "./numbers.js";
import type { ValueColumn } from "./roles.js";
import type { Row } from "./row.js";
import { isPlain, SHORTCUT_ROWS } from "./shortcut.js";
import type { DeclaredTypes } from "./sources/source.js";
import { type DecimalMark, DURATION } from "./spelled-numbers.js";
import type { Table } from "./table.js";

export interface NumberColumn extends ValueColumn {
  /** Of a vector. */
  width?: number;
  mark?: DecimalMark;
}

export interface WordColumn extends ValueColumn {
  /** Of a label whose numbers are spelled for people, and are to be stored plainly. */
  mark?: DecimalMark;
  /** Of a label of numbers: any other cell is refused. */
  isNumeric?: boolean;
  /** Only its first words were seen, and no number may follow. */
  isUnproven?: boolean;
}

/** Dates, with an `order`; or the numbers of a time column, which is also a NumberColumn. */
export interface TimeColumn extends ValueColumn {
  order?: DateOrder;
  mark: DecimalMark;
}

export interface Survey {
  file: string;
  /** Counted as the rows are stored, by all the writers that share the survey. */
  errors: ErrorCells;
  numbers: NumberColumn[];
  /** Categories, booleans and text, which are stored alike. */
  categories: WordColumn[];
  /** The one with the time role is first. */
  times: TimeColumn[];
  layout: StoredMatrix["layout"];
  /** Only the first rows were seen, and the numbers must go on being plain. */
  isShort: boolean;
}

interface SurveyedTable extends Pick<Table, "rows" | "delimiter"> {
  file: InputFile & DeclaredTypes;
}

/** A label of lists is a vector if they are flags or measurements of one width, and otherwise a set of labels. */
function labelWidth(file: string, evidence: Evidence): number | undefined {
  const { lists, filled, emptyLists, column, listsHoldFractions, listsHoldOnlyBits } = evidence;
  const { width, count } = commonWidth(evidence);
  if (column.type || !lists.first || lists.count < filled || width === 1) return undefined;
  const isEven = count === filled && emptyLists === 0;
  // Lists that hold only 0 and 1 are flags, even if a few are cut short.
  if (listsHoldFractions || (listsHoldOnlyBits && (isEven || width > 2))) return width;
  if (!isEven) return undefined;
  const detail =
    `${quoted(lists.first.value)} in ${quoted(column.name)} may be a set of classes or ${width} numbers to predict. ` +
    `Write a set as "3|7". For numbers, give the column another header, and name it in a job's task.target.`;
  throw refusal("ambiguous-label", { file, ...lists.first, column: column.name, detail });
}

function dayWarning(file: string, { column, shapes }: Evidence): string {
  const { line, value = "" } = shapes.find(({ first }, shape) => first && shape !== Shape.blank)?.first ?? {};
  const finding = `${quoted(value)} and the other numbers in ${quoted(column.name)} are read as dates`;
  return located({
    file,
    line,
    detail: `${finding}. If they are not, give the column the type "number" in the options.`,
  });
}

/** A header such as "time" may stand over words, or over times of day, which put no rows in order. */
function timelessWarnings(file: string, { column, words, units }: Evidence): string[] {
  const first = words.first ?? units.get(DURATION)?.first;
  if (column.role !== "time" || column.type || !first) return [];
  const finding = `${quoted(first.value)} in ${quoted(column.name)} is not a date, so the column is not the time`;
  return [located({ file, line: first.line, detail: `${finding}. Name the time's column in the options.` })];
}

async function gatherEvidence(
  table: SurveyedTable,
  all: Evidence[],
  mayStop: boolean,
): Promise<{ rows: number; isShort: boolean }> {
  let open = all.filter((evidence) => !evidence.column.type || evidence.column.role === "label" || kindOf(evidence));
  let rows = 0;
  let isShort = false;
  const isDone = (): boolean => isShort || open.length === 0;
  const see = (row: Row): void => {
    if (isShort) return;
    for (let i = open.length - 1; i >= 0; i--) if (!open[i].see(row)) open = open.toSpliced(i, 1);
    isShort = ++rows === SHORTCUT_ROWS && mayStop && isPlain(open, rows);
  };
  if (!isDone()) await table.rows(see, undefined, isDone);
  return { rows, isShort };
}

export async function surveyColumns(
  context: Pick<ImportContext, "options" | "warnings" | "shortcut">,
  table: SurveyedTable,
  columns: ValueColumn[],
): Promise<Survey> {
  const file = table.file.name;
  const declared = table.file.source?.declaredTypes ?? table.file.declaredTypes ?? [];
  const all = columns.map((column) => new Evidence(column, context.shortcut));
  const mayStop = context.shortcut === true && context.options.decimal !== "," && table.delimiter !== ";";
  const { rows, isShort } = await gatherEvidence(table, all, mayStop);
  const kinds = all.map((evidence) => kindOf(evidence, declared[evidence.column.cell]));
  const ofKind = (kind: Kind): Evidence[] =>
    all.filter(({ column }, i) => kinds[i] === kind && column.role !== "label");
  const conventions = new Conventions(context.options, file, table.delimiter, ofKind("number"), ofKind("date"));

  const survey: Omit<Survey, "layout"> = {
    file,
    errors: new ErrorCells(file),
    numbers: [],
    categories: [],
    times: [],
    isShort,
  };
  let cells = 0;
  let zeros = 0;
  function addNumbers(evidence: Evidence, width?: number, mark?: DecimalMark): void {
    survey.numbers.push({ ...evidence.column, width, mark: isShort ? undefined : mark });
    cells += rows * (width ?? 1);
    zeros += evidence.shapes[Shape.zero].count + evidence.zeros;
  }
  const addTime = (time: TimeColumn): number => survey.times[time.role === "time" ? "unshift" : "push"](time);

  for (const [i, evidence] of all.entries()) {
    const { column, filled, isUnproven } = evidence;
    const isPlainNumber = declared[column.cell] === "number";
    const areDays = evidence.mayBeDays && evidence.numbers > 0 && kinds[i] === "number" && column.role !== "weight";
    if (column.role === "label") {
      const width = labelWidth(file, evidence);
      const isNumeric = kinds[i] === "number" && filled > 0 && evidence.emptyLists === 0;
      const isSpelled = (isNumeric || (column.type && evidence.numbers === filled)) && !isPlainNumber;
      const mark = isSpelled ? conventions.labelMarkOf(evidence, isNumeric) : undefined;
      if (width) addNumbers(evidence, width);
      else survey.categories.push({ ...column, mark, isNumeric, isUnproven });
    } else if (kinds[i] === undefined) {
      survey.categories.push({ ...column, isUnproven });
      context.warnings.push(...timelessWarnings(file, evidence));
    } else if (kinds[i] === "date" || areDays) {
      const mark = evidence.shapes[Shape.comma].count > 0 ? "," : ".";
      if (areDays) context.warnings.push(dayWarning(file, evidence));
      addTime({ ...column, type: areDays ? "date" : column.type, order: conventions.orderOf(evidence), mark });
    } else if (kinds[i] === "vector") addNumbers(evidence, commonWidth(evidence).width);
    else {
      const mark = isPlainNumber ? "." : conventions.markOf(evidence);
      addNumbers(evidence, undefined, mark);
      if (evidence.units.has(DURATION) && !column.named) context.warnings.push(...timelessWarnings(file, evidence));
      else if (column.role === "time" && filled > 0) addTime({ ...column, mark });
    }
  }
  return { ...survey, layout: layoutFor(cells - zeros, cells) };
}
