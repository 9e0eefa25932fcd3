// The SE(3) convolution, over all degree pairs at once. One batched cuBLAS product makes every radial kernel, in scratch
// memory that each layer reuses, and the gradient makes them again. native/cuda/kernels/convolve.h has the layouts.
import { type Tensor, tidy } from "@tensorflow/tfjs-core";
import type { Matrix } from "../../native/binding.js";
import type { Factor } from "../../native/cuda-binding.js";
import { type Convolution, type ConvolutionKernels, convolutionSizes } from "../equivariant.js";
import type { Precision } from "../kernels.js";
import { isRecording } from "../tape.js";
import type { Gpu } from "./gpu.js";

/** The radial kernels take at most 1 GiB at a time, and at most this share of the device. */
const MOST_KERNEL_BYTES = 2 ** 30;
const DEVICE_SHARE = 1 / 16;

export function convolutionKernels(
  gpu: Gpu,
  precision: Precision,
  mostKernelBytes = Math.min(MOST_KERNEL_BYTES, DEVICE_SHARE * gpu.info.memoryBytes),
): ConvolutionKernels {
  const { addon, storage } = gpu;
  const matrix = (tensor: Tensor): Matrix => gpu.matrix(tensor);
  const scratch = (rows: number, columns: number): Matrix => matrix(storage.create([rows, columns]));

  /** To be called inside `tidy`, which frees its scratch memory. */
  function prepare(convolution: Convolution, messages: Tensor, byOutput: boolean) {
    const { networks, messageSize, ...sizes } = convolutionSizes(convolution);
    const { pairs, units, inputs, outputs } = sizes;
    const slots = networks.reduce((total, { couplings }) => total + couplings, 0);
    const kernelSize = inputs * Math.max(...outputs);
    const whole = { sizes, first: 0, count: pairs };
    const packed = scratch(slots * kernelSize, units);
    addon.packRadialWeights({ ...whole, weights: networks.map(({ weight }) => matrix(weight)), packed, byOutput });
    const shared = {
      sizes,
      features: matrix(convolution.features),
      hidden: matrix(convolution.hidden),
      bases: networks.map(({ basis }) => matrix(basis)),
      senders: gpu.span(convolution.senders),
      messages: matrix(messages),
    };
    const multiply = (left: Factor, right: Factor, result: Matrix, add = false): void =>
      addon.multiplyBatches({
        left,
        right,
        result,
        add,
        batches: slots,
        precision: isRecording() ? precision : "highest",
      });

    /** Makes the kernels of as many pairs at a time as there is room for. Without pairs there is one empty chunk. */
    function* chunks() {
      const size = Math.max(1, Math.min(pairs, Math.floor(mostKernelBytes / (4 * slots * kernelSize))));
      const room = { kernels: scratch(slots * size, kernelSize), bySlot: scratch(slots * size, units) };
      for (let first = 0; first === 0 || first < pairs; first += size) {
        const count = Math.min(size, pairs - first);
        const kernels = { ...room.kernels, rows: slots * count };
        const bySlot = { ...room.bySlot, rows: slots * count };
        const chunk = { ...shared, first, count, kernels, bySlot };
        addon.spreadUnits(chunk);
        multiply({ matrix: bySlot }, { matrix: packed, transposed: true }, kernels);
        yield chunk;
      }
    }
    return { whole, packed, multiply, chunks };
  }

  return {
    convolve: (convolution) =>
      tidy(() => {
        const messages = storage.create([convolutionSizes(convolution).messageSize]);
        for (const chunk of prepare(convolution, messages, false).chunks()) addon.applyKernels(chunk);
        return messages;
      }),

    convolveGradient: (convolution, gradient) =>
      tidy(() => {
        const { whole, packed, multiply, chunks } = prepare(convolution, gradient, true);
        const { pairs, inputDegrees, inputs } = whole.sizes;
        const results = [convolution.features, convolution.hidden, ...convolution.weights.flat()].map(({ shape }) =>
          storage.create(shape),
        );
        const [ofFeatures, ofHidden, ...ofWeights] = results.map(matrix);
        const ofSent = scratch(2 * pairs, inputDegrees ** 2 * inputs);
        const ofPacked = scratch(packed.rows, packed.columns);
        for (const chunk of chunks()) {
          const { first, kernels, bySlot } = chunk;
          addon.applyKernelsBack({ ...chunk, ofSent });
          // The kernels' gradient takes their place, and then the units' gradient theirs.
          addon.kernelGradients(chunk);
          multiply({ matrix: kernels, transposed: true }, { matrix: bySlot }, ofPacked, first > 0);
          multiply({ matrix: kernels }, { matrix: packed }, bySlot);
          addon.collectUnits({ ...chunk, ofHidden });
        }
        addon.unpackRadialWeights({ ...whole, packed: ofPacked, weights: ofWeights });
        addon.sumSent({ ...whole, outgoing: gpu.edges(convolution.outgoing), ofSent, ofFeatures });
        return results;
      }),
  };
}
