// The SE(3) convolution, over so few pairs at a time that their radial kernels stay in the L2 cache. cuBLAS makes them.
import { type Tensor, tidy } from "@tensorflow/tfjs-core";
import type { Matrix } from "../../native/binding.js";
import type { Factor } from "../../native/cuda-binding.js";
import { type ConvolutionKernels, type Coupling, couplingSizes } from "../equivariant.js";
import type { Kernels, Precision } from "../kernels.js";
import { isRecording } from "../tape.js";
import type { Gpu } from "./gpu.js";
import { rowRange } from "./tables.js";

const CHUNK_VALUES = 2 ** 22;

/** Two edges' rows as one. */
const byPair = (edges: Matrix): Matrix => ({ ...edges, rows: edges.rows / 2, columns: 2 * edges.columns });

interface Chunk {
  first: number;
  /** The coupling, narrowed to these pairs. */
  operands: { hidden: Matrix; weight: Matrix };
  kernels: Matrix;
  rotated: Matrix;
  /** These pairs' rows of a tensor that has one for each edge. */
  edgesOf(tensor: Tensor): Matrix;
}

export function convolutionKernels(
  gpu: Gpu,
  precision: Precision,
  masked: Kernels["activationGradient"],
): ConvolutionKernels {
  const { addon, storage } = gpu;
  const multiply = (left: Factor, right: Factor, result: Matrix, add = false): void =>
    addon.multiply({ left, right, result, add, precision: isRecording() ? precision : "highest" });

  /** With each chunk's kernels made. Without pairs there is one empty chunk. */
  function forEachChunk(part: Coupling, visit: (chunk: Chunk) => void): void {
    const { pairs, to, inputs, couplings } = couplingSizes(part);
    const size = Math.max(1, Math.min(pairs, Math.floor(CHUNK_VALUES / part.weight.shape[0])));
    const buffers = [storage.create([size, part.weight.shape[0]]), storage.create([2 * size, to * inputs * couplings])];
    for (let first = 0; first === 0 || first < pairs; first += size) {
      const count = Math.min(size, pairs - first);
      const [hidden, basis] = [part.hidden, part.basis].map((tensor) => rowRange(gpu.matrix(tensor), first, count));
      const [features, weight] = [gpu.matrix(part.features), gpu.matrix(part.weight)];
      const operands = {
        ...part,
        features,
        weight,
        hidden,
        basis,
        senders: gpu.span(part.senders).slice(2 * first, 2 * count),
      };
      const [kernels, rotated] = buffers.map((buffer, i) => rowRange(gpu.matrix(buffer), 0, (i + 1) * count));
      multiply({ matrix: hidden }, { matrix: weight, transposed: true }, kernels);
      visit({
        first,
        operands,
        kernels,
        rotated,
        edgesOf: (tensor) => rowRange(gpu.matrix(tensor), 2 * first, 2 * count),
      });
    }
    for (const buffer of buffers) buffer.dispose();
  }

  return {
    convolve(parts) {
      const { pairs, to, outputs } = couplingSizes(parts[0]);
      const messages = storage.create([2 * pairs, to * outputs]);
      for (const [i, part] of parts.entries()) {
        const sizes = { rows: 2 * to, columns: outputs, depth: part.weight.shape[0] / outputs };
        forEachChunk(part, ({ operands, kernels, rotated, edgesOf }) => {
          addon.rotate({ ...operands, rotated });
          addon.pairProducts({
            ...sizes,
            left: byPair(rotated),
            right: kernels,
            rightTransposed: true,
            result: byPair(edgesOf(messages)),
            add: i > 0,
          });
        });
      }
      return messages;
    },

    convolveGradient: (part, gradient) =>
      tidy(() => {
        const { pairs, from, to, inputs, outputs, couplings } = couplingSizes(part);
        const [ofSent, ofHidden, ofWeight] = [[2 * pairs, from * inputs], part.hidden.shape, part.weight.shape].map(
          (shape) => storage.create(shape),
        );
        const columns = inputs * couplings;
        forEachChunk(part, ({ first, operands, kernels, rotated, edgesOf }) => {
          const left = byPair(edgesOf(gradient));
          addon.pairProducts({ rows: 2 * to, columns, depth: outputs, left, right: kernels, result: byPair(rotated) });
          addon.rotateBack({ ...operands, rotated, ofSent: edgesOf(ofSent) });
          // The kernels' gradient takes their place.
          addon.rotate({ ...operands, rotated });
          addon.pairProducts({
            rows: outputs,
            columns,
            depth: 2 * to,
            left,
            leftTransposed: true,
            right: byPair(rotated),
            result: kernels,
          });
          multiply({ matrix: kernels, transposed: true }, { matrix: operands.hidden }, gpu.matrix(ofWeight), first > 0);
          multiply(
            { matrix: kernels },
            { matrix: operands.weight },
            rowRange(gpu.matrix(ofHidden), first, kernels.rows),
          );
        });
        return [ofSent, masked({ gradient: ofHidden, output: part.hidden, scale: 1 }), ofWeight];
      }),
  };
}
