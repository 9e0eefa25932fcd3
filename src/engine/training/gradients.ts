// One optimizer step's gradients, summed over its batches.

import { type Indices, onHost, rowsUpTo } from "../graph/block.js";
import { zeroVariable } from "../ops/params.js";
import { rowWidth } from "../ops/rows.js";
import { Numbering } from "../samplers/block-builder.js";
import { kernels } from "../tensor/active.js";
import type { Later } from "../tensor/kernels.js";
import { dispose, type Tensor, Variable } from "../tensor/tensor.js";
import type { FlatLayout } from "./flat-buffer.js";

/** With `rows`, which are distinct, `values` is the gradient of just those rows of the weight. */
export interface Gradient {
  values: Tensor;
  rows?: Indices;
}

export function addRows(parts: { values: Tensor; rows: Int32Array }[]): Gradient {
  const numbering = new Numbering(1 + parts.reduce((most, { rows }) => rows.reduce((a, b) => Math.max(a, b), most), 0));
  const places = parts.map((part) => {
    const numbers = new Int32Array(part.rows.length);
    numbering.renumber(part.rows, numbers);
    return numbers;
  });
  const rows = numbering.finish();
  const terms = places.map((sources, i) => ({
    table: parts[i].values,
    edges: { offsets: rowsUpTo(sources.length + 1), sources, sourceCount: rows.length, mean: false },
    reversed: true,
  }));
  return { rows, values: kernels().linearSum(terms, [rows.length, rowWidth(parts[0].values)], { relu: false }).output };
}

function addDense(total: Tensor, part: Tensor): Tensor {
  // The tape's tensors may share their memory, so only a variable that was made here is added to in place.
  const sum = total instanceof Variable ? total : zeroVariable(total.shape);
  if (sum !== total) kernels().addScaled(sum, 1, total, 1);
  kernels().addScaled(sum, 1, part, 1);
  return sum;
}

/** Takes over both. */
function sumOf(total: Gradient | undefined, part: Gradient): Gradient {
  if (!total) return part;
  const sum =
    total.rows && part.rows
      ? addRows([
          { values: total.values, rows: onHost(total.rows) },
          { values: part.values, rows: onHost(part.rows) },
        ])
      : { values: addDense(total.values, part.values) };
  dispose([total.values, part.values].filter((values) => values !== sum.values));
  return sum;
}

export class Gradients {
  /** Of the weights in the layout, with zeros for those that have none. */
  flat?: Tensor;
  /** The weights in the layout that have one. */
  readonly reached = new Set<string>();
  /** Of the embedding tables, by name. */
  readonly tables = new Map<string, Gradient>();

  constructor(readonly layout: FlatLayout) {}

  /** Adds one batch's gradients, by the weights' names, and takes over their tensors. */
  add(batch: Map<string, Gradient>): void {
    const dense = new Map<string, Tensor>();
    for (const [name, gradient] of batch) {
      if (this.layout.slots.has(name)) dense.set(name, gradient.values);
      else this.tables.set(name, sumOf(this.tables.get(name), gradient));
    }
    if (dense.size === 0) return;
    try {
      this.flat = sumOf(this.flat && { values: this.flat }, { values: this.layout.pack(dense) }).values;
      for (const name of dense.keys()) this.reached.add(name);
    } finally {
      for (const values of dense.values()) values.dispose();
    }
  }

  /** Whether a table's gradient names its rows. */
  get isSparse(): boolean {
    return [...this.tables.values()].some(({ rows }) => rows);
  }

  /** Of all of them together. */
  normLater(): Later<number> {
    const squares = kernels().sumSquares(this.tensors());
    return () => Math.sqrt(squares());
  }

  dispose(): void {
    for (const values of this.tensors()) values.dispose();
  }

  private tensors(): Tensor[] {
    return [...(this.flat ? [this.flat] : []), ...Array.from(this.tables.values(), ({ values }) => values)];
  }
}
