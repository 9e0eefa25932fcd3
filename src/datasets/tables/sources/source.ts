// A table that is not delimited text. It yields the rows of its clean CSV twin, so roles and typing are shared.

import { LIMITS } from "../../../spec/limits.js";
import type { RowSource } from "../../arrays/row-source.js";
import type { StringTable } from "../../store/string-table.js";
import type { Fault } from "../row.js";
import { Row } from "../row.js";

export interface ArrayColumn {
  name: string;
  isLabel?: boolean;
  /** A row for each of `ids`, which are all the nodes of the type. */
  values(ids: StringTable): RowSource;
}

export type DeclaredType = "text" | "number";

export interface DeclaredTypes {
  /** By cell, what the file itself says that a column holds. */
  declaredTypes?: (DeclaredType | undefined)[];
}

/** A code such as 00501, which a number would not keep. */
export const isZeroPadded = (text: string): boolean => /^0\d+$/.test(text);

export interface TableSource extends DeclaredTypes {
  names: string[];
  /** Can be called any number of times. Each row has a cell for each name. */
  rows(visit: (row: Row) => void, misfit?: (fault: Fault) => void): Promise<void>;
  /** Of nodes: columns that need no detour through text. */
  arrays?: ArrayColumn[];
  /** Of nodes: it only numbers them, and edges may name others. */
  onlyNumbers?: boolean;
  /** Of nodes: sees the ids that were kept, before any edge is read, and may refuse them. */
  checkIds?(ids: StringTable): void;
  /** Of edges: the ids "0" to count - 1 exist at each end, with or without an edge. */
  declared?: { sources: number; destinations: number };
}

/** Turns texts into one reused Row. */
export function rowWriter(): (line: number, cells: string[]) => Row {
  const row = new Row();
  row.bytes = Buffer.alloc(LIMITS.columns);
  return (line, cells) => {
    let most = 0;
    for (const cell of cells) most += 3 * cell.length;
    if (most > row.bytes.length) row.bytes = Buffer.alloc(2 * most);
    const { bytes, starts, ends } = row;
    for (let i = 0, at = 0; i < cells.length; i++) {
      const cell = cells[i];
      starts[i] = at;
      // A call of Buffer.write costs more than copying a short ASCII cell.
      let ascii = 0;
      for (; ascii < cell.length && ascii < 32 && cell.charCodeAt(ascii) < 0x80; ascii++) {
        bytes[at + ascii] = cell.charCodeAt(ascii);
      }
      at += ascii === cell.length ? ascii : bytes.write(cell, at);
      ends[i] = at;
    }
    row.count = cells.length;
    row.line = line;
    return row;
  };
}

/** Nodes whose ids are their row numbers. */
export const numberedNodes = (count: number): TableSource => ({
  names: ["id"],
  async rows(visit) {
    const write = rowWriter();
    for (let node = 0; node < count; node++) visit(write(node + 1, [String(node)]));
  },
});
