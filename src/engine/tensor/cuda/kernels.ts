import type { Tensor } from "@tensorflow/tfjs-core";
import type { Matrix } from "../../native/binding.js";
import type { Kernels, Precision } from "../kernels.js";
import { portableKernels } from "../portable-kernels.js";
import { type ListCaller, updateKernels } from "../update-kernels.js";
import { convolutionKernels } from "./convolve.js";
import type { Gpu } from "./gpu.js";
import { columnSums, linearKernels } from "./linear.js";
import { cudaOperands } from "./operands.js";
import { runKernels } from "./runs.js";
import { sparseKernels } from "./sparse.js";
import { placeTable } from "./tables.js";
import { topK } from "./top-k.js";

/** Threads that sum squares. */
const SQUARE_SUMS = 16_384;
/** The partial sums that the host is left to add. */
const KEPT_SUMS = 256;
/** Of a Piece or a Segment in native/shared/operands.h. */
const LIST_ITEM_BYTES = 24;

export function cudaKernels(gpu: Gpu, precision: Precision): Kernels {
  const { addon, storage } = gpu;
  const matrix = (tensor: Tensor): Matrix => gpu.matrix(tensor);
  const linear = linearKernels(gpu, precision);
  const operands = cudaOperands(gpu, linear.linearSum);
  const withList: ListCaller = (length, call) =>
    gpu.scoped((temporary) => {
      const table = temporary(gpu.array(Float64Array, (length * LIST_ITEM_BYTES) / 8));
      call({ table, staging: gpu.transfers.lend(table.bytes) });
    });
  return {
    ...linear,
    ...sparseKernels(gpu, linear.linearSum),
    ...portableKernels(addon, operands),
    ...updateKernels(addon, storage, operands, withList),
    ...convolutionKernels(gpu, precision),
    ...runKernels(gpu),
    table: (values, shape) => placeTable(gpu, values, shape),
    topK: (ranking) => topK(gpu, operands, ranking),

    loss(outputs, targets) {
      const [gradient, summaries] = [storage.create(outputs.shape), storage.create([matrix(outputs).rows, 4])];
      const { kind, share } = targets;
      const given = gpu.upload(targets.kind === "cross-entropy" ? targets.classes : targets.values);
      addon.loss({
        outputs: matrix(outputs),
        targets: {
          kind,
          share,
          weights: "weights" in targets && targets.weights ? gpu.span(targets.weights) : undefined,
          [kind === "cross-entropy" ? "classes" : "values"]: given,
        },
        gradient: matrix(gradient),
        summaries: matrix(summaries),
      });
      given.free();
      const summary = columnSums(gpu, summaries);
      summaries.dispose();
      return { summary, gradient };
    },

    sumSquares: (tensors) =>
      gpu.scoped((temporary) => {
        const sums = temporary(gpu.array(Float64Array, SQUARE_SUMS));
        addon.sumSquares({ matrices: tensors.map(matrix), sums, kept: KEPT_SUMS });
        const kept = sums.slice(0, KEPT_SUMS).readLater();
        return () => kept().reduce((total, sum) => total + sum, 0);
      }),

    readLater: (tensor) => gpu.transfers.readLater(storage.matrix(tensor), new Float32Array(tensor.size)),
  };
}
