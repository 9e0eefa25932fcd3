// The kernels that fill flat buffers or change variables. Here a change gives the variable a new array.
import { dispose, variable as newVariable, tensor, tidy, type Variable } from "@tensorflow/tfjs-core";
import { onHost, rowsUpTo } from "../../graph/block.js";
import { sizeOf } from "../../storage/safetensors.js";
import type { Kernels } from "../kernels.js";
import { valuesOf, widthOf } from "./values.js";

function replace(variable: Variable, values: Float32Array): void {
  const replacement = tensor(values, variable.shape);
  variable.assign(replacement);
  replacement.dispose();
}

export const pack: Kernels["pack"] = (pieces, size) => {
  const flat = new Float32Array(size);
  for (const { start, values } of pieces) flat.set(valuesOf(values), start);
  return tensor(flat, [size]);
};

export const unpack: Kernels["unpack"] = (flat, start, shape) =>
  tensor(valuesOf(flat).subarray(start, start + sizeOf(shape)), shape);

export const optimize: Kernels["optimize"] = (step, segments, weights, gradient, moments) => {
  const variables = [weights, ...moments];
  const updated = variables.map((variable) => valuesOf(variable).slice());
  const [w, first, second] = updated;
  const gradients = valuesOf(gradient);
  for (const { start, end, coupledDecay, shrink } of segments) {
    for (let i = start; i < end; i++) {
      const g = Math.fround(step.gradientScale * gradients[i] + coupledDecay * w[i]);
      if (first) {
        first[i] = step.beta1 * first[i] + (1 - step.beta1) * g;
        second[i] = step.beta2 * second[i] + (1 - step.beta2) * g ** 2;
      }
      const direction = first ? first[i] / (Math.sqrt(second[i] * step.secondCorrection) + step.epsilon) : g;
      w[i] = shrink * w[i] - step.stepSize * direction;
    }
  }
  for (const [i, variable] of variables.entries()) replace(variable, updated[i]);
};

export const optimizeRows: Kernels["optimizeRows"] = (step, decay, weights, { rows, values }, moments) => {
  const tables = [weights, ...moments];
  const copies = tables.map(() => tidy(() => newVariable(tensor(new Float32Array(values.size), values.shape))));
  for (const [i, table] of tables.entries()) putRows(copies[i], rowsUpTo(rows.length), table, rows);
  optimize(step, [{ start: 0, end: values.size, ...decay }], copies[0], values, copies.slice(1));
  for (const [i, table] of tables.entries()) putRows(table, rows, copies[i]);
  dispose(copies);
};

export const addScaled: Kernels["addScaled"] = (target, keep, source, scale) => {
  const values = valuesOf(source);
  replace(
    target,
    valuesOf(target).map((value, i) => keep * value + scale * values[i]),
  );
};

export const sumSquares: Kernels["sumSquares"] = (tensors) => {
  let sum = 0;
  for (const values of tensors.map(valuesOf)) for (const value of values) sum += value ** 2;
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
