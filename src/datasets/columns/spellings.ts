// People type one class as "fraud", "Fraud" and "FRAUD". In codes such as "Aa" and "aa", case is the difference.
import { truthIn } from "../../spec/cells.js";

/** A column with more values than this holds names, not classes. */
export const MOST_COMPARED = 100_000;

/** Without what a typist or a program adds: wide letters, extra spaces, a full stop, or the ".0" of a data frame. */
const plainly = (cell: string): string =>
  cell
    .normalize("NFC")
    .replace(/[\uff01-\uff5e]/g, (wide) => wide.normalize("NFKC"))
    .replace(/\s+/g, " ")
    .trim()
    .replace(/(?<=\p{L}{2})\.$|(?<=^-?\d+)\.0+$/u, "");

/** It has several letters, and each of its words is in lower case, in upper case or capitalised. */
function isOrdinaryWord(cell: string): boolean {
  if (truthIn(cell) !== undefined) return true;
  const letters = new Set(cell.toLowerCase().match(/\p{L}/gu));
  return letters.size > 1 && !/\p{Ll}\p{Lu}|\p{Lu}{2}\p{Ll}/u.test(cell);
}

/** The places of the cells that share their key with another. */
function groupsBy(cells: string[], keyOf: (cell: string) => string): number[][] {
  const groups = new Map<string, number[]>();
  for (const [place, cell] of cells.entries()) {
    const key = keyOf(cell);
    if (!groups.get(key)?.push(place)) groups.set(key, [place]);
  }
  return [...groups.values()].filter((group) => group.length > 1);
}

export interface Spellings {
  /** Each lists the places of cells that are one value. */
  groups: number[][];
  /** Two cells that differ only in case, and may be one value or two. They are in no group together. */
  doubtful?: [string, string];
}

/** `cells` are a column's distinct ones. */
export function spellingsOf(cells: string[]): Spellings {
  if (cells.length > MOST_COMPARED) return { groups: [] };
  const groups = groupsBy(cells, (cell) => plainly(cell).toLowerCase());
  for (const group of groups) {
    const spellings = [...new Set(group.map((place) => plainly(cells[place])))];
    if (spellings.length === 1 || spellings.every(isOrdinaryWord)) continue;
    return { groups: groupsBy(cells, plainly), doubtful: [spellings[0], spellings[1]] };
  }
  return { groups };
}
