import { isNarrow, storeExactly } from "../columns/exact.js";
import { NumberWatch } from "../columns/hints.js";
import { layoutFor, MatrixWriter } from "../columns/matrix.js";
import { describeNumbers } from "../columns/numbers.js";
import { storeTallies } from "../columns/tallies.js";
import type { ImportedColumns } from "../context.js";
import { quoted, refusal } from "../refusals.js";
import type { Draft } from "../store/draft.js";
import type { StoredMatrix } from "../store/manifest.js";
import type { RowSource } from "./row-source.js";

/** Stops as soon as the answer is dense, which for most arrays is after a tenth of the rows. */
function chooseLayout(source: RowSource): StoredMatrix["layout"] {
  const cells = source.rows * source.width;
  let nonZero = 0;
  for (const piece of source.pieces()) {
    for (let i = 0; i < piece.length; i++) if (piece[i] !== 0) nonZero++;
    if (layoutFor(nonZero, cells) === "dense") break;
  }
  return layoutFor(nonZero, cells);
}

function allValues(source: RowSource): Float64Array {
  const values = new Float64Array(source.rows);
  let done = 0;
  for (const piece of source.pieces()) {
    values.set(piece, done);
    done += piece.length;
  }
  return values;
}

/** Stores an array as a block of one wide column. A row counts as missing if it holds a NaN. */
export function importNumberColumn(draft: Draft, name: string, source: RowSource): ImportedColumns {
  const { file, width } = source;
  const matrix = new MatrixWriter(draft, width, chooseLayout(source));
  const watch = new NumberWatch();
  let done = 0;
  let missing = 0;
  let lastMissing = -1;
  for (const piece of source.pieces()) {
    for (let i = 0; i < piece.length; i++) {
      watch.see(piece[i]);
      if (Number.isFinite(Math.fround(piece[i]))) continue;
      const row = Math.floor((done + i) / width);
      if (!Number.isNaN(piece[i])) {
        const fault = `Row ${row} of ${quoted(name)} holds ${piece[i]}, which is beyond float32`;
        const detail = `${fault}. Correct it, or write NaN for a missing value.`;
        throw refusal("invalid-array", { file, column: name, value: String(piece[i]), detail });
      }
      if (row !== lastMissing) missing++;
      lastMissing = row;
    }
    matrix.add(piece);
    done += piece.length;
  }
  const block = { columns: [{ name, width }], matrix: matrix.finish(), tallies: storeTallies(draft, [watch]) };
  const exact = width === 1 && isNarrow(watch) ? storeExactly(draft, name, allValues(source)) : undefined;
  return {
    stored: { numbers: [block], categories: [], ...(exact?.stored && { exact: [exact.stored] }) },
    report: exact ? [exact.report] : describeNumbers(block, source.rows, [watch], [missing]),
  };
}
