// The columns of a base's table and of the rows that are added to it, side by side.

import { meansMissing } from "../../spec/cells.js";
import type { ColumnType, EdgeRoles, NodeRoles } from "../../spec/dataset-options.js";
import { spellingsOf } from "../columns/spellings.js";
import type { ImportContext } from "../context.js";
import { listed } from "../refusals.js";
import { readDate } from "../tables/dates.js";
import { errorWarnings, holdsError } from "../tables/error-cells.js";
import type { ValueColumn } from "../tables/roles.js";
import type { Row } from "../tables/row.js";
import type { TableSource } from "../tables/sources/source.js";
import { spelledNumber } from "../tables/spelled-numbers.js";
import { surveyColumns } from "../tables/survey.js";
import type { Table } from "../tables/table.js";
import { type StoredColumn, secondsText } from "./stored-cells.js";

export interface JoinedTable {
  source: TableSource;
  roles: NodeRoles & EdgeRoles;
  /** How many of the rows that were read came from the base. */
  carried(): number;
}

export interface JoinedColumn {
  name: string;
  stored?: StoredColumn;
  /** Its cell in a new row. */
  added?(row: Row): string;
}

const holdsWords = (column?: StoredColumn): boolean =>
  column !== undefined && ["category", "boolean", "text"].includes(column.report.type);

/** The new rows may have conventions of their own, such as decimal commas, so their cells are respelled plainly. */
async function addedCells(
  { options, warnings }: ImportContext,
  table: Table,
  columns: ValueColumn[],
  stored: Map<string, StoredColumn>,
): Promise<Map<string, (row: Row) => string>> {
  const open = columns.filter(({ name, role }) => role === "label" || !holdsWords(stored.get(name)));
  const { numbers, categories, times } = await surveyColumns({ options, warnings: [] }, table, open);
  if (columns.length > 0) warnings.push(...(await errorWarnings(table, columns)));
  const spellers = new Map<string, (text: string) => string | undefined>();
  for (const { name, mark } of [...numbers, ...categories]) {
    if (mark) spellers.set(name, (text) => spelledNumber(text, mark)?.plain);
  }
  for (const { name, order } of times) {
    if (order) spellers.set(name, (text) => secondsText(readDate(text, order) ?? Number.NaN) || undefined);
  }
  return new Map(
    columns.map(({ name, cell }) => {
      const spell = spellers.get(name);
      const isMeasured = stored.has(name) && !holdsWords(stored.get(name));
      const read = (row: Row): string => {
        const text = row.text(cell);
        const isBlank = row.isBlank(cell) || holdsError(row, cell) || (isMeasured && meansMissing(text));
        return isBlank ? "" : (spell?.(text) ?? text);
      };
      return [name, read];
    }),
  );
}

/** The base's columns, and then the new ones. */
export async function joinedColumns(
  context: ImportContext,
  storedColumns: StoredColumn[],
  addition?: { table: Table; values: ValueColumn[] },
): Promise<JoinedColumn[]> {
  const stored = new Map(storedColumns.map((column) => [column.report.name, column]));
  const added = addition && (await addedCells(context, addition.table, addition.values, stored));
  const fresh = [...(added?.keys() ?? [])].filter((name) => !stored.has(name));
  if (stored.size > 0 && fresh.length > 0) {
    context.warnings.push(`${addition?.table.file.name} has columns that the base lacks: ${listed(fresh)}.`);
  }
  return [...stored.keys(), ...fresh].map((name) => ({ name, stored: stored.get(name), added: added?.get(name) }));
}

/** A stored cell, as a row that corrects it leaves it. `cell` is missing where that row's table lacks the column. */
export const correctedCell = ({ options }: ImportContext, old: string, cell?: string): string =>
  cell || (cell === "" && options.blankCells === "clear" ? "" : old);

/** The type that a stored column keeps, whatever the new cells. A cell that does not suit it is refused by line. */
function keptType({ report, words = [] }: StoredColumn, isLabel: boolean): ColumnType | undefined {
  const { type, useless, numbers } = report;
  if (useless === "empty" || type === "boolean" || type === "text") return undefined;
  if (type !== "category") return isLabel ? undefined : type;
  // Spellings that the base holds apart stay apart.
  const { groups, doubtful } = spellingsOf(words);
  if (groups.length > 0 || doubtful) return "category";
  // A label of numbers stays open to the checks of one. Other words with digits might now be taken for numbers.
  return !(isLabel && numbers) && words.some((word) => /\d/.test(word)) ? "category" : undefined;
}

/** The types of these columns that the options give, or else that the base fixes. */
export function typesOf(
  columns: JoinedColumn[],
  given: Record<string, ColumnType> = {},
  label?: string,
): Record<string, ColumnType> {
  const types = columns.flatMap(({ name, stored }) => {
    const type = Object.hasOwn(given, name) ? given[name] : stored && keptType(stored, name === label);
    return type ? [[name, type]] : [];
  });
  return Object.fromEntries(types);
}

/** A header for a role, which none of the columns has. */
export const freeName = (name: string, columns: JoinedColumn[]): string =>
  columns.some((column) => column.name === name) ? freeName(`_${name}`, columns) : name;

/** The column that the options name for a role, else the base's, else the one that the new rows suggest. */
export function roleOf(role: ValueColumn["role"], values: ValueColumn[] = [], inBase?: string): string | undefined {
  const column = values.find((candidate) => candidate.role === role);
  return column?.named ? column.name : (inBase ?? column?.name);
}
