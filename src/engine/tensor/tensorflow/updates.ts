import * as tf from "@tensorflow/tfjs-core";
import { onHost } from "../../graph/block.js";
import { sizeOf } from "../../storage/safetensors.js";
import type { OptimizerStep, Piece, Segment } from "../kernels.js";
import type { UpdateKernels } from "../update-kernels.js";
import type { Ops } from "./ops.js";

export function updateKernels(ops: Ops): UpdateKernels {
  const { add, subtract, multiply, divide, sqrt } = ops;
  const blend = (keep: number, old: tf.Tensor, scale: number, next: tf.Tensor): tf.Tensor =>
    tf.tidy(() => add(multiply(old, keep), multiply(next, scale)));
  const flatten = (tensor: tf.Tensor): tf.Tensor => ops.reshape(tensor, [tensor.size]);
  const cut = (tensor: tf.Tensor, start: number, end: number): tf.Tensor =>
    ops.slice(flatten(tensor), [start], [end - start]);

  /** The pieces, with what `gap` gives between them. */
  function join(pieces: Piece[], size: number, gap: (start: number, end: number) => tf.Tensor): tf.Tensor {
    const parts: tf.Tensor[] = [];
    let reached = 0;
    for (const { start, values } of pieces) {
      if (start > reached) parts.push(gap(reached, start));
      parts.push(flatten(values));
      reached = start + values.size;
    }
    if (reached < size || parts.length === 0) parts.push(gap(reached, size));
    return ops.concat(parts, 0);
  }

  /** A segment's new weights and moments. The library's fused Adam wants resource variables, which ours are not. */
  function optimized(step: OptimizerStep, segment: Segment, tensors: tf.Tensor[]): tf.Tensor[] {
    const [gradient, w, first, second] = tensors.map((tensor) => cut(tensor, segment.start, segment.end));
    const g = blend(segment.coupledDecay, w, step.gradientScale, gradient);
    if (!first) return [blend(segment.shrink, w, -step.stepSize, g)];
    const m = blend(step.beta1, first, 1 - step.beta1, g);
    const s = blend(step.beta2, second, 1 - step.beta2, multiply(g, g));
    const spread = add(sqrt(multiply(s, step.secondCorrection)), step.epsilon);
    return [subtract(multiply(w, segment.shrink), divide(multiply(m, step.stepSize), spread)), m, s];
  }

  return {
    pack: (pieces, size) => tf.tidy(() => join(pieces, size, (start, end) => ops.zeros([end - start]))),

    unpack: (flat, start, shape) => tf.tidy(() => ops.reshape(cut(flat, start, start + sizeOf(shape)), shape)),

    optimize: (step, segments, weights, gradient, moments) =>
      tf.tidy(() => {
        const variables = [weights, ...moments];
        const results = segments.map((segment) => tf.tidy(() => optimized(step, segment, [gradient, ...variables])));
        for (const [v, variable] of variables.entries()) {
          const pieces = segments.map(({ start }, i) => ({ start, values: results[i][v] }));
          const joined = join(pieces, variable.size, (start, end) => cut(variable, start, end));
          variable.assign(ops.reshape(joined, variable.shape));
        }
      }),

    optimizeRows: (step, decay, weights, { rows, values }, moments) =>
      tf.tidy(() => {
        if (values.size === 0) return;
        const tables = [weights, ...moments];
        const copies = tables.map((table) => ops.gather(table, onHost(rows)));
        const results = optimized(step, { start: 0, end: values.size, ...decay }, [values, ...copies]);
        for (const [i, table] of tables.entries())
          table.assign(ops.scatter(table, onHost(rows), ops.reshape(results[i], values.shape)));
      }),

    addScaled: (target, keep, source, scale) => tf.tidy(() => target.assign(blend(keep, target, scale, source))),

    putRows: (target, rows, source, sourceRows) =>
      tf.tidy(() => {
        if (rows.length === 0 || target.size === 0) return;
        const values = sourceRows
          ? ops.gather(source, onHost(sourceRows).subarray(0, rows.length))
          : ops.slice(source, [0, 0], [rows.length, -1]);
        target.assign(ops.scatter(target, onHost(rows), values));
      }),
  };
}
