import type { NumberBlock } from "../../engine/graph/data.js";
import { totalWidth } from "../../spec/sums.js";
import { openArray } from "./array-files.js";

/** Reads a block's rows as dense ones. Each may overwrite the one before. */
export function rowReader({ columns, matrix }: NumberBlock): (row: number) => Float32Array {
  const width = totalWidth(columns);
  const values = openArray(matrix.values, Float32Array);
  let [current, cells]: [number, Float32Array] = [-1, new Float32Array(width)];
  const sparse = matrix.layout === "sparse" && {
    offsets: openArray(matrix.offsets, Float64Array),
    indices: openArray(matrix.indices, Int32Array),
  };
  return (row) => {
    if (row === current) return cells;
    current = row;
    if (!sparse) cells = values.subarray(row * width, (row + 1) * width);
    else {
      cells.fill(0);
      for (let at = sparse.offsets[row]; at < sparse.offsets[row + 1]; at++) cells[sparse.indices[at]] = values[at];
    }
    return cells;
  };
}
