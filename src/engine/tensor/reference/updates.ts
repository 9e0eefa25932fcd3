import { tensor, type Variable } from "@tensorflow/tfjs-core";
import { onHost } from "../../graph/block.js";
import type { Kernels } from "../kernels.js";
import { valuesOf, widthOf } from "./values.js";

function replace(variable: Variable, values: Float32Array): Float32Array {
  const replacement = tensor(values, variable.shape);
  variable.assign(replacement);
  replacement.dispose();
  return values;
}

const update = (variable: Variable, next: (value: number, i: number) => number): Float32Array =>
  replace(variable, valuesOf(variable).map(next));

export const adam: Kernels["adam"] = (step, weight, gradient, first, second) => {
  const weights = valuesOf(weight);
  const g = valuesOf(gradient).map((value, i) => step.gradientScale * value + step.coupledDecay * weights[i]);
  const m = update(first, (value, i) => step.beta1 * value + (1 - step.beta1) * g[i]);
  const s = update(second, (value, i) => step.beta2 * value + (1 - step.beta2) * g[i] ** 2);
  update(
    weight,
    (value, i) =>
      step.shrink * value - (step.stepSize * m[i]) / (Math.sqrt(s[i] * step.secondCorrection) + step.epsilon),
  );
};

export const addScaled: Kernels["addScaled"] = (target, keep, source, scale) => {
  const values = valuesOf(source);
  update(target, (value, i) => keep * value + scale * values[i]);
};

export const sumSquares: Kernels["sumSquares"] = (tensors) => {
  let sum = 0;
  for (const own of tensors) for (const value of valuesOf(own)) sum += value ** 2;
  return () => sum;
};

export const readLater: Kernels["readLater"] = (source) => {
  const values = valuesOf(source);
  return () => values;
};

export const putRows: Kernels["putRows"] = (target, rows, source, sourceRows) => {
  const [values, width] = [valuesOf(source), widthOf(source)];
  const updated = valuesOf(target).slice();
  const places = sourceRows && onHost(sourceRows);
  onHost(rows).forEach((row, i) => {
    const from = (places ? places[i] : i) * width;
    updated.set(values.subarray(from, from + width), row * width);
  });
  replace(target, updated);
};
