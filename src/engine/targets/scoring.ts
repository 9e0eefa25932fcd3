import { readRows, rowWidth } from "../ops/rows.js";
import { gatherAll, type Ranks } from "../ranks/ranks.js";
import type { Tensor } from "../tensor/tensor.js";
import type { NodeTargets } from "./targets.js";

const READ_VALUES = 1 << 20;

export type Scorer = ReturnType<NodeTargets["scorer"]>;

/** `values` has the outputs of `rows`, one after another. */
function addValues(scorer: Scorer, rows: Int32Array, values: Float32Array): void {
  // Reused, since making a view of each row takes longer than scoring it.
  const row = new Float32Array(values.length / rows.length || 0);
  for (let i = 0; i < rows.length; i++) {
    for (let c = 0; c < row.length; c++) row[c] = values[i * row.length + c];
    scorer.add(rows[i], row);
  }
}

/** Node rows[i] has its outputs in row places[i]. */
export function addOutputs(scorer: Scorer, outputs: Tensor, rows: Int32Array, places: Int32Array): Scorer {
  const piece = Math.ceil(READ_VALUES / rowWidth(outputs));
  for (let from = 0; from < rows.length; from += piece)
    addValues(scorer, rows.subarray(from, from + piece), readRows(outputs, places.subarray(from, from + piece)));
  return scorer;
}

/** Every rank's scorer takes every rank's rows, so that each counts once and all come to the same scores. */
export function addTogether(ranks: Ranks, scorer: Scorer, rows: Int32Array, values: Float32Array): Scorer {
  const everyRows = gatherAll(ranks, rows);
  const everyValues = gatherAll(ranks, values);
  for (const [r, own] of everyRows.entries()) addValues(scorer, own, everyValues[r]);
  return scorer;
}
