// A first pass over a table. Seeing every cell before choosing types and a layout means that a late word or a late
// 2.5 cannot be misread, and that sparse numbers are never written dense.
import { totalCount } from "../../spec/sums.js";
import { layoutFor } from "../columns/matrix.js";
import type { ImportContext } from "../context.js";
import { counted, listed, located, quoted } from "../refusals.js";
import type { StoredMatrix } from "../store/manifest.js";
import { Conventions } from "./conventions.js";
import type { DateOrder } from "./dates.js";
import { Evidence, type Tally } from "./evidence.js";
import { Shape } from "./numbers.js";
import type { ValueColumn } from "./roles.js";
import type { Row } from "./scanner.js";
import { isPlain, SHORTCUT_ROWS } from "./shortcut.js";
import type { DecimalMark } from "./spelled-numbers.js";
import type { Table } from "./table.js";

const MAX_STRAY_WARNINGS = 10;

export interface NumberColumn extends ValueColumn {
  /** Of a vector. */
  width?: number;
  mark?: DecimalMark;
}

export interface WordColumn extends ValueColumn {
  /** Of a label whose numbers are spelled for people, and are to be stored plainly. */
  mark?: DecimalMark;
}

/** Dates, with an `order`; or the numbers of a time column, which is also a NumberColumn. */
export interface TimeColumn extends ValueColumn {
  order?: DateOrder;
  mark: DecimalMark;
}

export interface Survey {
  numbers: NumberColumn[];
  /** Categories, booleans and text, which are stored alike. */
  categories: WordColumn[];
  /** The one with the time role is first. */
  times: TimeColumn[];
  layout: StoredMatrix["layout"];
  /** Only the first rows were seen, and the numbers must go on being plain. */
  isShort: boolean;
}

type Kind = "number" | "date" | "vector";
type SurveyedTable = Pick<Table, "file" | "rows" | "delimiter">;

/** The commonest width, and the cells that have it. "1,5" counts for 2. */
function commonWidth({ vectors, numberVectors, shapes }: Evidence): { width: number; count: number } {
  const pairs = shapes[Shape.comma].count + shapes[Shape.openComma].count;
  const countOf = (width: number): number =>
    (vectors.get(width)?.count ?? 0) + Math.max(numberVectors.get(width)?.count ?? 0, width === 2 ? pairs : 0);
  const widths = [...vectors.keys(), ...numberVectors.keys(), 2].map((width) => ({ width, count: countOf(width) }));
  return widths.reduce((best, next) => (next.count > best.count ? next : best));
}

/** What most cells are, words aside, and how many are not. */
function likeliest(evidence: Evidence): { kind: Kind; strays: number } {
  const { numbers, filled } = evidence;
  if (numbers === filled) return { kind: "number", strays: 0 };
  const dates = totalCount(evidence.dates.values());
  const vectors = evidence.column.role === "time" ? 0 : commonWidth(evidence).count;
  const most = Math.max(numbers, dates, vectors);
  return { kind: dates === most ? "date" : numbers === most ? "number" : "vector", strays: filled - most };
}

/** Nothing for a column of words. */
function kindOf(evidence: Evidence): Kind | undefined {
  const { type, role, named } = evidence.column;
  if (type) return type === "number" || type === "date" || type === "vector" ? type : undefined;
  if (named && role === "weight") return "number";
  const { kind, strays } = likeliest(evidence);
  return strays === 0 || named ? kind : undefined;
}

/** Of a column that a few cells keep from being numbers, dates or vectors, or that was taken for the time. */
function strayWarning(file: string, evidence: Evidence): string | undefined {
  const { column, words, dates, vectors, shapes, filled } = evidence;
  const { kind, strays } = likeliest(evidence);
  const isFew = strays <= Math.max(1, filled / 10) && 2 * strays < filled;
  if (column.type || !(isFew || column.role === "time")) return undefined;
  const { width } = commonWidth(evidence);
  const others: Tally[] = [
    words,
    ...(kind === "date" ? [] : dates.values()),
    ...[...vectors].flatMap(([own, tally]) => (kind === "vector" && own === width ? [] : tally)),
    ...(kind === "number" ? [] : shapes.filter((_, shape) => shape !== Shape.blank)),
  ];
  const [{ line, value }] = others.flatMap(({ first }) => first ?? []).sort((a, b) => a.line - b.line);
  const finding = `${quoted(value)} in ${quoted(column.name)} is not a ${kind === "vector" ? `vector of ${width}` : kind}`;
  const outcome = `so the column is kept as a category${column.role === "time" ? ", and not as the time" : ""}`;
  const fix = isFew
    ? `Correct or blank ${strays === 1 ? "this cell" : `all ${counted(strays, "such cell")}`}`
    : "Write all as numbers or all as dates";
  return located({ file, line, detail: `${finding}, ${outcome}. ${fix}.` });
}

function strayWarnings(file: string, columns: Evidence[]): string[] {
  const found = columns.flatMap((evidence) => {
    const warning = strayWarning(file, evidence);
    return warning ? { warning, name: evidence.column.name } : [];
  });
  const others = found.slice(MAX_STRAY_WARNINGS).map(({ name }) => name);
  const shown = found.slice(0, MAX_STRAY_WARNINGS).map(({ warning }) => warning);
  return others.length > 0 ? [...shown, `${file}: a few cells also make categories of ${listed(others)}.`] : shown;
}

async function gatherEvidence(
  table: SurveyedTable,
  all: Evidence[],
  mayStop: boolean,
): Promise<{ rows: number; isShort: boolean }> {
  let open = all.filter((evidence) => !evidence.column.type || evidence.column.role === "label" || kindOf(evidence));
  let [rows, isShort] = [0, false];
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
  const all = columns.map((column) => new Evidence(column));
  const mayStop = context.shortcut === true && context.options.decimal !== "," && table.delimiter !== ";";
  const { rows, isShort } = await gatherEvidence(table, all, mayStop);
  const kinds = all.map(kindOf);
  const ofKind = (kind?: Kind): Evidence[] => all.filter((_, i) => kinds[i] === kind);
  const conventions = new Conventions(context, file, table.delimiter, ofKind("number"), ofKind("date"));
  context.warnings.push(...strayWarnings(file, ofKind(undefined)));

  const survey: Omit<Survey, "layout"> = { numbers: [], categories: [], times: [], isShort };
  let [cells, zeros] = [0, 0];
  for (const [i, evidence] of all.entries()) {
    const { column, numbers, filled } = evidence;
    const addTime = (time: TimeColumn): number => survey.times[column.role === "time" ? "unshift" : "push"](time);
    if (kinds[i] === undefined) {
      const isNumericLabel = column.role === "label" && numbers === filled;
      survey.categories.push({ ...column, mark: isNumericLabel ? conventions.labelMarkOf(evidence) : undefined });
    } else if (kinds[i] === "date") {
      const mark = evidence.shapes[Shape.comma].count > 0 ? "," : ".";
      addTime({ ...column, order: conventions.orderOf(evidence), mark });
    } else {
      const width = kinds[i] === "vector" ? commonWidth(evidence).width : undefined;
      const mark = width ? undefined : conventions.markOf(evidence);
      survey.numbers.push({ ...column, width, mark: isShort ? undefined : mark });
      if (mark && column.role === "time" && filled > 0) addTime({ ...column, mark });
      cells += rows * (width ?? 1);
      zeros += evidence.shapes[Shape.zero].count + evidence.zeros;
    }
  }
  return { ...survey, layout: layoutFor(cells - zeros, cells) };
}
