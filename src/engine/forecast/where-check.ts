// Holds a `where` against what the report says of a table's columns.

import { meansMissing, truthIn } from "../../spec/cells.js";
import { nearestName } from "../../spec/nearest.js";
import { unworkable } from "../../spec/problem.js";
import type { ColumnReport } from "../../spec/report.js";
import type { Where } from "../../spec/requests/forecast.js";
import { parseTime } from "../../spec/times.js";
import { respeller } from "../graph/columns/vocabulary.js";
import { conditionOf, numberOf } from "./filter.js";

interface Table {
  name: string;
  columns: ColumnReport[];
}

export function findTableColumn({ name, columns }: Table, column: string, pointer: string): ColumnReport {
  const found = columns.find((known) => known.name === column);
  if (found) return found;
  const nearest = nearestName(
    column,
    columns.map((known) => known.name),
  );
  const hint = nearest === undefined ? "It has no others: name another table." : `The nearest is "${nearest}".`;
  throw unworkable(
    "unknown-column",
    pointer,
    `"${name}" has no column "${column}", keys and references aside. ${hint}`,
  );
}

export const holdsNumbers = ({ type, numbers, width }: ColumnReport): boolean =>
  width === 1 && type !== "date" && (type === "number" || type === "boolean" || numbers !== undefined);

/** What a value must be to be compared with the column's cells, if it is not that. */
function misfit(column: ColumnReport, value: string | number | boolean, isOrdered: boolean): string | undefined {
  const text = String(value);
  if (!isOrdered && meansMissing(text)) return undefined;
  if (column.type === "date") return parseTime(text) === undefined ? 'a time, such as "2024-03-01"' : undefined;
  if (column.type === "boolean")
    return truthIn(text) === undefined && !/^[01]$/.test(text) ? "true or false" : undefined;
  return (isOrdered || column.type === "number") && !Number.isFinite(numberOf(value)) ? "a number" : undefined;
}

/** `pointer` is that of the `where`. */
export function checkWhere(table: Table, where: Where, pointer: string): void {
  for (const [name, test] of Object.entries(where)) {
    const column = findTableColumn(table, name, pointer);
    const { in: wanted = [], not = [], above, below } = conditionOf(test);
    const bounds = [above ?? [], below ?? []].flat();
    const refuse = (detail: string): Error => unworkable("invalid-condition", pointer, `Column "${name}" ${detail}`);
    if (column.width > 1) throw refuse("is a vector, which cannot be compared. Name another column.");
    if (bounds.length > 0 && column.type !== "date" && !holdsNumbers(column))
      throw refuse('holds text, which has no "above" or "below". Use "in" or "not".');
    for (const value of [wanted, not, bounds].flat()) {
      const needed = value === null ? undefined : misfit(column, value, bounds.length > 0);
      if (needed) throw refuse(`cannot be compared with ${JSON.stringify(value).slice(0, 100)}. Give ${needed}.`);
    }
  }
}

/** Names the words that no row holds, where the report lists a column's. A misspelt one under `not` would leave nothing out. */
export function whereWarnings({ name, columns }: Table, where: Where = {}): string[] {
  return columns.flatMap((column) => {
    if (!Object.hasOwn(where, column.name) || !column.classes || holdsNumbers(column)) return [];
    const known = column.classes.map(({ value }) => value);
    const respell = respeller(known);
    const { in: wanted = [], not = [] } = conditionOf(where[column.name]);
    const words = [wanted, not].flat().map(String);
    const absent = words.find((word) => !meansMissing(word) && !known.includes(respell(word)));
    if (absent === undefined) return [];
    return `No row of "${name}" has the ${column.name} "${absent.slice(0, 100)}", which "where" names. The nearest is "${nearestName(absent, known)}".`;
  });
}
