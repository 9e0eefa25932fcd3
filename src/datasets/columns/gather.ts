// Puts the rows of stored columns into another order, such as edges' from the file's to CSC.
import type { ArrayFile, ArrayType, NumberArray } from "../../engine/storage/arrays.js";
import { totalWidth } from "../../spec/sums.js";
import { allocate, RESIDENT_BYTES, readPieces, readWhole, withRanges } from "../store/array-files.js";
import type { Draft } from "../store/draft.js";
import type { StoredColumns, StoredMatrix } from "../store/manifest.js";

/** Narrow rows are gathered a piece at a time, and wider ones singly. */
const WIDEST_PICKED = 32;

function eachRow(order: ArrayFile, visit: (row: number) => void): void {
  for (const piece of readPieces<Int32Array>(order, Int32Array)) for (let i = 0; i < piece.length; i++) visit(piece[i]);
}

/** A loop this short lets its far reads overlap. */
function pickRows(all: NumberArray, width: number, rows: Int32Array, picked: NumberArray): void {
  for (let i = 0; i < rows.length; i++)
    for (let c = 0; c < width; c++) picked[i * width + c] = all[rows[i] * width + c];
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

  function gatherDense(stem: string, array: ArrayFile, type: ArrayType<NumberArray>, width: number): ArrayFile {
    if (width > WIDEST_PICKED || array.length * type.BYTES_PER_ELEMENT > RESIDENT_BYTES)
      return gather(stem, array, type, width, (copy) => eachRow(order, (row) => copy(row * width, width)));
    const writer = draft.writer(stem, type);
    const all = readWhole(array, type);
    let picked: NumberArray | undefined;
    for (const rows of readPieces<Int32Array>(order, Int32Array)) {
      picked ??= allocate(type, rows.length * width);
      pickRows(all, width, rows, picked);
      writer.append(picked.subarray(0, rows.length * width));
    }
    if (!keep) draft.discard(array);
    return writer.finish();
  }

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
    numbers: numbers.map(({ columns, matrix, tallies }) => {
      const width = totalWidth(columns);
      return { columns, matrix: gatherMatrix(matrix, width), tallies };
    }),
    categories: categories.map((column) => ({ ...column, codes: gatherDense("codes", column.codes, Int32Array, 1) })),
    times: times?.map(({ name, values }) => ({ name, values: gatherDense("times", values, Float64Array, 1) })),
    exact: exact?.map(({ name, values }) => ({ name, values: gatherDense("exact", values, Float64Array, 1) })),
  };
}
