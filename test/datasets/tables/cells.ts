// A table of nodes from its columns, and its stored columns back by name.
import Papa from "papaparse";
import { viewArray } from "../../../src/engine/storage/arrays.js";
import { cellsOf, type Imported, type Parts, rowsOf } from "../uploads.js";

export const EDGES = "src,dst\nn0,n1\n";

export const upTo = (count: number): number[] => Array.from({ length: count }, (_, i) => i);

export function table(columns: Record<string, (string | number)[]>, delimiter = ","): Parts {
  const cells = Object.values(columns);
  const rows = cells[0].map((_, row) => [`n${row}`, ...cells.map((column) => column[row])]);
  return { nodes: Papa.unparse([["id", ...Object.keys(columns)], ...rows], { delimiter }), edges: EDGES };
}

/** A date is in seconds, and a vector is a list. */
export function columnsOf({ nodes }: Imported): Record<string, unknown[]> {
  const columns: Record<string, unknown[]> = {};
  for (const block of nodes.numbers) {
    const rows = rowsOf(block);
    for (const { name, width } of block.columns) {
      columns[name] = rows.map((row) => (width === 1 ? row.shift() : row.splice(0, width)));
    }
  }
  for (const category of nodes.categories) columns[category.name] = cellsOf(category);
  for (const { name, values } of [...(nodes.times ?? []), ...(nodes.exact ?? [])]) {
    columns[name] = [...viewArray(values, Float64Array)];
  }
  return columns;
}
