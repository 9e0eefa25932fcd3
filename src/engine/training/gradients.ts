// One optimizer step's gradients, summed over its batches.
import { dispose, type Tensor, Variable } from "@tensorflow/tfjs-core";
import { kernels } from "../backends/active.js";
import { zeroVariable } from "../models/params.js";
import { rowWidth } from "../ops/rows.js";

/** With `rows`, which are distinct, `values` is the gradient of just those rows of the weight. */
export interface Gradient {
  values: Tensor;
  rows?: Int32Array;
}

export type Gradients = Map<string, Gradient>;

export function gradientNorm(gradients: Gradients): number {
  let sum = 0;
  for (const { values } of gradients.values()) sum += kernels().sumSquares(values);
  return Math.sqrt(sum);
}

export function disposeGradients(gradients: Gradients): void {
  for (const { values } of gradients.values()) values.dispose();
}

function addRows(parts: Required<Gradient>[]): Gradient {
  const rows = Int32Array.from(new Set(parts.flatMap((part) => [...part.rows])));
  const places = new Map(Array.from(rows, (row, i) => [row, i]));
  const terms = parts.map((part) => {
    const offsets = Int32Array.from({ length: part.rows.length + 1 }, (_, i) => i);
    const sources = part.rows.map((row) => places.get(row) ?? 0);
    return { table: part.values, edges: { offsets, sources, sourceCount: rows.length, mean: false }, reversed: true };
  });
  return { rows, values: kernels().linearSum(terms, [rows.length, rowWidth(parts[0].values)], { relu: false }).output };
}

function addDense(total: Tensor, part: Tensor): Gradient {
  // The tape's tensors may share their memory, so only a variable of our own is added to in place.
  const sum = total instanceof Variable ? total : zeroVariable(total.shape);
  if (sum !== total) kernels().addScaled(sum, 1, total, 1);
  kernels().addScaled(sum, 1, part, 1);
  return { values: sum };
}

/** Takes over `part`'s tensor. */
export function addGradient(gradients: Gradients, name: string, part: Gradient): void {
  const total = gradients.get(name);
  if (!total) {
    gradients.set(name, part);
    return;
  }
  const sum =
    total.rows && part.rows
      ? addRows([
          { values: total.values, rows: total.rows },
          { values: part.values, rows: part.rows },
        ])
      : addDense(total.values, part.values);
  dispose([total.values, part.values].filter((values) => values !== sum.values));
  gradients.set(name, sum);
}
