import { tensor } from "@tensorflow/tfjs-core";
import { mean } from "../../../spec/sums.js";
import { type Normalization, normalizedRuns } from "../equivariant.js";
import type { Kernels } from "../kernels.js";
import { valuesOf } from "./values.js";

const [EPSILON, SHORTEST] = [1e-5, 2 ** -24];
/** A shorter vector counts as zero. At a symmetric centre it is only rounding, whose direction would depend on the pose. */
const AIMLESS = 2 ** -10;

interface Row {
  /** Of its run. */
  weights: number[];
  /** For each channel, the places of its components. */
  places: number[][];
  /** The values or lengths, the same standardised, and the result. */
  x: number[];
  standard: number[];
  y: number[];
  inverse: number;
}

function forEachRow(normalization: Normalization, visit: (row: Row, r: number) => void): void {
  const { rows, scales, shifts, vectors } = normalization;
  const { runs, count, channels } = normalizedRuns(normalization);
  const values = valuesOf(rows);
  const settings = [scales, shifts].map((tensors) => tensors.flatMap((part) => [...valuesOf(part)]));
  for (let r = 0, start = 0; r < runs * count; r++) {
    const run = Math.floor(r / count);
    const components = vectors ? 2 * run + 1 : 0;
    const [weights, biases] = settings.map((all) => all.slice(run * channels, (run + 1) * channels));
    const places = weights.map((_, c) => Array.from({ length: components || 1 }, (_, b) => start + b * channels + c));
    start += (components || 1) * channels;
    const lengths = places.map((own) => Math.hypot(...own.map((at) => values[at])));
    const aimless = lengths.map((length) => components > 1 && length < AIMLESS);
    const x = places.map((own, c) => (components ? Math.max(SHORTEST, aimless[c] ? 0 : lengths[c]) : values[own[0]]));
    const centre = mean(x);
    const inverse = 1 / Math.sqrt(mean(x.map((value) => (value - centre) ** 2)) + EPSILON);
    const standard = x.map((value) => (value - centre) * inverse);
    visit(
      {
        weights,
        places,
        x,
        standard,
        inverse,
        y: standard.map((value, c) => (aimless[c] ? 0 : Math.max(0, value * weights[c] + biases[c]))),
      },
      r,
    );
  }
}

export const normalize: Kernels["normalize"] = (normalization) => {
  const result = valuesOf(normalization.rows).slice();
  forEachRow(normalization, ({ places, x, y }) => {
    for (const [c, own] of places.entries())
      for (const at of own) result[at] = normalization.vectors ? (result[at] * y[c]) / x[c] : y[c];
  });
  return tensor(result, normalization.rows.shape);
};

export const normalizeGradient: Kernels["normalizeGradient"] = (normalization, gradient) => {
  const { rows, vectors } = normalization;
  const { runs, count, channels } = normalizedRuns(normalization);
  const [values, upstream] = [rows, gradient].map(valuesOf);
  const ofRows = new Float32Array(rows.size);
  const parts = new Float32Array(2 * runs * count * channels);
  forEachRow(normalization, ({ weights, places, x, standard, y, inverse }, r) => {
    const ofY = places.map((own, c) =>
      y[c] > 0 ? own.reduce((sum, at) => sum + upstream[at] * (vectors ? values[at] / x[c] : 1), 0) : 0,
    );
    const ofStandard = ofY.map((value, c) => value * weights[c]);
    const [level, slope] = [mean(ofStandard), mean(ofStandard.map((value, c) => value * standard[c]))];
    parts.set(ofY, (runs * count + r) * channels);
    parts.set(
      ofY.map((value, c) => value * standard[c]),
      r * channels,
    );
    for (const [c, own] of places.entries()) {
      const [ofX, gain] = [inverse * (ofStandard[c] - level - standard[c] * slope), y[c] / x[c]];
      const ofLength = x[c] > SHORTEST ? ofX - ofY[c] * gain : 0;
      for (const at of own) ofRows[at] = vectors ? upstream[at] * gain + (ofLength * values[at]) / x[c] : ofX;
    }
  });
  return [tensor(ofRows, rows.shape), tensor(parts, [2 * runs * count, channels])];
};
