import { LIMITS } from "../../spec/limits.js";
import { NumberWatch } from "../columns/hints.js";
import { layoutFor, MatrixWriter } from "../columns/matrix.js";
import { describeNumbers } from "../columns/numbers.js";
import type { ImportedColumns } from "../context.js";
import { counted, overLimit } from "../refusals.js";
import type { Draft } from "../store/draft.js";
import { damagedMatrix, type SparseMatrix } from "./sparse.js";

/** Stores a matrix whose entries come by row as one wide column, in time that follows the entries. Repeats add up. */
export function importSparseColumn(draft: Draft, name: string, source: SparseMatrix): ImportedColumns {
  const { file, rows, width, count } = source;
  if (width > LIMITS.columns) {
    const detail = `A row may have at most ${counted(LIMITS.columns, "value")}, and these have ${width}.`;
    throw overLimit({ file: file.name, detail });
  }
  const matrix = new MatrixWriter(draft, width, layoutFor(count, rows * width));
  const watch = new NumberWatch();
  const values = new Float32Array(width);
  const filled = new Set<number>();
  let done = 0;
  let missing = 0;

  function endRow(): void {
    const columns = Int32Array.from(filled).sort();
    matrix.addFilled(values, columns);
    if (columns.length < width) watch.see(0);
    if (columns.some((column) => Number.isNaN(values[column]))) missing++;
    for (const column of columns) {
      if (Math.abs(values[column]) === Infinity) throw damagedMatrix(file, `Row ${done} holds a value beyond float32`);
      watch.see(values[column]);
      values[column] = 0;
    }
    filled.clear();
    done++;
  }

  source.entries((row, column, value) => {
    if (values[column] === undefined) throw damagedMatrix(file, `Row ${row} names column ${column} of ${width}`);
    while (done < row) endRow();
    values[column] += value;
    filled.add(column);
  });
  while (done < rows) endRow();
  const block = { columns: [{ name, width }], matrix: matrix.finish() };
  return { stored: { numbers: [block], categories: [] }, report: describeNumbers(block, rows, [watch], [missing]) };
}
