// Stock ops on TensorFlow's device for the heavy kernels, and the reference forms, on the host, for the rest.

import * as tf from "@tensorflow/tfjs-core";
import { unworkable } from "../../../spec/problem.js";
import type { Backend, BackendOptions } from "../backend.js";
import { backendOf, referenceKernels } from "../reference/kernels.js";
import { linearKernels } from "./linear.js";
import { BACKEND_NAME, loadTensorflow } from "./load.js";
import { stockOps } from "./ops.js";
import { sparseKernels } from "./sparse.js";
import { topKOn } from "./top-k.js";
import { updateKernels } from "./updates.js";

export async function open(options: BackendOptions): Promise<Backend> {
  const library = await loadTensorflow(options);
  if (options.device && !library.isUsingGpuDevice) {
    const detail = `TensorFlow finds no GPU ${options.device}. Name another, or leave runtime.device out.`;
    throw unworkable("backend-unavailable", "/runtime/device", detail);
  }
  await tf.setBackend(BACKEND_NAME);
  const ops = stockOps(library);
  return backendOf({
    ...referenceKernels,
    ...linearKernels(ops),
    ...sparseKernels(ops),
    ...updateKernels(ops),
    topK: topKOn(ops),
  });
}
