// What a node model's outputs mean. It is kept with the model.
import type { JobResult } from "../../spec/job-result.js";
import type { Prediction } from "../../spec/prediction.js";
import { sum } from "../../spec/sums.js";
import { argMax, sigmoid } from "../tensor/scalar.js";

/** One of the `classes` holds for a node, or any number of the `labels`. */
export interface ClassHead {
  kind: "classes" | "labels";
  /** One for each output. */
  names: string[];
  /** Of two classes: this one is predicted once its output leads the other's by `margin`. */
  threshold?: { positive: number; margin: number };
  /** Of labels: each is predicted where its output is above this; by default 0. */
  margin?: number;
  /** Added to the outputs before a class is chosen, so that class weights move the choice and not the probabilities. */
  leaning?: number[];
  /** The outputs still hold the leaning, as a checkpoint's do. Calibration takes it out of the weights. */
  isWeighted?: boolean;
}

/** The outputs are standardised by the training rows' statistics. */
export interface ValuesHead {
  kind: "values";
  names: string[];
  mean: number[];
  deviation: number[];
  /** With these, an output is instead the logarithm of the answer over the mean, and no answer is above its ceiling. */
  ceilings?: number[];
  /** For each target, whether the mean and the deviation are those of its logarithm to base 10. */
  logs?: boolean[];
}

export type Head = ClassHead | ValuesHead;

/** The outputs whose softmax is the answer. */
export const logitsOf = ({ leaning, isWeighted }: ClassHead, outputs: Float32Array): Float32Array =>
  leaning && isWeighted ? outputs.map((output, c) => output - leaning[c]) : outputs;

export function decide({ threshold, leaning }: ClassHead, outputs: Float32Array): number {
  if (!threshold) return argMax(leaning ? outputs.map((output, c) => output + leaning[c]) : outputs);
  const { positive, margin } = threshold;
  return outputs[positive] - outputs[1 - positive] >= margin ? positive : 1 - positive;
}

/** Keeps an answer within float32. */
const MOST_DECADES = 38;

/** The answer, or its logarithm where that is what the model learns. */
export const onLearnedScale = ({ mean, deviation, ceilings }: ValuesHead, target: number, output: number): number =>
  ceilings ? Math.min(mean[target] * Math.exp(output), ceilings[target]) : mean[target] + deviation[target] * output;

export const fromLearnedScale = ({ logs }: ValuesHead, target: number, value: number): number =>
  logs?.[target] ? 10 ** Math.max(-MOST_DECADES, Math.min(value, MOST_DECADES)) : value;

export const toLearnedScale = ({ logs }: Pick<ValuesHead, "logs">, target: number, value: number): number =>
  logs?.[target] ? Math.log10(value) : value;

export const inOwnUnit = (head: ValuesHead, target: number, output: number): number =>
  fromLearnedScale(head, target, onLearnedScale(head, target, output));

/** float32 holds about seven digits, and further ones would only lengthen the reply. */
export const rounded = (value: number): number => Number(value.toPrecision(7));

/** Seven digits, and more where those would not resolve a thousandth of the target's deviation. */
function roundedTo(deviation: number, value: number): number {
  const digits = Math.ceil(Math.log10(Math.abs(value) / deviation)) + 4;
  return Number(value.toPrecision(Math.min(17, Math.max(7, digits))));
}

export const roundedValue = (head: ValuesHead, target: number, value: number): number =>
  head.logs?.[target] ? rounded(value) : roundedTo(head.deviation[target], value);

export const describeValues = (head: ValuesHead, valueAt: (target: number) => number): Omit<Prediction, "id"> => ({
  values: Object.fromEntries(head.names.map((name, t) => [name, roundedValue(head, t, valueAt(t))])),
});

/** `offsets` are added to a regression's values. */
export function describeOutputs(head: Head, outputs: Float32Array, offsets: number[] = []): Omit<Prediction, "id"> {
  if (!outputs.every(Number.isFinite)) {
    const detail = "The model's outputs for this node overflow. Look for extreme features in it and its neighbours.";
    return { error: { code: "not-finite", detail } };
  }
  const { names } = head;
  if (head.kind === "values") return describeValues(head, (t) => inOwnUnit(head, t, outputs[t]) + (offsets[t] ?? 0));
  const byName = (value: (output: number) => number): Record<string, number> =>
    Object.fromEntries(names.map((name, i) => [name, rounded(value(i))]));
  if (head.kind === "labels") {
    return {
      labels: names.filter((_, c) => outputs[c] > (head.margin ?? 0)),
      probabilities: byName((c) => sigmoid(outputs[c])),
    };
  }
  const logits = logitsOf(head, outputs);
  const top = argMax(logits);
  const odds = Array.from(logits, (logit) => Math.exp(logit - logits[top]));
  const total = sum(odds);
  return { label: names[decide(head, logits)], probabilities: byName((c) => odds[c] / total) };
}

/** The fields of a head that validation chooses. */
export function thresholdsOf(head: Head): Pick<ClassHead, "threshold" | "margin"> {
  if (head.kind === "values") return {};
  const { threshold, margin } = head;
  return { ...(threshold && { threshold }), ...(margin !== undefined && { margin }) };
}

export function describeThreshold(head: Head): Pick<JobResult, "threshold"> {
  if (head.kind !== "classes" || !head.threshold) return {};
  return { threshold: { class: head.names[head.threshold.positive], probability: sigmoid(head.threshold.margin) } };
}
