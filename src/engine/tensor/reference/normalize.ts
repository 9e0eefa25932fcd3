import { tensor } from "@tensorflow/tfjs-core";
import { mean } from "../../../spec/sums.js";
import type { Normalization } from "../equivariant.js";
import type { Kernels } from "../kernels.js";
import { valuesOf, widthOf } from "./values.js";

const [EPSILON, SHORTEST] = [1e-5, 2 ** -24];
/** A shorter vector counts as zero. At a symmetric centre it is only rounding, whose direction would depend on the pose. */
const AIMLESS = 2 ** -10;

interface Row {
  /** For each channel, the places of its components. */
  places: number[][];
  /** The values or lengths, the same standardised, and the result. */
  x: number[];
  standard: number[];
  y: number[];
  inverse: number;
}

function forEachRow({ rows, scale, shift, components }: Normalization, visit: (row: Row, r: number) => void): void {
  const [values, weights, biases] = [rows, scale, shift].map(valuesOf);
  for (let r = 0; r < rows.shape[0]; r++) {
    const places = Array.from(weights, (_, c) =>
      Array.from({ length: components || 1 }, (_, b) => r * widthOf(rows) + b * weights.length + c),
    );
    const lengths = places.map((own) => Math.hypot(...own.map((at) => values[at])));
    const aimless = lengths.map((length) => components > 1 && length < AIMLESS);
    const x = places.map((own, c) => (components ? Math.max(SHORTEST, aimless[c] ? 0 : lengths[c]) : values[own[0]]));
    const centre = mean(x);
    const inverse = 1 / Math.sqrt(mean(x.map((value) => (value - centre) ** 2)) + EPSILON);
    const standard = x.map((value) => (value - centre) * inverse);
    visit(
      {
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
      for (const at of own) result[at] = normalization.components ? (result[at] * y[c]) / x[c] : y[c];
  });
  return tensor(result, normalization.rows.shape);
};

export const normalizeGradient: Kernels["normalizeGradient"] = (normalization, gradient) => {
  const { rows, scale, components } = normalization;
  const [[values, weights, upstream], shape] = [[rows, scale, gradient].map(valuesOf), [rows.shape[0], scale.size]];
  const [ofRows, ofScale, ofShift] = [rows.size, shape[0] * shape[1], shape[0] * shape[1]].map(
    (size) => new Float32Array(size),
  );
  forEachRow(normalization, ({ places, x, standard, y, inverse }, r) => {
    const ofY = places.map((own, c) =>
      y[c] > 0 ? own.reduce((sum, at) => sum + upstream[at] * (components ? values[at] / x[c] : 1), 0) : 0,
    );
    const ofStandard = ofY.map((value, c) => value * weights[c]);
    const [level, slope] = [mean(ofStandard), mean(ofStandard.map((value, c) => value * standard[c]))];
    ofShift.set(ofY, r * scale.size);
    ofScale.set(
      ofY.map((value, c) => value * standard[c]),
      r * scale.size,
    );
    for (const [c, own] of places.entries()) {
      const [ofX, gain] = [inverse * (ofStandard[c] - level - standard[c] * slope), y[c] / x[c]];
      const ofLength = x[c] > SHORTEST ? ofX - ofY[c] * gain : 0;
      for (const at of own) ofRows[at] = components ? upstream[at] * gain + (ofLength * values[at]) / x[c] : ofX;
    }
  });
  return [tensor(ofRows, rows.shape), tensor(ofScale, shape), tensor(ofShift, shape)];
};
