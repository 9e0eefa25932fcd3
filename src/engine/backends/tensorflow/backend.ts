import * as tf from "@tensorflow/tfjs-core";
import type { Backend, BackendOptions } from "../kernels.js";
import { backendOf, referenceKernels } from "../reference.js";
import { BACKEND_NAME, loadTensorflow } from "./load.js";

export async function open(options: BackendOptions): Promise<Backend> {
  await loadTensorflow(options);
  await tf.setBackend(BACKEND_NAME);
  return backendOf(referenceKernels);
}
