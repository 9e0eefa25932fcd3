// An encoded table with some of its inputs set to those of a typical cell, or to zero where the table is sparse.

import { viewArray } from "../storage/arrays.js";
import type { Features } from "./encode.js";
import type { Encoder } from "./encoder.js";
import { typicalInputs } from "./typical-inputs.js";

const MEASURED_ROWS = 2000;

export class AblatedTable {
  private readonly typical: Float64Array;
  /** Each input's mean squared distance from its typical value. */
  readonly squares: Float64Array;

  constructor(
    private readonly features: Features,
    encoder: Encoder,
  ) {
    const { count, width, matrix } = features;
    const values = viewArray(matrix.values, Float32Array);
    const typical = new Float64Array(width);
    const squares = new Float64Array(width);
    if (matrix.layout === "sparse") {
      const indices = viewArray(matrix.indices, Int32Array);
      for (let e = 0; e < values.length; e++) squares[indices[e]] += values[e] ** 2 / count;
    } else {
      for (const places of typicalInputs(encoder).values()) for (const [place, value] of places) typical[place] = value;
      const rows = Math.min(count, MEASURED_ROWS);
      for (let i = 0; i < rows; i++) {
        const start = Math.floor((i * count) / rows) * width;
        for (let c = 0; c < width; c++) squares[c] += (values[start + c] - typical[c]) ** 2 / rows;
      }
    }
    this.typical = typical;
    this.squares = squares;
  }

  /** A copy. */
  without(places: number[]): Features {
    const { features, typical } = this;
    const { width, matrix } = features;
    const values = viewArray(matrix.values, Float32Array).slice();
    if (matrix.layout === "dense") {
      for (let start = 0; start < values.length; start += width)
        for (let i = 0; i < places.length; i++) values[start + places[i]] = typical[places[i]];
    } else {
      const isGone = new Uint8Array(width);
      for (const place of places) isGone[place] = 1;
      const indices = viewArray(matrix.indices, Int32Array);
      for (let e = 0; e < values.length; e++) if (isGone[indices[e]]) values[e] = 0;
    }
    return { ...features, matrix: { ...matrix, values } };
  }
}
