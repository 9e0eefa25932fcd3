// Linear maps over runs of rows: the addon's ordinary products, one run at a time.
import type { Tensor } from "@tensorflow/tfjs-core";
import type { Addon, Matrix, NativeUpstream } from "../../native/binding.js";
import type { RunKernels } from "../equivariant.js";
import { blockOf } from "../molecule-kernels.js";
import type { NativeStorage } from "../native-storage.js";

export function runKernels(addon: Addon, storage: NativeStorage): RunKernels {
  function rowsOf(tensor: Tensor, from: number, to: number): Matrix {
    const whole = storage.matrix(tensor);
    if (from < 0 || to > whole.rows)
      throw new Error(`A matrix of ${whole.rows} rows has no run from ${from} to ${to}.`);
    return blockOf(whole, from * whole.columns, to - from, whole.columns);
  }
  const runOf = (tensor: Tensor, starts: number[], run: number): Matrix => rowsOf(tensor, starts[run], starts[run + 1]);
  const upstreamOf = (gradient: Matrix): NativeUpstream => ({ gradient, scale: 1 });

  return {
    mapRuns({ rows, starts, weights, biases, relu }) {
      const result = storage.create([starts[weights.length], weights[0].shape[0]]);
      for (const [run, weight] of weights.entries()) {
        const bias = biases[run] && storage.matrix(biases[run]);
        addon.linearSum({
          terms: [{ table: runOf(rows, starts, run), weight: storage.matrix(weight), bias }],
          activation: { relu },
          output: runOf(result, starts, run),
        });
      }
      return result;
    },

    runInputGradient({ rows, starts, weights }, gradient) {
      const result = storage.create([gradient.shape[0], storage.matrix(rows).columns]);
      for (const [run, weight] of weights.entries()) {
        addon.inputGradients({
          upstream: upstreamOf(runOf(gradient, starts, run)),
          weights: [storage.matrix(weight)],
          inputs: [runOf(result, starts, run)],
        });
      }
      return result;
    },

    runWeightGradients({ rows, starts, weights, biases }, gradient) {
      const ofWeights = weights.map(({ shape }) => storage.create(shape));
      const ofBiases = weights.map(({ shape }) => storage.create([shape[0]]));
      for (const [run, ofWeight] of ofWeights.entries()) {
        addon.weightGradients({
          upstream: upstreamOf(runOf(gradient, starts, run)),
          joined: runOf(rows, starts, run),
          weights: [storage.matrix(ofWeight)],
          bias: storage.matrix(ofBiases[run]),
        });
      }
      for (const unwanted of ofBiases.splice(biases.length)) unwanted.dispose();
      return [...ofWeights, ...ofBiases];
    },

    sumEqualRuns(rows, runs) {
      const sums = storage.create([runs, storage.matrix(rows).columns]);
      const count = rows.shape[0] / runs;
      for (let run = 0; run < runs; run++) {
        const upstream = upstreamOf(rowsOf(rows, run * count, (run + 1) * count));
        addon.weightGradients({ upstream, weights: [], bias: rowsOf(sums, run, run + 1) });
      }
      return sums;
    },
  };
}
