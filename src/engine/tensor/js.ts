// The reference forms over tfjs-backend-cpu's arrays: slow, but needs no compiler.
import type { Backend } from "./backend.js";
import "@tensorflow/tfjs-backend-cpu";
import * as tf from "@tensorflow/tfjs-core";
import { backendOf, referenceKernels } from "./reference/kernels.js";

export async function open(): Promise<Backend> {
  await tf.setBackend("cpu");
  return backendOf(referenceKernels);
}
