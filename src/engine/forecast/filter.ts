// Tests rows against a `where`.

import { exactNumberIn, meansMissing, truthIn } from "../../spec/cells.js";
import type { CellValue } from "../../spec/prediction.js";
import type { Condition, Where } from "../../spec/requests/forecast.js";
import { parseTime } from "../../spec/times.js";
import { exactCopyOf, readNumbers } from "../graph/columns/cells.js";
import { respeller } from "../graph/columns/vocabulary.js";
import type { CategoryColumn, Columns } from "../graph/data.js";
import { viewArray } from "../storage/arrays.js";

export type Table = Columns & { count: number };

/** `given` are the row's cells in a question's `add`. One that is null or left out is as stored, or blank in a new row. */
export type RowFilter = (row: number, given?: Record<string, CellValue>) => boolean;

/** A cell in the form in which it is compared. A blank is null. */
export type Key = string | number | null;

export interface ColumnKeys {
  /** By row: its number, or its place in `keys`, which is −1 for a blank. */
  cells: { numbers: Float64Array } | { codes: Int32Array; keys: Key[] };
  stored(row: number): Key;
  given(value: CellValue): Key;
}

/** A condition, with its values as keys. */
export interface KeyTest {
  column: ColumnKeys;
  bounds?: { above: number; below: number };
  wanted?: Set<Key>;
  unwanted: Set<Key>;
}

/** Under `above` or `below`, a column `isOrdered`, and its words are read as numbers. */
export type KeyReader = (column: string, isOrdered: boolean) => ColumnKeys;

export const orBlank = (value = Number.NaN): Key => (Number.isNaN(value) ? null : value);

export const conditionOf = (test: Where[string]): Condition =>
  typeof test === "object" && test !== null ? test : { in: [test] };

/** A cell as a number, with 1 for true and 0 for false. Anything else is NaN. */
export const numberOf = (value: CellValue): number =>
  exactNumberIn(String(value)) ?? Number(truthIn(String(value)) ?? Number.NaN);

/** Each spelling of a truth is one key. So is each spelling of a number, unless the column has that very one. */
function categoryKeys({ values, codes, holds }: CategoryColumn, isOrdered: boolean): ColumnKeys {
  const known = new Set(values);
  const respell = respeller(values);
  const byNumber = new Map(values.map((cell) => [orBlank(exactNumberIn(cell)), cell]));
  const given = (value: CellValue): Key => {
    if (value === null) return null;
    if (holds === "boolean" || isOrdered) return orBlank(numberOf(value));
    const word = respell(String(value));
    if (known.has(word)) return word;
    if (meansMissing(word)) return null;
    return (typeof value === "number" ? byNumber.get(value) : undefined) ?? word;
  };
  const keys = values.map(given);
  const places = viewArray(codes, Int32Array);
  return { cells: { codes: places, keys }, given, stored: (row) => keys[places[row]] ?? null };
}

export function keysOf(table: Table, column: string, isOrdered: boolean): ColumnKeys {
  const category = table.categories.find(({ name }) => name === column);
  if (category) return categoryKeys(category, isOrdered);
  const dates = table.times?.find(({ name }) => name === column);
  const values = dates ? viewArray(dates.values, Float64Array) : readNumbers(table, column);
  // 0.1 must equal the float32 that it was stored as.
  const asStored = exactCopyOf(table, column) ? Number : Math.fround;
  return {
    cells: { numbers: values },
    stored: (row) => orBlank(values[row]),
    given: (value) => orBlank(dates ? parseTime(String(value)) : asStored(numberOf(value))),
  };
}

export function keyTest(read: KeyReader, name: string, test: Where[string]): KeyTest {
  const condition = conditionOf(test);
  const isOrdered = condition.above !== undefined || condition.below !== undefined;
  const column = read(name, isOrdered);
  const above = condition.above === undefined ? -Infinity : Number(column.given(condition.above) ?? Number.NaN);
  const below = condition.below === undefined ? Infinity : Number(column.given(condition.below) ?? Number.NaN);
  return {
    column,
    bounds: isOrdered ? { above, below } : undefined,
    wanted: condition.in && new Set(condition.in.map(column.given)),
    unwanted: new Set(condition.not === undefined ? [] : [condition.not].flat().map(column.given)),
  };
}

/** A blank equals only null, so it passes `not` of any other value, and never `above` or `below`. */
export function passes({ bounds, wanted, unwanted }: KeyTest, key: Key): boolean {
  if (bounds && !(typeof key === "number" && key > bounds.above && key < bounds.below)) return false;
  return (wanted?.has(key) ?? true) && !unwanted.has(key);
}

export function rowFilter(
  table: Table,
  where: Where = {},
  read: KeyReader = (column, isOrdered) => keysOf(table, column, isOrdered),
): RowFilter {
  const tests = Object.entries(where).map(([name, test]) => ({ name, test: keyTest(read, name, test) }));
  return (row, given) => {
    for (const { name, test } of tests) {
      const cell = given && Object.hasOwn(given, name) ? given[name] : null;
      const key = cell === null ? test.column.stored(row) : test.column.given(cell);
      if (!passes(test, key)) return false;
    }
    return true;
  };
}
