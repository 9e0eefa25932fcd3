import { tensor } from "@tensorflow/tfjs-core";
import type { RunMap } from "../equivariant.js";
import type { Kernels, Shape } from "../kernels.js";
import { addRun, valuesOf, widthOf } from "./values.js";

/** Visits each output of each row. */
function forEachOutput({ starts, weights }: RunMap, visit: (run: number, row: number, output: number) => void): void {
  for (const [run, { shape }] of weights.entries())
    for (let row = starts[run]; row < starts[run + 1]; row++) for (let o = 0; o < shape[0]; o++) visit(run, row, o);
}

export const mapRuns: Kernels["mapRuns"] = (map) => {
  const [outputs, inputs] = map.weights[0].shape as Shape;
  const count = map.starts[map.weights.length];
  const rows = valuesOf(map.rows);
  const weights = map.weights.map(valuesOf);
  const biases = map.biases.map(valuesOf);
  const result = new Float32Array(count * outputs);
  forEachOutput(map, (run, row, o) => {
    let sum = biases[run]?.[o] ?? 0;
    for (let c = 0; c < inputs; c++) sum += rows[row * inputs + c] * weights[run][o * inputs + c];
    result[row * outputs + o] = map.relu ? Math.max(sum, 0) : sum;
  });
  return tensor(result, [count, outputs]);
};

export const runInputGradient: Kernels["runInputGradient"] = (map, gradient) => {
  const [outputs, inputs] = map.weights[0].shape as Shape;
  const upstream = valuesOf(gradient);
  const weights = map.weights.map(valuesOf);
  const result = new Float32Array(gradient.shape[0] * inputs);
  forEachOutput(map, (run, row, o) =>
    addRun(result, row * inputs, weights[run], o * inputs, inputs, upstream[row * outputs + o]),
  );
  return tensor(result, [gradient.shape[0], inputs]);
};

export const runWeightGradients: Kernels["runWeightGradients"] = (map, gradient) => {
  const [outputs, inputs] = map.weights[0].shape as Shape;
  const [rows, upstream] = [map.rows, gradient].map(valuesOf);
  const weights = map.weights.map(({ size }) => new Float32Array(size));
  const biases = map.weights.map(() => new Float32Array(outputs));
  forEachOutput(map, (run, row, o) => {
    addRun(weights[run], o * inputs, rows, row * inputs, inputs, upstream[row * outputs + o]);
    biases[run][o] += upstream[row * outputs + o];
  });
  return [
    ...weights.map((values) => tensor(values, [outputs, inputs])),
    ...map.biases.map(({ shape }, run) => tensor(biases[run], shape)),
  ];
};

export const sumEqualRuns: Kernels["sumEqualRuns"] = (rows, runs) => {
  const width = widthOf(rows);
  const sums = new Float64Array(runs * width);
  for (const [i, value] of valuesOf(rows).entries())
    sums[Math.floor(i / (rows.size / runs)) * width + (i % width)] += value;
  return tensor(Float32Array.from(sums), [runs, width]);
};
