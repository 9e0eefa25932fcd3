// Puts the rows of stored columns into another order, such as edges' from the file's to CSC.
import type { ArrayFile, ArrayType, NumberArray } from "../../engine/storage/arrays.js";
import { totalWidth } from "../../spec/sums.js";
import { allocate, readPieces, withRanges } from "../store/array-files.js";
import type { Draft } from "../store/draft.js";
import type { StoredColumns, StoredMatrix } from "../store/manifest.js";

function eachRow(order: ArrayFile, visit: (row: number) => void): void {
  for (const piece of readPieces<Int32Array>(order, Int32Array)) for (let i = 0; i < piece.length; i++) visit(piece[i]);
}

/** The originals' files are freed on the way, unless `keep` is set. */
export function gatherColumns(draft: Draft, columns: StoredColumns, order: ArrayFile, keep = false): StoredColumns {
  const { numbers, categories, times, exact } = columns;

  /** `ranges` names the pieces of `array` to copy, none longer than `width`. */
  function gather<T extends NumberArray>(
    stem: string,
    array: ArrayFile,
    type: ArrayType<T>,
    width: number,
    ranges: (copy: (start: number, count: number) => void) => void,
  ): ArrayFile {
    const writer = draft.writer(stem, type);
    const row = allocate(type, width);
    withRanges(array, type, (read) =>
      ranges((start, count) => {
        read(start, count, row);
        for (let i = 0; i < count; i++) writer.push(row[i]);
      }),
    );
    if (!keep) draft.discard(array);
    return writer.finish();
  }

  const gatherDense = (stem: string, array: ArrayFile, type: ArrayType<NumberArray>, width: number): ArrayFile =>
    gather(stem, array, type, width, (copy) => eachRow(order, (row) => copy(row * width, width)));

  function gatherMatrix(matrix: StoredMatrix, width: number): StoredMatrix {
    if (matrix.layout === "dense") {
      return { layout: "dense", values: gatherDense("values", matrix.values, Float32Array, width) };
    }
    return withRanges<Float64Array, StoredMatrix>(matrix.offsets, Float64Array, (readOffsets) => {
      const bounds = new Float64Array(2);
      const ranges = (copy: (start: number, count: number) => void): void =>
        eachRow(order, (row) => {
          readOffsets(row, 2, bounds);
          copy(bounds[0], bounds[1] - bounds[0]);
        });
      const offsets = draft.writer<Float64Array>("rows", Float64Array);
      let total = 0;
      offsets.push(total);
      ranges((_, count) => {
        total += count;
        offsets.push(total);
      });
      return {
        layout: "sparse",
        offsets: offsets.finish(),
        indices: gather<Int32Array>("indices", matrix.indices, Int32Array, width, ranges),
        values: gather<Float32Array>("values", matrix.values, Float32Array, width, ranges),
      };
    });
  }

  return {
    numbers: numbers.map(({ columns, matrix }) => {
      const width = totalWidth(columns);
      return { columns, matrix: gatherMatrix(matrix, width) };
    }),
    categories: categories.map((column) => ({ ...column, codes: gatherDense("codes", column.codes, Int32Array, 1) })),
    times: times?.map(({ name, values }) => ({ name, values: gatherDense("times", values, Float64Array, 1) })),
    exact: exact?.map(({ name, values }) => ({ name, values: gatherDense("exact", values, Float64Array, 1) })),
  };
}
