// Beside columns, a step takes some nodes for new ones, so that the model learns to do without their embeddings.

import { type Indices, rowsUpTo } from "../graph/block.js";
import { add, multiply } from "../ops/arithmetic.js";
import { pointwise } from "../ops/pointwise.js";
import { rowWidth } from "../ops/rows.js";
import { kernels } from "../tensor/active.js";
import { type Tensor, tensor } from "../tensor/tensor.js";

const HIDDEN_SHARE = 0.5;
/** For a model that has no weights to make up for a hidden embedding with. */
export const SMALL_HIDDEN_SHARE = 0.2;
/** The mean of this many rows is near enough to that of all, which would cost a pass over the table in each step. */
const MEAN_OF = 1024;

/** `rows`, with some set to zero. With `ids`, a node's fate does not depend on its batch. */
export function withZeroRows(rows: Tensor, key: number, ids?: Indices, share = HIDDEN_SHARE): Tensor {
  const [count] = rows.shape;
  if (count === 0) return rows;
  const ones = { table: tensor(new Float32Array(count).fill(1), [count, 1]) };
  const kept = pointwise(ones, count, { scale: 1 - share, dropout: { rate: share, key, ids } });
  return multiply(rows, kept);
}

/** `rows` of `table`, with some replaced by its mean row, which gets no gradient. */
export function withMeanRows(rows: Tensor, table: Tensor, key: number, ids?: Indices, share = HIDDEN_SHARE): Tensor {
  if (rows.shape[0] === 0) return rows;
  const [count] = table.shape;
  const size = Math.min(count, MEAN_OF);
  const sources = rowsUpTo(size).map((i) => Math.floor((i * count) / size));
  const edges = { offsets: Int32Array.of(0, size), sources, sourceCount: count, mean: true };
  const mean = kernels().linearSum([{ table, edges }], [1, rowWidth(table)], { relu: false }).output;
  const centred = add(rows, pointwise({ table: mean }, 1, { scale: -1 }));
  return add(withZeroRows(centred, key, ids, share), mean);
}
