import type { NumberBlock } from "../../engine/graph/data.js";
import { totalWidth } from "../../spec/sums.js";
import { firstPlace, openArray, openElements } from "./array-files.js";
import type { StoredBlock } from "./manifest.js";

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

/** As `rowReader`, for a few rows of a block that may have segments. */
export function pickedRowReader({ columns, matrix }: StoredBlock): (row: number) => Float32Array {
  const cells = new Float32Array(totalWidth(columns));
  const values = openElements(matrix.values);
  const sparse = matrix.layout === "sparse" && {
    offsets: openElements(matrix.offsets),
    indices: openElements(matrix.indices),
  };
  return (row) => {
    if (!sparse) values.read(row * cells.length, cells);
    else {
      cells.fill(0);
      const end = sparse.offsets.at(row + 1);
      for (let at = sparse.offsets.at(row); at < end; at++) cells[sparse.indices.at(at)] = values.at(at);
    }
    return cells;
  };
}

/** Reads single numbers of a block that may have segments. */
export function cellReader({ columns, matrix }: StoredBlock): (row: number, place: number) => number {
  const width = totalWidth(columns);
  const values = openElements(matrix.values);
  if (matrix.layout === "dense") return (row, place) => values.at(row * width + place);
  const offsets = openElements(matrix.offsets);
  const indices = openElements(matrix.indices);
  return (row, place) => {
    const end = offsets.at(row + 1);
    const at = firstPlace(offsets.at(row), end, (entry) => indices.at(entry) >= place);
    return at < end && indices.at(at) === place ? values.at(at) : 0;
  };
}
