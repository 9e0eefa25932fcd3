// Finds where a table starts among titles and comments, and whether it has a header. It sees rows, of any format.
import { numberIn } from "../../spec/cells.js";
import { listed, refusal } from "../refusals.js";
import { commonest } from "./dialect.js";
import { isKind } from "./kinds.js";
import { isSmilesHeader, isUsual, tripleHeaders } from "./usual-names.js";

export interface SampleRow {
  line: number;
  cells: string[];
  /** It starts with a bare # or %. */
  isMarked: boolean;
}

/** What is known of a table before it is read. */
export interface Expected {
  /** Left out for a table of properties. */
  kind?: "nodes" | "edges" | "labels" | "tables";
  /** The columns that the options name. */
  names?: string[];
  /** For edges, where both ends have a table of nodes. `end` is 0 for the source. */
  isNode?: (id: string, end: number) => boolean;
}

export interface TableStart {
  header?: SampleRow;
  /** The line of the header, or of the first row where there is none. */
  line: number;
  width: number;
}

/** Whether one of the ids is among the ids of a row after `first`, other than a copy of it. */
export type Recurs = (first: SampleRow) => Promise<boolean>;

const KEY_HEADER = /^\p{L}[\p{L}_]*([ _](id|Id|ID)|\p{Ll}(Id|ID))$/u;

const filled = ({ cells }: SampleRow): number => cells.filter((cell) => cell.trim() !== "").length;
const isPosition = (name: string): boolean => /^column \d+$/.test(name);
const isFigure = (cell: string): boolean => /^[-+$€£(]?[.,]?\d[\d\s.,:/TZ+-]*(e[+-]?\d+)?[%)]?$/i.test(cell.trim());
const isMissing = (cell: string): boolean => Number.isNaN(numberIn(cell));
const shapeOf = (cell: string): string => cell.trim().replace(/\d+/g, "9");

