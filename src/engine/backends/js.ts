// The reference forms over tfjs-backend-cpu's arrays: slow, but needs no compiler.
import "@tensorflow/tfjs-backend-cpu";
import * as tf from "@tensorflow/tfjs-core";
import * as linear from "../ops/reference/linear.js";
import { loss } from "../ops/reference/loss.js";
import * as sparse from "../ops/reference/sparse.js";
import * as updates from "../ops/reference/updates.js";
import { viewArray } from "../storage/arrays.js";
import type { Backend, Kernels } from "./kernels.js";

export async function open(): Promise<Backend> {
  await tf.setBackend("cpu");
  let tableBytes = 0;
  let peak = 0;
  const measured = <T>(result: T): T => {
    peak = Math.max(peak, tf.memory().numBytes - tableBytes);
    return result;
  };
  const kernels: Kernels = {
    ...linear,
    ...sparse,
    ...updates,
    loss,
    linearSum: (...args) => measured(linear.linearSum(...args)),
    weightGradients: (...args) => measured(linear.weightGradients(...args)),
    table(values, shape) {
      tableBytes += 4 * values.length;
      return tf.tensor(viewArray(values, Float32Array), shape);
    },
  };
  return { kernels, precision: "highest", peakTensorBytes: () => peak, spilling: (work) => work() };
}
