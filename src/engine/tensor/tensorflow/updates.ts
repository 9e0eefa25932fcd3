import * as tf from "@tensorflow/tfjs-core";
import { onHost } from "../../graph/block.js";
import type { Kernels } from "../kernels.js";
import type { Ops } from "./ops.js";

export function updateKernels(ops: Ops): Pick<Kernels, "adam" | "addScaled" | "putRows"> {
  const { add, subtract, multiply, divide, sqrt } = ops;
  const blend = (keep: number, old: tf.Tensor, scale: number, next: tf.Tensor): tf.Tensor =>
    tf.tidy(() => add(multiply(old, keep), multiply(next, scale)));

  return {
    // The library's fused Adam wants resource variables, which TensorFlow.js's are not.
    adam: (step, weight, gradient, first, second) =>
      tf.tidy(() => {
        const g = blend(step.coupledDecay, weight, step.gradientScale, gradient);
        first.assign(blend(step.beta1, first, 1 - step.beta1, g));
        second.assign(blend(step.beta2, second, 1 - step.beta2, multiply(g, g)));
        const spread = add(sqrt(multiply(second, step.secondCorrection)), step.epsilon);
        weight.assign(subtract(multiply(weight, step.shrink), divide(multiply(first, step.stepSize), spread)));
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
