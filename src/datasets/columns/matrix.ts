import type { ArrayWriter } from "../store/array-files.js";
import type { Draft } from "../store/draft.js";
import type { StoredMatrix } from "../store/manifest.js";

/** Sparse when at most a tenth of the cells need storing; a blank does. */
export const layoutFor = (nonZero: number, cells: number): StoredMatrix["layout"] =>
  cells > 0 && nonZero * 10 <= cells ? "sparse" : "dense";

/** Writes a matrix row by row, straight into its final layout. */
export class MatrixWriter {
  private readonly values: ArrayWriter<Float32Array>;
  private readonly sparse?: { offsets: ArrayWriter<Float64Array>; indices: ArrayWriter<Int32Array> };

  constructor(
    draft: Draft,
    private readonly width: number,
    layout: StoredMatrix["layout"],
  ) {
    this.values = draft.writer<Float32Array>("values", Float32Array);
    if (layout === "dense") return;
    this.sparse = {
      offsets: draft.writer<Float64Array>("rows", Float64Array),
      indices: draft.writer<Int32Array>("indices", Int32Array),
    };
    this.sparse.offsets.push(0);
  }

  /** `rows` is [any number, width]. */
  add(rows: Float32Array | Float64Array): void {
    const { values, sparse, width } = this;
    if (!sparse) {
      values.append(rows);
      return;
    }
    for (let start = 0; start < rows.length; start += width) {
      for (let i = 0; i < width; i++) {
        if (rows[start + i] === 0) continue;
        sparse.indices.push(i);
        values.push(rows[start + i]);
      }
      sparse.offsets.push(values.length);
    }
  }

  /** One row, which is zero but in `columns`, which rise. */
  addFilled(row: Float32Array, columns: Int32Array): void {
    const { values, sparse } = this;
    if (!sparse) {
      values.append(row);
      return;
    }
    for (const column of columns) {
      if (row[column] === 0) continue;
      sparse.indices.push(column);
      values.push(row[column]);
    }
    sparse.offsets.push(values.length);
  }

  finish(): StoredMatrix {
    const values = this.values.finish();
    if (!this.sparse) return { layout: "dense", values };
    return { layout: "sparse", offsets: this.sparse.offsets.finish(), indices: this.sparse.indices.finish(), values };
  }
}
