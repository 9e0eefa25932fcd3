import { rowsUpTo } from "../../graph/block.js";
import { rowReader, selectColumns } from "../../graph/columns/selection.js";
import { type NodeSet, SPLIT_CODES } from "../../graph/data.js";
import { viewArray } from "../../storage/arrays.js";

/** To be asked for rows in rising order. */
function isFilledIn(nodes: NodeSet, column: string): (row: number) => boolean {
  const category = nodes.categories.find(({ name }) => name === column);
  if (category) {
    const codes = viewArray(category.codes, Int32Array);
    return (row) => codes[row] >= 0;
  }
  const selection = selectColumns(nodes, [column]);
  const read = rowReader(selection);
  return (row) => {
    let blanks = 0;
    read(row, (_, value) => {
      blanks += Number(Number.isNaN(value));
    });
    return blanks < selection.width;
  };
}

/** The given split's training nodes, else those with a value in any of `targets`, else all. */
export function seedRows(nodes: NodeSet, targets: string[]): Int32Array {
  const all = rowsUpTo(nodes.count);
  const codes = viewArray(nodes.split ?? new Uint8Array(), Uint8Array);
  if (codes.includes(SPLIT_CODES.train)) return all.filter((row) => codes[row] === SPLIT_CODES.train);
  const columns = targets.map((name) => isFilledIn(nodes, name));
  const labelled = all.filter((row) => columns.some((isFilled) => isFilled(row)));
  return labelled.length > 0 ? labelled : all;
}
