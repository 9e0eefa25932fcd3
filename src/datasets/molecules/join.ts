// Joins a table of properties to molecules: by key, or by position where there is none and the counts agree.

import { DECIMAL, isSpreadsheetError } from "../../spec/cells.js";
import { nearestName } from "../../spec/nearest.js";
import type { FileReport } from "../../spec/report.js";
import type { ImportContext, InputFile } from "../context.js";
import { counted, listed, quoted, refusal } from "../refusals.js";
import { errorWarnings } from "../tables/error-cells.js";
import { RowLedger } from "../tables/faults.js";
import type { Fault, Row } from "../tables/row.js";
import { spelledNumber } from "../tables/spelled-numbers.js";
import { surveyColumns } from "../tables/survey.js";
import { Table } from "../tables/table.js";
import { ValueWriter } from "../tables/values.js";
import { measuredCells, signedColumns, signOf, withoutSigns } from "./bounds.js";
import type { Entry } from "./record.js";

const PLAIN_KEY = /^((mol|molecule|compound)?[\s_-]?(id|name)|title|key|molecule|compound)$/i;
const isUsualKey = (name: string): boolean => PLAIN_KEY.test(name) || /[_ ]id$|^cid$/i.test(name);

/** A row that cannot be read keeps its place, without cells. */
interface PropertyRow {
  line?: number;
  cells?: string[];
  fault?: Fault;
}

interface Key {
  cell: number;
  molecules: Map<string, Entry[]>;
  matches: number;
}

/** A column is compared with the titles, and with a data item of its own name. */
function keysOf(names: string[], rows: PropertyRow[], entries: Entry[]): (cell: number) => Key {
  const grouped = (keyOf: (entry: Entry) => string | undefined): Map<string, Entry[]> => {
    const groups = new Map<string, Entry[]>();
    for (const entry of entries) {
      const key = keyOf(entry);
      if (key && !groups.get(key)?.push(entry)) groups.set(key, [entry]);
    }
    return groups;
  };
  const titles = grouped(({ id }) => id);
  return (cell) => {
    const [byTitle, byItem] = [titles, grouped(({ values }) => values[names[cell]])].map((molecules) => {
      const found = new Set(rows.map(({ cells }) => cells?.[cell] ?? "").filter((value) => molecules.has(value)));
      return { cell, molecules, matches: found.size };
    });
    return byItem.matches > byTitle.matches ? byItem : byTitle;
  };
}

function findKey(table: Table, rows: PropertyRow[], entries: Entry[], given?: string): Key | undefined {
  const { names, file, headerLine } = table;
  const refuse = (detail: string): Error => refusal("invalid-header", { file: file.name, line: headerLine, detail });
  if (given !== undefined && !names.includes(given)) {
    const nearest = quoted(nearestName(given, names) ?? "");
    throw refuse(`options.properties.key names ${quoted(given)}, which is not a column. Did you mean ${nearest}?`);
  }
  const keyAt = keysOf(names, rows, entries);
  const best = (cells: number[]): Key | undefined => cells.map(keyAt).sort((a, b) => b.matches - a.matches)[0];
  const cells = [...names.keys()].filter((cell) => given !== undefined || !table.isUnnamed(cell));
  const named = best(cells.filter((cell) => (given === undefined ? isUsualKey(names[cell]) : names[cell] === given)));
  if (named?.matches) return named;
  // Under any other header, a key names most of the molecules or of the rows.
  const other = given === undefined ? best(cells) : undefined;
  // Whole numbers match by chance, so they do not overrule a usual header.
  const byChance = named && other && rows.every(({ cells }) => !cells || /^\d*$/.test(cells[other.cell]));
  if (other && !byChance && 2 * other.matches > Math.min(rows.length, entries.length)) return other;
  if (named || other?.matches) {
    const column = quoted(names[(named ?? other)?.cell ?? 0]);
    const titles = listed(entries.slice(0, 3).map(({ id }) => id));
    throw refuse(
      `${column} matches ${named ? "none" : "few"} of the molecules, which have titles such as ${titles}. Name the ` +
        "column of titles in options.properties.key, or remove this one to join by position.",
    );
  }
  for (const cell of names.keys()) {
    if (!table.isUnnamed(cell) || keyAt(cell).matches === 0) continue;
    const follows = (value: (row: number) => string | undefined): boolean =>
      rows.every(({ cells }, row) => !cells || cells[cell] === value(row));
    if (follows(String) || follows((row) => entries[row]?.id)) continue;
    throw refuse(
      `Column ${cell + 1} has no header, and may hold titles in another order. Give it a header such as "id", or ` +
        "remove it to join by position.",
    );
  }
  if (rows.length === entries.length) return undefined;
  throw refuse(
    `No column holds the molecules' titles, and ${counted(rows.length, "row")} cannot be paired with ` +
      `${counted(entries.length, "molecule")}. Add such a column, and name it in options.properties.key.`,
  );
}

