// What the text of a cell means. The importer's report and the engine's targets must agree on it.

export const LABEL_SEPARATOR = "|";

export const DECIMAL = /^[+-]?(\d+(\.\d*)?|\.\d+)(e[+-]?\d+)?$/;
const INFINITE = /^[+-]?inf(inity)?$/;
const MISSING = new Set(["", "na", "n/a", "<na>", "nan", "-nan", "null", "none", "\\n", "-", "?", "[]"]);
/** Excel's, Google Sheets' and LibreOffice's; then Excel's in German, French, Spanish, Italian, Dutch and Russian. */
const SPREADSHEET_ERRORS = [
  "#div/0! #n/a #value! #ref! #name? #num! #null! #spill! #calc! #field! #blocked! #connect! #busy! #unknown!",
  "#getting_data #error! err:502 err:504 err:522",
  "#nv #wert! #bezug! #zahl! #valeur! #nom? #nombre! #nul! #¡div/0! #n/d #¡valor! #¡ref! #¿nombre? #¡num! #valor!",
  "#valore! #rif! #nome? #deel/0! #n/b #waarde! #verw! #naam? #getal! #дел/0! #н/д #знач! #ссылка! #имя? #число!",
];
const ERRORS = new Set(SPREADSHEET_ERRORS.flatMap((names) => names.split(" ")));
const BLANKS = new Set([...MISSING, ...ERRORS]);
const LONGEST_BLANK = 32;

export const isSpreadsheetError = (cell: string): boolean =>
  cell.length <= LONGEST_BLANK && ERRORS.has(cell.trim().toLowerCase());

export const meansMissing = (cell: string): boolean =>
  cell.length <= LONGEST_BLANK && BLANKS.has(cell.trim().toLowerCase());

/** A float64, NaN for a word that means "missing", or nothing for other text. */
export function exactNumberIn(cell: string): number | undefined {
  const text = cell.trim().toLowerCase();
  if (BLANKS.has(text)) return Number.NaN;
  if (DECIMAL.test(text)) return Number(text);
  return INFINITE.test(text) ? Number.POSITIVE_INFINITY : undefined;
}

/** As `exactNumberIn`, rounded to a float32. */
export function numberIn(cell: string): number | undefined {
  const value = exactNumberIn(cell);
  return value === undefined ? undefined : Math.fround(value);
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
