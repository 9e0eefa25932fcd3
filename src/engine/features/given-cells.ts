// Cells that arrive as JSON. They are held to plain spellings, since no column is there to tell 1,234 or 01/02 apart.

import { meansMissing, truthIn } from "../../spec/cells.js";
import { nearestName } from "../../spec/nearest.js";
import type { CellValue } from "../../spec/prediction.js";
import { type Problem, unworkable } from "../../spec/problem.js";
import { parseTime } from "../../spec/times.js";
import { columnNames, exactNumberIn } from "../graph/columns/cells.js";
import type { Columns } from "../graph/data.js";

export interface GivenCell {
  column: string;
  value: CellValue | undefined;
  /** Of the object that holds it. */
  pointer: string;
}

function misfit({ column, value, pointer }: GivenCell, wanted: string): Problem {
  const shown = Array.isArray(value) ? `a list of ${value.length}` : JSON.stringify(value).slice(0, 100);
  const at = `${pointer}/values/${column.replaceAll("~", "~0").replaceAll("/", "~1")}`;
  return unworkable("invalid-value", at, `Column "${column}" cannot be ${shown}. Send ${wanted}, or null for a blank.`);
}

const isBlank = (value: GivenCell["value"]): boolean =>
  value === undefined || value === null || (typeof value === "string" && meansMissing(value));

/** Nothing for a blank, and NaN for one within a vector. */
export function givenNumbers(cell: GivenCell, width: number): number[] | undefined {
  const { value } = cell;
  if (isBlank(value)) return undefined;
  const numbers = (Array.isArray(value) ? value : [value]).map((own) =>
    own === null ? Number.NaN : typeof own === "boolean" ? Number(own) : exactNumberIn(String(own)),
  );
  const finite = (own?: number): own is number => own !== undefined && Math.abs(own) !== Infinity;
  if (numbers.length === width && numbers.every(finite)) return numbers;
  throw misfit(cell, width === 1 ? "a number within ±3.4e38" : `a list of ${width} numbers`);
}

export const givenExactNumber = (cell: GivenCell): number | undefined => givenNumbers(cell, 1)?.[0];

/** Seconds since 1970. Nothing for a blank. */
export function givenTime(cell: GivenCell): number | undefined {
  if (isBlank(cell.value)) return undefined;
  const time = Array.isArray(cell.value) ? undefined : parseTime(String(cell.value));
  if (time === undefined) throw misfit(cell, "an ISO 8601 date, such as 2024-03-01, or seconds since 1970");
  return time;
}

/** Nothing for a blank. Another word would be scored as neither true, false nor blank. */
export function givenTruth(cell: GivenCell): string | undefined {
  if (isBlank(cell.value)) return undefined;
  const word = Array.isArray(cell.value) ? "" : String(cell.value);
  if (word === "0" || word === "1" || truthIn(word) !== undefined) return word;
  throw misfit(cell, "true or false");
}

/** Nothing for a blank. A word such as "NA" is a blank unless it is among the `known` ones. */
export function givenWords(cell: GivenCell, known: string[]): string | undefined {
  const { value } = cell;
  if (Array.isArray(value)) throw misfit(cell, "a string");
  return isBlank(value) && !(typeof value === "string" && known.includes(value)) ? undefined : String(value);
}

const knownNames = new WeakMap<Columns, Set<string>>();

/** A misspelt column would otherwise be scored as a blank. `ignored` are those that the upload did not store. */
export function checkColumns(stored: Columns, values: object, pointer: string, ignored: string[]): void {
  const names = knownNames.get(stored) ?? new Set(columnNames(stored));
  knownNames.set(stored, names);
  const unknown = Object.keys(values).find((name) => !names.has(name) && !ignored.includes(name));
  if (unknown === undefined) return;
  const wayOut = names.size > 0 ? `Did you mean "${nearestName(unknown, [...names])}"?` : "Leave it out.";
  throw unworkable("unknown-column", `${pointer}/values`, `The dataset has no column "${unknown}" here. ${wayOut}`);
}
