import { type Tensor, tensor } from "@tensorflow/tfjs-core";
import type { Standardization } from "../general-kernels.js";
import type { Kernels } from "../kernels.js";
import { dropoutFactors } from "./dropout.js";
import { valuesOf, widthOf } from "./values.js";

/** The values that share a mean: a row's, or a column's. */
function groupsOf(rows: Tensor, byRow: boolean) {
  const width = widthOf(rows);
  const count = byRow ? rows.shape[0] : width;
  const groupOf = (i: number): number => (byRow ? Math.floor(i / width) : i % width);
  function meansOf(value: (i: number) => number): Float64Array {
    const means = new Float64Array(count);
    for (let i = 0; i < rows.size; i++) means[groupOf(i)] += (value(i) * count) / rows.size;
    return means;
  }
  return { groupOf, meansOf };
}

function standardValues({ rows, byRow, mean, inverse }: Standardization): Float32Array {
  const { groupOf } = groupsOf(rows, byRow);
  const means = valuesOf(mean);
  const inverses = valuesOf(inverse);
  return valuesOf(rows).map((value, i) => (value - means[groupOf(i)]) * inverses[groupOf(i)]);
}

export const moments: Kernels["moments"] = (rows, byRow) => {
  const { groupOf, meansOf } = groupsOf(rows, byRow);
  const values = valuesOf(rows);
  const means = meansOf((i) => values[i]);
  const variances = meansOf((i) => (values[i] - means[groupOf(i)]) ** 2);
  return { mean: tensor(Float32Array.from(means)), variance: tensor(Float32Array.from(variances)) };
};

export const standardize: Kernels["standardize"] = (norm, activation) => {
  const weights = valuesOf(norm.weight);
  const biases = valuesOf(norm.bias);
  const width = weights.length;
  const factorOf = dropoutFactors(activation.relu ? activation.dropout : undefined);
  const result = standardValues(norm).map((standard, i) => {
    const value = standard * weights[i % width] + biases[i % width];
    return activation.relu ? Math.max(value, 0) * factorOf(Math.floor(i / width), i % width) : value;
  });
  return tensor(result, norm.rows.shape);
};

export const standardizeGradient: Kernels["standardizeGradient"] = (norm, gradient) => {
  const { groupOf, meansOf } = groupsOf(norm.rows, norm.byRow);
  const standard = standardValues(norm);
  const upstream = valuesOf(gradient);
  const weights = valuesOf(norm.weight);
  const inverses = valuesOf(norm.inverse);
  const width = weights.length;
  const ofStandard = upstream.map((value, i) => value * weights[i % width]);
  const levels = meansOf((i) => ofStandard[i]);
  const slopes = meansOf((i) => ofStandard[i] * standard[i]);
  const ofRows = ofStandard.map((value, i) => {
    const group = groupOf(i);
    return inverses[group] * (norm.measured ? value - levels[group] - standard[i] * slopes[group] : value);
  });
  const ofWeight = new Float32Array(width);
  const ofBias = new Float32Array(width);
  for (const [i, value] of upstream.entries()) {
    ofWeight[i % width] += value * standard[i];
    ofBias[i % width] += value;
  }
  return [tensor(ofRows, norm.rows.shape), tensor(ofWeight), tensor(ofBias)];
};
