// Linear maps over runs of rows, with all runs in one launch.
import { type Tensor, tidy } from "@tensorflow/tfjs-core";
import type { RunKernels, RunMap } from "../equivariant.js";
import type { Shape } from "../kernels.js";
import type { Gpu } from "./gpu.js";

/** A run's sum is shared out among this many threads. */
const PARTS = 64;

export function runKernels(gpu: Gpu): RunKernels {
  const { addon, storage } = gpu;

  function product({ rows, starts, weights, biases, relu }: RunMap, back: boolean): Tensor {
    const result = storage.create([starts[weights.length], (weights[0].shape as Shape)[back ? 1 : 0]]);
    addon.mapRuns({
      rows: gpu.matrix(rows),
      starts,
      weights: weights.map((weight) => gpu.matrix(weight)),
      biases: biases.map((bias) => gpu.matrix(bias)),
      relu,
      back,
      result: gpu.matrix(result),
    });
    return result;
  }

  /** A row for each run: its gradientᵀ · rows, and then its gradient's column sums. */
  function runSums(starts: number[], gradient: Tensor, rows?: Tensor): Tensor {
    const runs = starts.length - 1;
    const width = gpu.matrix(gradient).columns * (1 + (rows?.shape[1] ?? 0));
    const parts = storage.create([runs * PARTS, width]);
    const sums = storage.create([runs, width]);
    addon.runGradients({
      starts,
      gradient: gpu.matrix(gradient),
      rows: rows && gpu.matrix(rows),
      sums: gpu.matrix(parts),
    });
    addon.sumRuns({ values: gpu.matrix(parts), result: gpu.matrix(sums) });
    parts.dispose();
    return sums;
  }

  return {
    mapRuns: (map) => product(map, false),
    runInputGradient: (map, gradient) => product({ ...map, rows: gradient, biases: [], relu: false }, true),

    runWeightGradients: ({ rows, starts, weights, biases }, gradient) =>
      tidy(() => {
        const sums = runSums(starts, gradient, rows);
        const width = sums.size / weights.length;
        return [
          ...weights.map(({ shape }, run) => storage.view(sums, run * width, shape)),
          ...biases.map(({ shape }, run) => storage.view(sums, run * width + weights[0].size, shape)),
        ];
      }),

    sumEqualRuns: (rows, runs) =>
      runSums(
        Array.from({ length: runs + 1 }, (_, run) => (run * rows.shape[0]) / runs),
        rows,
      ),
  };
}
