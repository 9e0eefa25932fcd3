// Splices changed rows into all the columns of one table.
import type { ColumnReport, PeriodReport } from "../../spec/report.js";
import type { ImportedColumns } from "../context.js";
import { type TimeRange, timeRange } from "../graph/period.js";
import type { Draft } from "../store/draft.js";
import type { StoredBlock, StoredColumns } from "../store/manifest.js";
import { describeDates } from "../tables/times.js";
import { editCategory, editCodes, type Recoding } from "./categories.js";
import { rewriteUnless } from "./needs-rewrite.js";
import { editBlock, editExact, editMatrix } from "./numbers.js";
import { eachDifference, editScalars, readerOf, type TableChanges } from "./row-changes.js";

type TimeColumn = NonNullable<StoredColumns["times"]>[number];

export interface BaseTable {
  stored: StoredColumns;
  report: { columns: ColumnReport[]; time?: string; weight?: string; period?: PeriodReport };
}

export interface ColumnSetting {
  draft: Draft;
  doubtfulWords: string[];
}

export interface EditedColumns {
  columns: ImportedColumns;
  /** Of the column that has the time role. */
  range?: TimeRange;
  recodings: Map<string, Recoding>;
}

const blockKey = ({ columns }: StoredBlock): string => JSON.stringify(columns);
const nameOf = ({ name }: { name: string }): string => name;

/** The base's part for each of the excerpt's, whose order an import of everything would have too. */
function paired<Part>(base: Part[] = [], read: Part[] = [], keyOf: (part: Part) => string): [Part, Part][] {
  const parts = new Map(base.map((part) => [keyOf(part), part]));
  rewriteUnless(base.length === read.length && read.every((part) => parts.has(keyOf(part))), "the columns change");
  return read.map((part) => [parts.get(keyOf(part)) as Part, part]);
}

/** `known` is the base's range, if its report has it. */
function editTimes(
  column: TimeColumn,
  read: TimeColumn,
  table: TableChanges,
  reports: Map<string, ColumnReport>,
  known?: TimeRange,
): TimeColumn & { range?: TimeRange } {
  const { name } = column;
  const report = reports.get(name) as ColumnReport;
  const timeAt = readerOf(read.values);
  const values = editScalars(column.values, table, timeAt);
  let { missing } = report;
  let range = known && { earliest: known.earliest, latest: known.latest };
  let isChanged = false;
  // Two different times stay so, unless one goes.
  let isVaried = report.distinct !== 1 && report.useless !== "empty" && missing < column.values.length;
  eachDifference(table, readerOf(column.values), timeAt, (time, copies) => {
    isChanged = true;
    if (Number.isNaN(time)) missing += copies;
    else if (copies < 0) {
      range = undefined;
      isVaried = false;
    } else if (range) range = { earliest: Math.min(range.earliest, time), latest: Math.max(range.latest, time) };
  });
  if (!isChanged || report.type !== "date") return { name, values, range };
  if (!isVaried) range ??= timeRange(values);
  reports.set(name, describeDates(name, table.rows, missing, range !== undefined && range.earliest === range.latest));
  return { name, values, range };
}

/** `read` is the imported excerpt's table, and `label` the name of its label if that is a node's or an example's. */
export function editColumns(
  { draft, doubtfulWords }: ColumnSetting,
  { stored, report }: BaseTable,
  read: ImportedColumns,
  table: TableChanges,
  label?: string,
): EditedColumns {
  rewriteUnless(read.time === report.time && read.weight === report.weight, "the columns change their roles");
  // What depends on the graph is found again later.
  const reports = new Map(report.columns.map(({ linked: _, likeness: __, ...column }) => [column.name, column]));
  const exact = stored.exact && editExact(stored.exact, read.stored, table);
  const numbers = paired(stored.numbers, read.stored.numbers, blockKey).map(([block, readBlock]) =>
    editBlock(draft, { block, read: readBlock, exact, readExact: read.stored.exact }, table, reports),
  );
  const recodings = new Map<string, Recoding>();
  const categories = paired(stored.categories, read.stored.categories, nameOf).map(([category, readCategory]) => {
    const { name } = category;
    const setting = { isLabel: name === label, doubtfulWords };
    const edited = editCategory(category, readCategory, table, reports.get(name) as ColumnReport, setting);
    reports.set(name, edited.report);
    recodings.set(name, edited.recoding);
    return edited.stored;
  });
  const times = paired(stored.times, read.stored.times, nameOf).map(([column, readColumn]) =>
    editTimes(column, readColumn, table, reports, column.name === report.time ? report.period : undefined),
  );
  return {
    columns: {
      ...read,
      stored: {
        numbers,
        categories,
        ...(times.length > 0 && { times: times.map(({ name, values }) => ({ name, values })) }),
        ...(exact && { exact }),
      },
      report: read.report.map(({ name }) => reports.get(name) as ColumnReport),
    },
    range: times.find(({ name }) => name === report.time)?.range,
    recodings,
  };
}

/** The columns of an added reverse, which holds the cells of `forth` in another order. */
export function editTurnedColumns(
  stored: StoredColumns,
  read: StoredColumns,
  table: TableChanges,
  forth: EditedColumns,
): StoredColumns {
  const times = paired(stored.times, read.times, nameOf).map(([{ name, values }, readColumn]) => ({
    name,
    values: editScalars(values, table, readerOf(readColumn.values)),
  }));
  return {
    numbers: paired(stored.numbers, read.numbers, blockKey).map(([block, readBlock], b) => ({
      ...forth.columns.stored.numbers[b],
      matrix: editMatrix(block, readBlock, table),
    })),
    categories: paired(stored.categories, read.categories, nameOf).map(([category, readCategory]) =>
      editCodes(category, readCategory, table, forth.recodings.get(category.name) as Recoding),
    ),
    ...(times.length > 0 && { times }),
    ...(stored.exact && { exact: editExact(stored.exact, read, table) }),
  };
}
