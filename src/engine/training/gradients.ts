// One optimizer step's gradients, summed over its batches.

import { type Indices, onHost, rowsUpTo } from "../graph/block.js";
import { zeroVariable } from "../ops/params.js";
import { rowWidth } from "../ops/rows.js";
import { Numbering } from "../samplers/block-builder.js";
import { kernels } from "../tensor/active.js";
import { dispose, type Tensor, Variable } from "../tensor/tensor.js";

/** With `rows`, which are distinct, `values` is the gradient of just those rows of the weight. */
export interface Gradient {
  values: Tensor;
  rows?: Indices;
}

export type Gradients = Map<string, Gradient>;

export const gradientNorm = (gradients: Gradients): number =>
  Math.sqrt(kernels().sumSquares([...gradients.values()].map(({ values }) => values))());

export function disposeGradients(gradients: Gradients): void {
  for (const { values } of gradients.values()) values.dispose();
}

export function addRows(parts: { values: Tensor; rows: Int32Array }[]): Gradient {
  const numbering = new Numbering(1 + parts.reduce((most, { rows }) => rows.reduce((a, b) => Math.max(a, b), most), 0));
  const places = parts.map((part) => {
    const own = new Int32Array(part.rows.length);
    numbering.renumber(part.rows, own);
    return own;
  });
  const rows = numbering.finish();
  const terms = places.map((sources, i) => ({
    table: parts[i].values,
    edges: { offsets: rowsUpTo(sources.length + 1), sources, sourceCount: rows.length, mean: false },
    reversed: true,
  }));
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
          { values: total.values, rows: onHost(total.rows) },
          { values: part.values, rows: onHost(part.rows) },
        ])
      : addDense(total.values, part.values);
  dispose([total.values, part.values].filter((values) => values !== sum.values));
  gradients.set(name, sum);
}