/** Checks the cells here, where a fault can name the table's own line. */
export async function readRows(
  context: ImportContext,
  table: Table,
  isProperty: (name: string) => boolean,
): Promise<{ rows: PropertyRow[]; words: string[] }> {
  const { ignore = [], types = {} } = context.options.properties ?? {};
  const columns = table.names
    .map((name, cell) => ({ name, cell, type: types[name] }))
    .filter(({ name }) => isProperty(name) && !ignore.includes(name));
  context.warnings.push(...(await errorWarnings(table, columns)));
  const bounded = await measuredCells((visit) => table.rows(visit), await signedColumns(table, columns));
  // A file that declares its types calls a column with bounds text.
  const typed = columns.map((column) =>
    bounded.includes(column.cell) ? { ...column, type: "number" as const } : column,
  );
  const numberRows: Table["rows"] = (visit, ...rest) => table.rows((row) => withoutSigns(row, bounded, visit), ...rest);
  const numberTable = { file: table.file, delimiter: table.delimiter, rows: numberRows };
  const survey = await surveyColumns({ options: context.options, warnings: [] }, numberTable, typed);
  const checker = new ValueWriter(context, survey);
  /** Numbers are passed on plainly, since only here is the table's delimiter known. */
  const cellsOf = (row: Row): string[] => {
    const cells = row.texts().map((text) => (isSpreadsheetError(text) ? "" : text.trim()));
    for (const { cell, mark } of survey.numbers) {
      if (!mark || (mark !== "," && DECIMAL.test(cells[cell]))) continue;
      const sign = signOf(cells[cell]);
      const number = cells[cell].slice(sign.length);
      cells[cell] = sign + (spelledNumber(number, mark)?.plain ?? number);
    }
    return cells;
  };
  const rows: PropertyRow[] = [];
  await table.rows(
    (row) => {
      const fault = withoutSigns(row, bounded, () => checker.read(row));
      rows.push({ line: row.line, cells: fault ? undefined : cellsOf(row), fault });
    },
    (fault) => rows.push({ line: fault.line, fault }),
  );
  return { rows, words: survey.categories.map(({ name }) => name) };
}

export interface JoinedTable {
  report: FileReport;
  /** Its columns of words, which may look like numbers once they are apart from the file that declared them. */
  words: string[];
}

/** Adds the table's cells to the entries' values. Broken entries count, so that they shift no row. A table that `isPartial` need not name them all. */
export async function joinProperties(
  context: ImportContext,
  file: InputFile,
  entries: Entry[],
  { isPartial = false } = {},
): Promise<JoinedTable> {
  const { options, warnings } = context;
  const table = await Table.open(file, {
    names: options.properties?.key === undefined ? [] : [options.properties.key],
  });
  const ledger = new RowLedger(context, file.name);
  const isProperty = (name: string): boolean => name !== options.properties?.key && !PLAIN_KEY.test(name);
  const { rows, words } = await readRows(context, table, isProperty);
  for (const { fault } of rows) if (fault) ledger.invalid(fault);
  if (options.invalidRows !== "skip") ledger.close();
  const key = findKey(table, rows, entries, options.properties?.key);
  if (!key) warnings.push(`${file.name} has no column of titles, so its rows are joined to the molecules by position.`);
  else if (options.properties?.key === undefined && !PLAIN_KEY.test(table.names[key.cell])) {
    warnings.push(
      `${file.name} is joined by ${quoted(table.names[key.cell])}, which was guessed to be its key. Name the key in ` +
        "options.properties.key, or remove this column to join by position.",
    );
  }
  const columns = [...table.names.entries()].filter(([cell]) => cell !== key?.cell && !table.isUnnamed(cell));
  const replaced = columns.map(([, name]) => name).filter((name) => entries.some(({ values }) => name in values));
  if (replaced.length > 0) warnings.push(`${file.name} replaces the molecules' own ${listed(replaced)}.`);

  const joined = new Map<Entry, number | undefined>();
  const strangers: string[] = [];
  for (const [position, { line, cells }] of rows.entries()) {
    if (!cells) continue;
    const value = key ? cells[key.cell] : entries[position].id;
    const matched = (key ? (key.molecules.get(value) ?? []) : [entries[position]]).filter(({ molecule }) => molecule);
    if (matched.length === 0) {
      strangers.push(value);
      ledger.skip(() => ({ line, value, detail: `${quoted(value)} is not among the molecules that were read.` }));
    } else if (joined.has(matched[0])) {
      ledger.invalid({
        line,
        value,
        detail: `${quoted(value)} is also on line ${joined.get(matched[0])}. Keep one row for it.`,
      });
    } else {
      for (const entry of matched) {
        for (const [cell, name] of columns) entry.values[name] = cells[cell];
        joined.set(entry, line);
      }
      ledger.keep();
    }
  }
  const report = ledger.close(table);
  if (strangers.length > 1) warnings.push(`${file.name}: there is no molecule for ${listed(strangers)}.`);
  const rowless = entries.filter((entry) => entry.molecule && !joined.has(entry)).map(({ id }) => id);
  if (rowless.length > 0 && !isPartial)
    warnings.push(`${file.name} has no row for ${listed(rowless)}, whose properties are blank.`);
  return { report, words };
}
