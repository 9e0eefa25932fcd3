// What a node model's outputs mean. It is kept with the model.
import type { Prediction } from "../../../spec/prediction.js";
import { argMax } from "../../ops/scalar.js";

export interface Head {
  kind: "classes";
  /** One for each output. */
  names: string[];
}

/** float32 holds about seven digits, and further ones would only lengthen the reply. */
export const rounded = (value: number): number => Number(value.toPrecision(7));

export function describeOutputs({ names }: Head, outputs: Float32Array): Omit<Prediction, "id"> {
  if (!outputs.every(Number.isFinite)) {
    const detail = "The model's outputs for this node overflow. Look for extreme features in it and its neighbours.";
    return { error: { code: "not-finite", detail } };
  }
  const top = argMax(outputs);
  const odds = Array.from(outputs, (output) => Math.exp(output - outputs[top]));
  const total = odds.reduce((sum, value) => sum + value, 0);
  return {
    label: names[top],
    probabilities: Object.fromEntries(names.map((name, c) => [name, rounded(odds[c] / total)])),
  };
}
