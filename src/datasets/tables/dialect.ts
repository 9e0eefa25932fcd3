// Tells a text table's delimiter from its first lines.
import type { Dialect } from "./scanner.js";

/** In order of preference: a semicolon or a tab is there for a reason, while a comma may be a decimal one. */
const DELIMITERS = ["\t", ";", ",", "|"];
const LINES_COMPARED = 50;
const QUOTED_CELL = /(?<=^|[,;|\t ])"[^"]*(?:""[^"]*)*"/gm;

/** Excel's way to name the delimiter, on a first line of its own. */
export const SEP_LINE = /^"?sep=([\t -~])"?[,;\t]*(?=[\r\n]|$)/i;

/** The value that occurs most, and of several such the largest. */
export function commonest(values: number[]): number {
  const count = (value: number): number => values.filter((other) => other === value).length;
  return values.reduce((best, value) => ((count(value) - count(best) || value - best) > 0 ? value : best), 0);
}

const cellsOf = (line: string, delimiter: string): string[] =>
  delimiter === " " ? line.trim().split(/[ \t]+/) : line.split(delimiter);

function chooseDelimiter(lines: string[], isName: (cell: string) => boolean): string {
  const candidates = [...DELIMITERS, " "].map((delimiter) => {
    const rows = lines.map((line) => cellsOf(line, delimiter)).filter((cells) => cells.length > 1);
    const width = commonest(rows.map((cells) => cells.length));
    const even = rows.filter((cells) => cells.length === width);
    return { delimiter, split: rows.length, even: even.length, isNamed: even[0]?.some(isName) };
  });
  const common = candidates.filter(({ split }) => 2 * split > lines.length);
  const named = candidates.find((one) => one.isNamed && (one.delimiter !== " " || common[0] === one));
  // A lone name heads one column, whose cells may hold anything.
  if (lines.length > 0 && isName(lines[0]) && (!named || named.delimiter === " ")) return ",";
  if (named) return named.delimiter;
  const marks = common.filter(({ delimiter }) => delimiter !== " ");
  const [best] = (marks.length > 0 ? marks : common.length > 0 ? common : candidates.slice(0, -1)).sort(
    (a, b) => b.even - a.even,
  );
  return best.even > 0 ? best.delimiter : ",";
}

/** `head` is whole lines. `isName` knows the cells that a header is likely to have. */
export function sniffDialect(head: string, isName: (cell: string) => boolean): Dialect {
  const all = head
    .replace(SEP_LINE, "")
    .replace(/^[#%] .*/gm, "")
    .replace(QUOTED_CELL, (cell) => cell.replace(/[",;|\s]/g, "") || "_")
    .split(/[\r\n]+/)
    .filter((line) => /[^\s,;|]/.test(line));
  const plain = all.filter((line) => !/^[#%]/.test(line));
  const lines = (plain.length > 0 ? plain : all).slice(0, LINES_COMPARED);
  const delimiter = SEP_LINE.exec(head)?.[1] ?? chooseDelimiter(lines, isName);
  const rows = lines.map((line) => line.split(delimiter));
  const width = commonest(rows.map((cells) => cells.length));
  const first = rows.find((cells) => cells.length === width) ?? [];
  const spaced = width > 1 && first.slice(1).every((cell) => cell.startsWith(" "));
  return { delimiter: delimiter.charCodeAt(0), spaced };
}
