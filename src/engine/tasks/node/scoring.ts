import type { Tensor } from "@tensorflow/tfjs-core";
import { readRows, rowWidth } from "../../ops/rows.js";
import type { NodeTargets } from "./targets.js";

const READ_VALUES = 1 << 20;

export type Scorer = ReturnType<NodeTargets["scorer"]>;

/** Node rows[i] has its outputs in row places[i]. */
export function addOutputs(scorer: Scorer, outputs: Tensor, rows: Int32Array, places: Int32Array): Scorer {
  const width = rowWidth(outputs);
  const piece = Math.ceil(READ_VALUES / width);
  // Reused, since making a view of each row takes longer than scoring it.
  const row = new Float32Array(width);
  for (let from = 0; from < rows.length; from += piece) {
    const values = readRows(outputs, places.subarray(from, from + piece));
    for (let i = 0; i * width < values.length; i++) {
      for (let c = 0; c < width; c++) row[c] = values[i * width + c];
      scorer.add(rows[from + i], row);
    }
  }
  return scorer;
}
