// A merged cell is stored in its first place only, and shown in all of them.

export interface Grid {
  /** [row][column], with holes. */
  rows: (string[] | undefined)[];
  width: number;
}

/** Counted from 0. */
export interface Place {
  row: number;
  column: number;
}

export interface Range {
  first: Place;
  last: Place;
}

/** As far down as a header is looked for. */
const HEAD_ROWS = 30;

/** Titles and headings over several columns stay single cells, since that is how they are told from the table's rows. */
export function fillMerged({ rows, width }: Grid, merged: Range[]): void {
  if (merged.length === 0) return;
  const filled = Array.from(rows, (cells = []) => cells.filter(Boolean).length);
  const header = filled.indexOf(Math.max(...filled.slice(0, HEAD_ROWS)));
  let unmerged = rows.length * width;
  for (const { first, last } of merged) {
    const text = rows[first.row]?.[first.column];
    if (text === undefined) continue;
    for (let row = first.row; row <= last.row && row < rows.length; row++) {
      const isInTable = row > header && filled[row] > Number(row === first.row);
      const lastColumn = isInTable ? Math.min(last.column, width - 1) : first.column;
      unmerged -= 1 + Math.max(0, lastColumn - first.column);
      if (unmerged < 0) throw new Error("its merged cells overlap");
      // A row with nothing of its own only makes the one above it taller.
      const cells = rows[row];
      if (cells) for (let column = first.column; column <= lastColumn; column++) cells[column] = text;
    }
  }
}
