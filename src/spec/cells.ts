// What the text of a cell means. The importer's report and the engine's targets must agree on it.

export const LABEL_SEPARATOR = "|";

export const DECIMAL = /^[+-]?(\d+(\.\d*)?|\.\d+)(e[+-]?\d+)?$/;
const INFINITE = /^[+-]?inf(inity)?$/;
const MISSING = new Set(["", "na", "n/a", "#n/a", "<na>", "nan", "-nan", "null", "none", "\\n", "-", "?"]);

export const meansMissing = (cell: string): boolean => cell.length < 16 && MISSING.has(cell.trim().toLowerCase());

/** A float32, NaN for a word that means "missing", or nothing for other text. */
export function numberIn(cell: string): number | undefined {
  const text = cell.trim().toLowerCase();
  if (MISSING.has(text)) return Number.NaN;
  if (DECIMAL.test(text)) return Math.fround(Number(text));
  return INFINITE.test(text) ? Number.POSITIVE_INFINITY : undefined;
}

export const holdsLabelSets = (cells: string[]): boolean => cells.some((cell) => cell.includes(LABEL_SEPARATOR));

/** "a | b" holds a and b, and "|" holds none. */
export const labelsIn = (cell: string): string[] => cell.split(LABEL_SEPARATOR).flatMap((label) => label.trim() || []);

/** What a split column's cells may say, in lower case. */
export const SPLIT_NAMES = new Map<string, "none" | "train" | "val" | "test">([
  ["", "none"],
  ["none", "none"],
  ["train", "train"],
  ["training", "train"],
  ["val", "val"],
  ["valid", "val"],
  ["validation", "val"],
  ["dev", "val"],
  ["test", "test"],
  ["testing", "test"],
]);

const TRUTHS = new Map(
  Object.entries({ true: true, t: true, yes: true, y: true, false: false, f: false, no: false, n: false }),
);

/** What a cell of a boolean column says; nothing for other text. */
export const truthIn = (cell: string): boolean | undefined => TRUTHS.get(cell.trim().toLowerCase());
