// Measurements such as >10000. The number is stored as any other is, and the side that the truth lies on beside it.

import type { ColumnReport } from "../../spec/report.js";
import { kindOf } from "../tables/column-kinds.js";
import { Evidence } from "../tables/evidence.js";
import type { ValueColumn } from "../tables/roles.js";
import type { Row } from "../tables/row.js";
import { isBound } from "../tables/spelled-numbers.js";
import type { Table } from "../tables/table.js";
import { fold } from "../tables/usual-names.js";
import type { Entry } from "./record.js";

const SIGN = /^\s*([<>]=?|=[<>]|[≤≥≦≧＜＞~≈])\s*/;
/** The first bytes of those signs in UTF-8, and a space. */
const FIRST_BYTES = new Set([...Buffer.from("<=>~ "), 0xe2, 0xef]);
/** As ChEMBL writes them, in quotes or not. */
const RELATION = /^\s*'?(=|[<>][<>=]?|[≤≥~])'?\s*$/;
const RELATION_HEADER = /(relation|qualifier|operator|modifier)$/;

/** Empty for a cell that is no bound. */
export const signOf = (cell: string): string => (SIGN.test(cell) && isBound(cell) ? (SIGN.exec(cell)?.[0] ?? "") : "");

/** 1 where the truth is above the number, −1 where it is below, and 0 for a value or a rough one such as ~5. */
export function sideOf(cell: string): number {
  const sign = signOf(cell);
  return Number(/[>≥≧＞]/.test(sign)) - Number(/[<≤≦＜]/.test(sign));
}

export const signFor = (side = 0): string => ["<", "", ">"][side + 1];

/** The columns of a table that have a bound. */
export async function signedColumns(table: Table, columns: ValueColumn[]): Promise<ValueColumn[]> {
  const found = new Set<ValueColumn>();
  await table.rows((row) => {
    for (const column of columns) {
      const { cell } = column;
      if (FIRST_BYTES.has(row.bytes[row.starts[cell]]) && signOf(row.text(cell))) found.add(column);
    }
  });
  return [...found];
}

/** Of columns that have bounds, the cells of those that are measurements. "<30" and ">30" alone name classes. */
export async function measuredCells(
  rows: (visit: (row: Row) => void) => Promise<unknown>,
  columns: ValueColumn[],
): Promise<number[]> {
  if (columns.length === 0) return [];
  const all = columns.map((column) => new Evidence(column));
  await rows((row) => {
    for (const evidence of all) evidence.see(row);
  });
  return all.filter((evidence) => kindOf(evidence) === "number").map(({ column }) => column.cell);
}

/** Shows `visit` the row with these cells' signs left off. */
export function withoutSigns<T>(row: Row, cells: number[], visit: (row: Row) => T): T {
  if (cells.length === 0) return visit(row);
  const starts = cells.map((cell) => row.starts[cell]);
  for (const cell of cells) row.starts[cell] += Buffer.byteLength(signOf(row.text(cell)));
  try {
    return visit(row);
  } finally {
    for (const [i, cell] of cells.entries()) row.starts[cell] = starts[i];
  }
}

/** Moves the signs of a column such as "Standard Relation" into "Standard Value". Gives each such pair of names. */
export function joinRelations(names: string[], entries: Entry[]): [string, string][] {
  return names.flatMap((relation): [string, string][] => {
    const stem = fold(relation).replace(RELATION_HEADER, "");
    if (stem === fold(relation)) return [];
    const target = names.find((name) => fold(name) === `${stem}value`) ?? names.find((name) => fold(name) === stem);
    if (target === undefined) return [];
    let count = 0;
    for (const { values } of entries) {
      const sign = RELATION.exec(values[relation] ?? "")?.[1][0];
      const cell = `${sign}${values[target] ?? ""}`;
      if (!sign || sideOf(cell) === 0) continue;
      values[target] = cell;
      count++;
    }
    return count > 0 ? [[relation, target]] : [];
  });
}

export function boundCounts(sides: number[] = []): Pick<ColumnReport, "bounds"> {
  const above = sides.filter((side) => side > 0).length;
  const below = sides.filter((side) => side < 0).length;
  return above + below > 0 ? { bounds: { above, below } } : {};
}
