// How a Postgres column is written in CSV. The session's time zone is UTC, and its dates are ISO 8601.
import { isDateHeader } from "../../datasets/tables/dates.js";
import type { ColumnType } from "../../spec/dataset-options.js";
import type { DeclaredColumn } from "./catalog.js";

export interface CellFormat {
  /** From the column's expression to the cell's. */
  select(column: string): string;
  /** Without one, the cells decide: a whole number or a text may be a date. */
  type?: ColumnType;
}

const asText = (column: string): string => `${column}::text`;

const DATE: CellFormat = {
  // Infinity, and years that four digits cannot hold, are blanks.
  select: (column) => `CASE WHEN ${column} >= '0001-01-01' AND ${column} < '10000-01-01' THEN ${column} END`,
  type: "date",
};
const FRACTION: CellFormat = {
  select: (column) => `CASE WHEN ${column}::text NOT IN ('NaN', 'Infinity', '-Infinity') THEN ${column} END`,
};
const WHOLE_NUMBER: CellFormat = { select: (column) => column };
const CATEGORY: CellFormat = { select: asText, type: "category" };
const TIME_OF_DAY: CellFormat = { select: (column) => `${column}::time(0)` };

const FORMATS = new Map<string, CellFormat>([
  ["date", DATE],
  ["timestamp", DATE],
  ["timestamptz", DATE],
  ["time", TIME_OF_DAY],
  ["timetz", TIME_OF_DAY],
  ["interval", { select: (column) => `extract(epoch FROM ${column})`, type: "number" }],
  ["int2", WHOLE_NUMBER],
  ["int4", WHOLE_NUMBER],
  ["int8", WHOLE_NUMBER],
  ["float4", FRACTION],
  ["float8", FRACTION],
  ["numeric", FRACTION],
  ["money", { select: (column) => `${column}::numeric`, type: "number" }],
  ["bool", { select: asText, type: "boolean" }],
  ["uuid", CATEGORY],
]);

/** Strings, enums and network addresses. */
const WORD_CATEGORIES = ["S", "E", "I"];

/** Nothing for what no model could read, such as bytes, JSON, arrays and shapes. */
export function cellFormat({ name, type, category }: DeclaredColumn): CellFormat | undefined {
  if (category === "S" && isDateHeader(name)) return { select: asText };
  return FORMATS.get(type) ?? (WORD_CATEGORIES.includes(category) ? CATEGORY : undefined);
}

export const isDate = ({ type }: DeclaredColumn): boolean => FORMATS.get(type) === DATE;

const SPELLINGS = [["int2", "int4", "int8"], ["text", "varchar"], ["uuid"], ["date"], ["timestamptz"], ["timestamp"]];

/** Whether equal values have the same text in both columns, which 1.0 and 1, or words of type citext, have not. */
export const areSpelledAlike = (a: DeclaredColumn, b: DeclaredColumn): boolean =>
  SPELLINGS.some((types) => types.includes(a.type) && types.includes(b.type));
