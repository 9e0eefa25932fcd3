// Ops on values one by one, and on the shapes of matrices.

import { keyOf } from "../random.js";
import { kernels } from "../tensor/active.js";
import type { Dropout, Shape } from "../tensor/kernels.js";
import type { RowPiece, ValueMap } from "../tensor/portable.js";
import { differentiable } from "../tensor/tape.js";
import { Tensor, viewAs } from "../tensor/tensor.js";
import { asConstant, type ConstantRows, isJoined, isSparse, joinPieces, type Rows, rowWidth } from "./rows.js";

/** The first `count` rows, followed by `tail`'s, which get no gradient, and then mapped. */
export function pointwise(
  rows: Tensor | ConstantRows,
  count: number,
  settings: Partial<ValueMap>,
  tail?: RowPiece,
): Tensor {
  const head = { ...asConstant(rows), count };
  const map = { scale: 1, ...settings };
  return differentiable(rows instanceof Tensor ? [rows] : [], () => {
    const value = kernels().pointwise(tail ? [head, tail] : [head], map);
    const gradients = (gradient: Tensor): Tensor[] => {
      const table = kernels().pointwiseGradient(gradient, value, count, map);
      const shape = head.table.shape as Shape;
      return [count === shape[0] ? table : kernels().linearSum([{ table }], shape, { relu: false }).output];
    };
    return { value, gradients };
  });
}

/** Without `settings`, as outside training, the rows themselves. */
export const dropout = (rows: Tensor, settings?: Dropout): Tensor =>
  settings ? pointwise(rows, rows.shape[0], { dropout: settings }) : rows;

/** Sparse rows stay sparse. */
export function withDropout(rows: Rows, count: number, dropout?: Dropout): Rows {
  if (!dropout) return rows;
  if (isJoined(rows))
    return joinPieces(
      rows.pieces.map((piece, i) => withDropout(piece, count, { ...dropout, key: keyOf(dropout.key, i) })),
    );
  return isSparse(rows) ? { ...rows, dropout } : pointwise(rows, count, { dropout });
}

export function reshape(tensor: Tensor, shape: number[]): Tensor {
  return differentiable([tensor], () => ({
    value: viewAs(tensor, shape),
    gradients: (gradient) => [viewAs(gradient, tensor.shape)],
  }));
}

export function sliceColumns(table: Tensor, from: number, width: number): Tensor {
  const [count] = table.shape;
  const rest = rowWidth(table) - from - width;
  return differentiable([table], () => ({
    value: kernels().joinColumns([{ table, from, width }], count),
    gradients: (gradient) => [
      kernels().joinColumns(
        [
          { from: 0, width: from },
          { table: gradient, from: 0, width },
          { from: 0, width: rest },
        ],
        count,
      ),
    ],
  }));
}

/** Side by side. */
export function concat(tables: Tensor[]): Tensor {
  const count = tables[0].shape[0];
  const gradients = (table: Tensor): Tensor[] => {
    let end = 0;
    return tables.map(rowWidth).map((width) => {
      end += width;
      return kernels().joinColumns([{ table, from: end - width, width }], count);
    });
  };
  return differentiable(tables, () => ({
    value: kernels().joinColumns(
      tables.map((table) => ({ table, from: 0, width: rowWidth(table) })),
      count,
    ),
    gradients,
  }));
}
