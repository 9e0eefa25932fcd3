// The times by which a list picks some of the edges between two nodes, or some of a node's label rows.
import type { Columns } from "../../../engine/graph/data.js";
import type { ColumnReport } from "../../../spec/report.js";
import { listed, quoted } from "../../refusals.js";
import { openArray } from "../../store/array-files.js";
import { dateOfNumber, readDate } from "../../tables/dates.js";
import type { Row } from "../../tables/row.js";
import { spelledNumber } from "../../tables/spelled-numbers.js";
import { surveyColumns } from "../../tables/survey.js";
import type { Table } from "../../tables/table.js";
import { isUsual } from "../../tables/usual-names.js";
import { listRefusal, type RemovalContext } from "./list.js";

/** A date that has been through a base is exact to a microsecond. */
const TOLERANCE = 1e-6;

/** Gives the test of whether a stored row of `table` has a listed row's time. A blank fits every time. */
export type TimeTest = (row: Row, table: Columns & { time?: string }) => (stored: number) => boolean;

/** `taken` are the cells of the ids, and `stored` the time columns of the tables that the list is about. */
export async function readListTimes(
  { options, warnings }: RemovalContext,
  table: Table,
  taken: number[],
  stored: ColumnReport[],
): Promise<TimeTest> {
  const { names, file } = table;
  const free = [...names.keys()].filter((cell) => !taken.includes(cell) && !table.isUnnamed(cell));
  if (free.length > 0 && !table.hasHeader) {
    throw listRefusal(table, 'Its columns cannot be told apart. Add a header, such as "src,dst,time" or "id,time".');
  }
  const named = free.find((cell) => stored.some(({ name }) => name === names[cell]));
  const cell = named ?? free.find((other) => stored.length > 0 && isUsual("time", names[other]));
  const unread = free.filter((other) => other !== cell).map((other) => names[other]);
  if (cell === undefined && unread.length > 0) {
    const fix = stored.length > 0 ? ` To pick rows by time, call that column ${quoted(stored[0].name)}.` : "";
    warnings.push(`${file.name}: did not read ${listed(unread)}, so every row with these ids is removed.${fix}`);
  }
  if (cell === undefined) return () => () => true;

  const survey = await surveyColumns({ options, warnings: [] }, table, [
    { cell, name: names[cell], role: "time", named: true },
  ]);
  const { order, mark = "." } = survey.times.at(0) ?? {};
  const areDates = stored.some(({ type }) => type === "date");
  function timeIn(text: string): number {
    const date = order && readDate(text, order);
    const number = Number(spelledNumber(text, mark)?.plain);
    return date ?? (areDates ? (dateOfNumber(number) ?? Number.NaN) : number);
  }
  const opened = new Map<Columns, Float64Array | undefined>();
  return (row, rows) => {
    if (row.isBlank(cell)) return () => true;
    if (!opened.has(rows)) {
      const column = rows.times?.find(({ name }) => name === rows.time);
      opened.set(rows, column && openArray(column.values, Float64Array));
    }
    const times = opened.get(rows);
    const time = timeIn(row.text(cell));
    return (at) => times !== undefined && Math.abs(times[at] - time) < TOLERANCE;
  };
}
