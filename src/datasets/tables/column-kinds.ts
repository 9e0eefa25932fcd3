// What a column holds, judged from the evidence of its cells. A column that is nearly all of one kind is of that kind,
// and its other cells are then refused by line: as a category, it would lose its values without a sign.
import { totalCount } from "../../spec/sums.js";
import type { Evidence } from "./evidence.js";
import { Shape } from "./numbers.js";
import type { DeclaredType } from "./sources/source.js";

export type Kind = "number" | "date" | "vector";

/** The commonest width, and the cells that have it. "1,5" counts for 2. */
export function commonWidth({ vectors, numberVectors, shapes }: Evidence): { width: number; count: number } {
  const pairs = shapes[Shape.comma].count + shapes[Shape.openComma].count;
  const countOf = (width: number): number =>
    (vectors.get(width)?.count ?? 0) + Math.max(numberVectors.get(width)?.count ?? 0, width === 2 ? pairs : 0);
  const widths = [...vectors.keys(), ...numberVectors.keys(), 2].map((width) => ({ width, count: countOf(width) }));
  return widths.reduce((best, next) => (next.count > best.count ? next : best));
}

/** What most cells are, words aside, and how many are not. Bounds side with the numbers. */
function likeliest(evidence: Evidence): { kind: Kind; strays: number } {
  const { filled, column } = evidence;
  const numbers = evidence.numbers + evidence.bounds.count;
  if (numbers === filled) return { kind: "number", strays: 0 };
  const dates = totalCount(evidence.dates.values());
  // A spreadsheet shows a date as a number where a cell has lost its format.
  if (dates > numbers / 10 && dates + numbers === filled) return { kind: "date", strays: 0 };
  const vectors = column.role === "time" ? 0 : commonWidth(evidence).count;
  const most = Math.max(numbers, dates, vectors);
  return { kind: dates === most ? "date" : numbers === most ? "number" : "vector", strays: filled - most };
}

function areMeasurements(evidence: Evidence, strays: number): boolean {
  const { numbers, filled, hasFewWords, hasManyNumbers, hasFractions } = evidence;
  // "<30" and ">30" alone name classes.
  if (numbers === 0 && filled > 0 && !hasManyNumbers) return false;
  const isMostly = 2 * strays < filled;
  if (strays === 0 || (isMostly && strays <= Math.max(1, filled / 10))) return true;
  const areVaried = hasManyNumbers || (isMostly && hasFractions && evidence.numbersMostlyDiffer);
  return areVaried && hasFewWords && strays === evidence.words.count;
}

/** A data frame saves numbers as strings if one cell of the column is a bound, an error or a word. */
const wereForcedToText = ({ bounds, errors, words, hasFractions, hasManyNumbers }: Evidence): boolean =>
  bounds.count + errors > 0 || (words.count > 0 && hasFractions && hasManyNumbers);

/** Nothing for a column of words. */
export function kindOf(evidence: Evidence, declared?: DeclaredType): Kind | undefined {
  const { column, filled } = evidence;
  const { type, role, named } = column;
  if (type) return type === "number" || type === "date" || type === "vector" ? type : undefined;
  if (named && role === "weight") return "number";
  const { kind, strays } = likeliest(evidence);
  if (named && role === "time") return kind;
  if (evidence.holdsSets) return undefined;
  if (kind === "number") {
    const isText = declared === "text" && role !== "time" && filled > 0 && !wereForcedToText(evidence);
    return !isText && areMeasurements(evidence, strays) ? kind : undefined;
  }
  const isMostly = 2 * strays < filled;
  const isGappy = kind === "date" && evidence.hasFewWords && strays === evidence.words.count;
  return isMostly && (isGappy || strays <= Math.max(1, filled / 10)) ? kind : undefined;
}
