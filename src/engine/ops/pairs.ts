// Ops that set rows against each other.
import * as tf from "@tensorflow/tfjs-core";
import { kernels } from "../backends/active.js";
import { rowsUpTo } from "../graph/block.js";
import { linearSum } from "./linear-sum.js";
import { rowWidth } from "./rows.js";
import { differentiable } from "./tape.js";

/** Row r is rows[ids[r]]. Ids may repeat. */
export function pickRows(rows: tf.Tensor, ids: Int32Array): tf.Tensor {
  const edges = { offsets: rowsUpTo(ids.length + 1), sources: ids, sourceCount: rows.shape[0], mean: false };
  return linearSum([[{}, { rows, count: ids.length, edges }]]);
}

/** [rows, 1] */
export function dotRows(left: tf.Tensor, right: tf.Tensor): tf.Tensor {
  const weight = tf.tensor(new Float32Array(rowWidth(left)).fill(1), [1, rowWidth(left)]);
  const products = differentiable([left, right], () => ({
    value: kernels().product(left, right),
    gradients: (gradient) => [kernels().product(gradient, right), kernels().product(gradient, left)],
  }));
  return linearSum([[{ weight }, { rows: products, count: left.shape[0] }]]);
}
