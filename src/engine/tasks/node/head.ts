// What a node model's outputs mean. It is kept with the model.
import type { Prediction } from "../../../spec/prediction.js";
import { sum } from "../../../spec/sums.js";
import { argMax, sigmoid } from "../../ops/scalar.js";

/** One of the `classes` holds for a node, or any number of the `labels`. */
export interface ClassHead {
  kind: "classes" | "labels";
  /** One for each output. */
  names: string[];
  /** Of two classes: this one is predicted once its output leads the other's by `margin`. */
  threshold?: { positive: number; margin: number };
}

/** The outputs are standardised by the training rows' statistics. */
export interface ValuesHead {
  kind: "values";
  names: string[];
  mean: number[];
  deviation: number[];
}

export type Head = ClassHead | ValuesHead;

export function decide({ threshold }: ClassHead, outputs: Float32Array): number {
  if (!threshold) return argMax(outputs);
  const { positive, margin } = threshold;
  return outputs[positive] - outputs[1 - positive] >= margin ? positive : 1 - positive;
}

export const inOwnUnit = ({ mean, deviation }: ValuesHead, target: number, output: number): number =>
  mean[target] + deviation[target] * output;

/** float32 holds about seven digits, and further ones would only lengthen the reply. */
export const rounded = (value: number): number => Number(value.toPrecision(7));

/** `offsets` are added to a regression's values. */
export function describeOutputs(head: Head, outputs: Float32Array, offsets: number[] = []): Omit<Prediction, "id"> {
  if (!outputs.every(Number.isFinite)) {
    const detail = "The model's outputs for this node overflow. Look for extreme features in it and its neighbours.";
    return { error: { code: "not-finite", detail } };
  }
  const { names } = head;
  const byName = (value: (output: number) => number): Record<string, number> =>
    Object.fromEntries(names.map((name, i) => [name, rounded(value(i))]));
  if (head.kind === "values") return { values: byName((t) => inOwnUnit(head, t, outputs[t]) + (offsets[t] ?? 0)) };
  if (head.kind === "labels") {
    return { labels: names.filter((_, c) => outputs[c] > 0), probabilities: byName((c) => sigmoid(outputs[c])) };
  }
  const top = argMax(outputs);
  const odds = Array.from(outputs, (output) => Math.exp(output - outputs[top]));
  const total = sum(odds);
  return { label: names[decide(head, outputs)], probabilities: byName((c) => odds[c] / total) };
}