/** "# a note" is a comment. "#12" is an id, if its row has a cell for each column. */
export function isComment(cells: string[], fits: boolean, delimiter?: string): boolean {
  const isSpaced = /^[#%]+\s/.test(cells[0]) || (delimiter === " " && /^[#%]+$/.test(cells[0]));
  return isSpaced || !fits || (/^[#%]{2}/.test(cells[0]) && cells.slice(1).every((cell) => cell === ""));
}

/** The line of a row such as "-,-,kg,m" between the header and rows of figures. */
export function unitsLine([first, ...rest]: SampleRow[]): number | undefined {
  if (!first || !/^([-–—]*|units?|\(.*\)|\[.*\])$/i.test(first.cells[0].trim()) || first.cells.some(isFigure))
    return undefined;
  // A salt such as [Na+].[Cl-] is bracketed as a unit is, and a bound such as >10 is no figure.
  if (first.cells.some((text) => /^\s*[<>≤≥]/.test(text))) return undefined;
  // Under numbers that have no unit, such a row holds only dashes.
  const isEmpty = first.cells.every((text) => /^[-–—]*$/.test(text.trim()));
  const isUnit = (text: string, cell: number): boolean =>
    (!isMissing(text) || (isEmpty && text.trim() !== "")) &&
    rest.length > 0 &&
    rest.every(({ cells }) => isFigure(cells[cell] ?? "") || isMissing(cells[cell] ?? ""));
  return first.cells.some((text, cell) => cell > 0 && isUnit(text, cell)) ? first.line : undefined;
}

/** Whether a cell is a name that the table's header is likely to have. */
export function isExpectedName({ kind, names = [] }: Expected, cell: string): boolean {
  if (names.includes(cell.trim())) return true;
  if (kind === "edges") return isUsual("src", cell) || isUsual("dst", cell);
  if (kind === "tables" && KEY_HEADER.test(cell.trim())) return true;
  if (kind === undefined && /^[\w ()-]+$/.test(cell) && isSmilesHeader(cell)) return true;
  return isUsual("id", cell) || /^(name|smiles|mol_id)$/i.test(cell.trim());
}

function namesRoles({ cells }: SampleRow, expected: Expected): boolean {
  const { kind, names = [] } = expected;
  if (kind !== "edges") return cells.some((cell) => isExpectedName(expected, cell) || isUsual("label", cell));
  const hasEnds = cells.some((cell) => isUsual("src", cell)) && cells.some((cell) => isUsual("dst", cell));
  const hasTwins = cells[0] === cells[1] && isKind(cells[0]);
  return hasEnds || hasTwins || tripleHeaders(cells) !== undefined || cells.some((cell) => names.includes(cell.trim()));
}

/** Ids such as "n7" over "n12". */
const isSpelledAlike = (first: SampleRow, rest: SampleRow[], cell: number): boolean =>
  /\d/.test(first.cells[cell] ?? "") &&
  rest.some(({ cells }) => shapeOf(cells[cell] ?? "") === shapeOf(first.cells[cell]));

/** Whether a row of unknown words is a header, judged by the rows under it; undefined if they do not tell. */
function looksLikeHeader(first: SampleRow, rest: SampleRow[], { kind, isNode }: Expected): boolean | undefined {
  const { cells } = first;
  const ids = kind === "edges" ? [0, 1] : [0];
  const under = (cell: number): string[] => rest.map((row) => row.cells[cell] ?? "").filter((text) => !isMissing(text));
  const allUnder = (cell: number, holds: (text: string) => boolean): boolean =>
    under(cell).length > 0 && under(cell).every(holds);
  if (cells[0].trim() === "") return true;
  if (isNode && ids.every((cell) => isNode(cells[cell] ?? "", cell))) return false;
  if (kind === "edges" && ids.every((cell) => isFigure(cells[cell] ?? ""))) return false;
  if (cells.some((text, cell) => !isFigure(text) && !isMissing(text) && allUnder(cell, isFigure))) return true;
  if (ids.every((cell) => isSpelledAlike(first, rest, cell))) return false;
  if (cells.some((text, cell) => under(cell).includes(text))) return false;
  if (isNode) return !ids.some((cell) => isNode(cells[cell] ?? "", cell)) && !cells.some(isFigure);
  if (ids.every((cell) => !/\d/.test(cells[cell] ?? "") && allUnder(cell, (text) => /\d/.test(text)))) return true;
  // Whole numbers that count up, such as 0, 1, 2 or years, may name columns.
  const figures = cells.filter(isFigure).map(Number);
  const countsUp = figures.length > 1 && figures.every((value, i) => value === figures[0] + i);
  return figures.length > 0 && !countsUp ? false : undefined;
}

/** As SNAP and NumPy write a header: "# FromNodeId ToNodeId". */
function uncommented(row: SampleRow, width: number): SampleRow {
  const cells = [row.cells[0].replace(/^[#%]+\s*/, ""), ...row.cells.slice(1)];
  return { ...row, cells: cells.length === width ? cells : cells.join(" ").trim().split(/\s+/) };
}

export async function findStart(
  file: string,
  sample: SampleRow[],
  expected: Expected,
  recurs: Recurs,
  delimiter?: string,
): Promise<TableStart> {
  const { kind, names = [] } = expected;
  const plain = sample.filter(({ isMarked }) => !isMarked);
  const width = commonest((plain.length > 0 ? plain : sample).map(({ cells }) => cells.length));
  const rows = sample.filter(({ cells, isMarked }) => !isMarked || !isComment(cells, cells.length >= width, delimiter));
  const standsApart = (row: SampleRow): boolean => delimiter === " " || !rows.some(({ line }) => line === row.line + 1);
  const isTitle = (row: SampleRow): boolean =>
    row.cells.length < width ||
    (filled(row) > width && standsApart(row)) ||
    // ",y" heads a data frame's index and one column.
    (filled(row) === 1 && width > (row.cells[0] === "" ? 2 : 1));
  const first = rows.find((row) => !isTitle(row)) ?? rows[0];
  const after = ({ line }: SampleRow): SampleRow[] => rows.filter((row) => row.line > line);
  const headed = (header: SampleRow): TableStart => ({ header, line: header.line, width: header.cells.length });
  const refuse = (line: number | undefined, detail: string): Error => refusal("invalid-header", { file, line, detail });

  const isNamed = (row: SampleRow): boolean =>
    namesRoles(row, expected) &&
    // "node1,node2" over "node2,node3" is an edge.
    !(
      kind === "edges" &&
      !names.includes(row.cells[0]) &&
      [0, 1].every((cell) => isSpelledAlike(row, after(row), cell))
    );
  const leading = rows
    .filter(({ line }) => line <= first.line)
    .map((row) => (row.isMarked && row.cells[0].length > 1 ? uncommented(row, row.cells.length) : row));
  const named =
    leading.findLast(
      (row) => isNamed(row) && filled(row) > 1 && row.line === first.line && !row.cells.some(isFigure),
    ) ?? leading.find(isNamed);
  if (named) return headed(named);

  // A title may be as wide as the table, as in "Exported,3 March" or a row padded with empty cells.
  const late = rows.slice(1, 10).find((row) => isNamed(row) && filled(row) > 1 && !row.cells.some(isFigure));
  if (late) {
    const above = rows.filter(({ line }) => line < late.line);
    const isSetApart = above[above.length - 1].line < late.line - 1 || above.every((row) => filled(row) < filled(late));
    if (isSetApart) return headed(late);
    if (kind === "edges") {
      throw refuse(
        late.line,
        "This looks like the header, but rows come before it. Remove them, or start each with #.",
      );
    }
  }

  const comment = sample.findLast(({ line, isMarked }) => isMarked && line < (first?.line ?? Number.POSITIVE_INFINITY));
  const hidden = comment && uncommented(comment, width);
  if (hidden?.cells.length === width && namesRoles(hidden, expected)) return headed(hidden);
  if (!first) throw refuse(undefined, "The file is empty. It needs at least a header row.");

  const headless = { line: first.line, width };
  if (names.length > 0 && names.every(isPosition) && first.cells[0].trim() !== "") return headless;
  const rest = after(first).filter(({ cells }) => cells.some((text, cell) => text !== first.cells[cell]));
  const verdict = looksLikeHeader(first, rest, expected);
  if (verdict ?? (kind === undefined || kind === "tables" || names.length > 0)) return headed(first);
  if (verdict === false || (kind === "edges" && (await recurs(first)))) return headless;
  const [option, positions] =
    kind === "edges"
      ? ["options.edges.src and dst", '"column 1" and "column 2"']
      : [`options.${kind}.id`, '"column 1"'];
  throw refuse(
    first.line,
    `${listed(first.cells)} could be a header or the first row. Set ${option} to the names in the header or, if ` +
      `there is none, to ${positions}.`,
  );
}
