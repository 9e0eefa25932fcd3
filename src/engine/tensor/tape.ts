// The gradient tape. TensorFlow.js's costs as much as a small graph's kernels, and frees nothing until a step ends.
import * as tf from "@tensorflow/tfjs-core";
import { kernels } from "./active.js";
import type { Later, LossTargets, Shape } from "./kernels.js";

interface Differentiable {
  value: tf.Tensor;
  /** What it made for `gradients` to read. */
  saved?: tf.Tensor[];
  /** A new tensor for each input, in order; nothing for one that wants none. Its other tensors are freed. */
  gradients(upstream: tf.Tensor): (tf.Tensor | undefined)[];
}

interface Tape {
  trains: boolean;
  /** The variables, and what has been computed from them. */
  tracked: Set<tf.Tensor>;
  entries: (Differentiable & { inputs: tf.Tensor[] })[];
}

let tape: Tape | undefined;

export const isRecording = (): boolean => tape !== undefined;

/** A gradient may also be taken of a model as it serves, which must then neither read nor move a batch's statistics. */
export const isTraining = (): boolean => tape?.trains ?? false;

export const wantsGradient = (tensor: tf.Tensor): boolean => tape?.tracked.has(tensor) ?? false;

/** Runs an op, and records its gradient rule while a tape is open. The tape's scope then frees what it made. */
export function differentiable(inputs: tf.Tensor[], op: () => Differentiable): tf.Tensor {
  if (!tape || !inputs.some(wantsGradient)) return tf.tidy(() => op().value);
  const entry = op();
  tape.entries.push({ ...entry, inputs });
  tape.tracked.add(entry.value);
  return entry.value;
}

/** A tensor's gradient waits in up to this many parts, since one pass over them all is faster than a pass for each. */
const MOST_PARTS = 4;

/** Frees the parts. */
function total(parts: tf.Tensor[] = []): tf.Tensor | undefined {
  if (parts.length < 2) return parts[0];
  const { rank, shape } = parts[0];
  const terms = parts.map((table) => ({ table }));
  const sum =
    rank === 2 && parts.length > 2
      ? kernels().linearSum(terms, shape as Shape, { relu: false }).output
      : tf.tidy(() => parts.reduce((before, part) => tf.add(before, part)));
  tf.dispose(parts);
  return sum;
}

/** Runs the tape backwards, freeing each op's tensors as it passes. What is left are the variables' gradients. */
function rewind({ tracked, entries }: Tape, gradients: Map<tf.Tensor, tf.Tensor[]>): void {
  for (const { inputs, value, saved = [], gradients: rule } of entries.toReversed()) {
    const upstream = total(gradients.get(value));
    const parts = upstream ? (tf.tidy(() => rule(upstream) as tf.Tensor[]) as (tf.Tensor | undefined)[]) : [];
    for (const tensor of [upstream, value, ...saved]) tensor?.dispose();
    for (const [i, part] of parts.entries()) {
      if (!part || !tracked.has(inputs[i])) {
        part?.dispose();
        continue;
      }
      const waiting = [...(gradients.get(inputs[i]) ?? []), part];
      gradients.set(inputs[i], waiting.length < MOST_PARTS ? waiting : [total(waiting) ?? part]);
    }
  }
}

export interface Backpropagated {
  /** See Kernels.loss. */
  summary: Later<Float32Array>;
  /** One for each variable; none for those that the loss does not depend on. */
  gradients: (tf.Tensor | undefined)[];
}

/** A built-in loss of the outputs, or "scalar": the outputs are one value, which times `share` is the loss. */
export type Objective = LossTargets | { kind: "scalar"; share: number };

/** A bound that its output keeps to becomes a blank. It waits for a device's outputs, so only batches with bounds pay. */
function withoutMetBounds(outputs: tf.Tensor, targets: LossTargets): LossTargets {
  if (targets.kind === "cross-entropy" || !targets.sides) return targets;
  const { sides, ...rest } = targets;
  const predicted = outputs.dataSync();
  return {
    ...rest,
    values: rest.values.map((value, i) => (sides[i] * (predicted[i] - value) > 0 ? Number.NaN : value)),
  };
}

function lossOf(outputs: tf.Tensor, objective: Objective): { summary: Later<Float32Array>; gradient: tf.Tensor } {
  if (objective.kind !== "scalar") {
    const { summary, gradient } = kernels().loss(outputs, withoutMetBounds(outputs, objective));
    return { summary: kernels().readLater(summary), gradient };
  }
  if (outputs.size !== 1) throw new Error(`A loss is one value, not [${outputs.shape}]. Take its sumAll or meanAll.`);
  const { share } = objective;
  const value = kernels().readLater(outputs);
  return { summary: () => Float32Array.of(share * value()[0], 0, 0, 0), gradient: tf.tensor([share], outputs.shape) };
}

/** The loss of `forward`'s outputs, and its gradients, which the caller disposes. */
export function backpropagate(
  variables: tf.Tensor[],
  objective: Objective,
  forward: () => tf.Tensor,
  { trains = true } = {},
): Backpropagated {
  const opened: Tape = { trains, tracked: new Set(variables), entries: [] };
  let result: Backpropagated | undefined;
  tape = opened;
  try {
    tf.tidy(() => {
      const outputs = forward();
      const { summary, gradient } = lossOf(outputs, objective);
      const gradients = new Map([[outputs, [gradient]]]);
      rewind(opened, gradients);
      result = {
        summary,
        gradients: variables.map((variable) => total(gradients.get(variable))),
      };
      return result.gradients as tf.Tensor[];
    });
    return result as Backpropagated;
  } finally {
    tape = undefined;
  }
}
