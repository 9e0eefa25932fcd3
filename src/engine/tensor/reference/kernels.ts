// Every kernel in its reference form. They need only `dataSync` and `tensor`, so they run over any tfjs backend.

import * as tf from "@tensorflow/tfjs-core";
import { viewArray } from "../../storage/arrays.js";
import type { Backend } from "../backend.js";
import { arrayHistory } from "../history.js";
import type { Kernels } from "../kernels.js";
import * as arithmetic from "./arithmetic.js";
import * as attention from "./attention.js";
import * as convolution from "./convolve.js";
import * as edgeAttention from "./edge-attention.js";
import { largest } from "./largest.js";
import * as linear from "./linear.js";
import * as links from "./links.js";
import { loss } from "./loss.js";
import * as normalization from "./normalize.js";
import * as pointwise from "./pointwise.js";
import * as runs from "./runs.js";
import * as segments from "./segments.js";
import * as sparse from "./sparse.js";
import * as standardization from "./standardize.js";
import * as summary from "./summary.js";
import * as updates from "./updates.js";
import { weighEdges } from "./weigh.js";

export const referenceKernels: Kernels = {
  ...linear,
  ...sparse,
  ...updates,
  ...pointwise,
  ...arithmetic,
  ...segments,
  ...standardization,
  ...attention,
  ...summary,
  ...convolution,
  ...runs,
  ...edgeAttention,
  ...normalization,
  ...links,
  largest,
  weighEdges,
  loss,
  table: (values, shape) => tf.tensor(viewArray(values, Float32Array), shape),
};

/** A backend whose tensors TensorFlow.js allocates and counts. */
export function backendOf(kernels: Kernels): Backend {
  let tableBytes = 0;
  let peak = 0;
  const measured = <T>(result: T): T => {
    peak = Math.max(peak, tf.engine().state.numBytes - tableBytes);
    return result;
  };
  return {
    kernels: {
      ...kernels,
      linearSum: (...args) => measured(kernels.linearSum(...args)),
      weightGradients: (...args) => measured(kernels.weightGradients(...args)),
      table(values, shape) {
        tableBytes += 4 * values.length;
        return kernels.table(values, shape);
      },
    },
    history: arrayHistory,
    precision: "highest",
    peakTensorBytes: () => peak,
    spilling: (work) => work(),
  };
}
