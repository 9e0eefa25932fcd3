// Tests rows against a `where`.

import { exactNumberIn, meansMissing, truthIn } from "../../spec/cells.js";
import type { CellValue } from "../../spec/prediction.js";
import type { Condition, Where } from "../../spec/requests/forecast.js";
import { parseTime } from "../../spec/times.js";
import { exactCopyOf, readNumbers } from "../graph/columns/cells.js";
import { respeller } from "../graph/columns/vocabulary.js";
import type { CategoryColumn, Columns } from "../graph/data.js";
import { viewArray } from "../storage/arrays.js";

type Table = Columns & { count: number };

/** `given` are the row's cells in a question's `add`. One that is left out is as stored, or blank in a new row. */
export type RowFilter = (row: number, given?: Record<string, CellValue>) => boolean;

/** A cell in the form in which it is compared. A blank is null. */
type Key = string | number | null;

interface ColumnKeys {
  stored(row: number): Key;
  given(value: CellValue): Key;
}

const orBlank = (value = Number.NaN): Key => (Number.isNaN(value) ? null : value);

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
  return { given, stored: (row) => keys[places[row]] ?? null };
}

function keysOf(table: Table, column: string, isOrdered: boolean): ColumnKeys {
  const category = table.categories.find(({ name }) => name === column);
  if (category) return categoryKeys(category, isOrdered);
  const dates = table.times?.find(({ name }) => name === column);
  const values = dates ? viewArray(dates.values, Float64Array) : readNumbers(table, column);
  // 0.1 must equal the float32 that it was stored as.
  const asStored = exactCopyOf(table, column) ? Number : Math.fround;
  return {
    stored: (row) => orBlank(values[row]),
    given: (value) => orBlank(dates ? parseTime(String(value)) : asStored(numberOf(value))),
  };
}

function columnFilter(table: Table, column: string, condition: Condition): RowFilter {
  const isOrdered = condition.above !== undefined || condition.below !== undefined;
  const keys = keysOf(table, column, isOrdered);
  const wanted = condition.in && new Set(condition.in.map(keys.given));
  const unwanted = new Set(condition.not === undefined ? [] : [condition.not].flat().map(keys.given));
  const above = condition.above === undefined ? -Infinity : Number(keys.given(condition.above) ?? Number.NaN);
  const below = condition.below === undefined ? Infinity : Number(keys.given(condition.below) ?? Number.NaN);
  return (row, given) => {
    const key = given && Object.hasOwn(given, column) ? keys.given(given[column]) : keys.stored(row);
    if (isOrdered && !(typeof key === "number" && key > above && key < below)) return false;
    return (wanted?.has(key) ?? true) && !unwanted.has(key);
  };
}

/** A blank equals only null, so it passes `not` of any other value, and never `above` or `below`. */
export function rowFilter(table: Table, where: Where = {}): RowFilter {
  const filters = Object.entries(where).map(([column, test]) => columnFilter(table, column, conditionOf(test)));
  return (row, given) => {
    for (const filter of filters) if (!filter(row, given)) return false;
    return true;
  };
}
