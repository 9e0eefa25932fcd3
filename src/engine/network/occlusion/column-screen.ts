// Estimates every column's effect from one gradient, as gradient × input does (Shrikumar et al., 2016).

import { mapTypes } from "../../graph/block.js";
import { add, multiply, sumAll } from "../../ops/arithmetic.js";
import { rowWidth } from "../../ops/rows.js";
import { backpropagate } from "../../tensor/tape.js";
import { Tensor, tensor, tidy } from "../../tensor/tensor.js";
import type { Span } from "./column-spans.js";
import { nonZeros } from "./editable-rows.js";
import type { ReceptiveField } from "./receptive-field.js";

/** By type: the gradient of dense features, or for each sparse input, Σ gradient · value over the nodes. */
function featureGradients(field: ReceptiveField, slopes: Float32Array[]): Record<string, Float32Array | undefined> {
  const types = Object.keys(field.features);
  let found: (Float32Array | undefined)[] = [];
  tidy(() => {
    const features = mapTypes(field.features, (editable) => {
      const rows = editable.withEdits([]);
      return rows instanceof Tensor
        ? rows
        : { ...rows, gates: tensor(new Float32Array(rows.width).fill(1), [1, rows.width]) };
    });
    const variables = Object.values(features).map((rows) => (rows instanceof Tensor ? rows : rows.gates));
    const objective = (): Tensor => {
      const outputs = field.run(features);
      const terms = field.seeds.map(({ type, row }, seed) => {
        const weights = new Float32Array(outputs[type].size);
        weights.set(slopes[seed], row * rowWidth(outputs[type]));
        return sumAll(multiply(outputs[type], tensor(weights, outputs[type].shape)));
      });
      return terms.reduce((total, term) => add(total, term));
    };
    const { gradients } = backpropagate(variables, { kind: "scalar", share: 1 }, objective, { trains: false });
    found = gradients.map((gradient) => gradient?.dataSync<"float32">().slice());
  });
  return Object.fromEntries(types.map((type, t) => [type, found[t]]));
}

/**
 * Gives the estimated size of the effect of setting a type's inputs to `spans`. `slopes` are the explained quantity's
 * gradient in each seed's outputs. Sparse inputs tell only of being set to zero, so their other spans are never screened out.
 */
export function columnScreen(field: ReceptiveField, slopes: Float32Array[]): (type: string, spans: Span[]) => number {
  const gradients = featureGradients(field, slopes);
  return (type, spans) => {
    const { dense, width } = field.features[type];
    const gradient = gradients[type];
    if (!gradient) return 0;
    if (!dense && nonZeros(spans) > 0) return Number.MAX_VALUE;
    let estimate = 0;
    for (const { from, values } of spans) {
      for (let i = 0; i < values.length; i++) {
        if (!dense) estimate += gradient[from + i];
        else for (let at = from + i; at < dense.length; at += width) estimate += gradient[at] * (dense[at] - values[i]);
      }
    }
    return Math.abs(estimate) || 0;
  };
}
