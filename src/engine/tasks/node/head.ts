// What a node model's outputs mean. It is kept with the model.
import type { Prediction } from "../../../spec/prediction.js";
import { argMax, logSumExp } from "../../ops/scalar.js";

export interface Head {
  kind: "classes";
  /** One for each output. */
  names: string[];
}

/** float32 holds about seven digits, and further ones would only lengthen the reply. */
export const rounded = (value: number): number => Number(value.toPrecision(7));

export function describeOutputs({ names }: Head, outputs: Float32Array): Omit<Prediction, "id"> {
  const normaliser = logSumExp(outputs);
  return {
    label: names[argMax(outputs)],
    probabilities: Object.fromEntries(names.map((name, c) => [name, rounded(Math.exp(outputs[c] - normaliser))])),
  };
}
