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
  /** The variables, and what has been computed from them. */
  tracked: Set<tf.Tensor>;
  entries: (Differentiable & { inputs: tf.Tensor[] })[];
}

let tape: Tape | undefined;

export const isRecording = (): boolean => tape !== undefined;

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
  const [{ rank, shape }, terms] = [parts[0], parts.map((table) => ({ table }))];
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
      const own = [...(gradients.get(inputs[i]) ?? []), part];
      gradients.set(inputs[i], own.length < MOST_PARTS ? own : [total(own) ?? part]);
    }
  }
}

export interface Backpropagated {
  /** See Kernels.loss. */
  summary: Later<Float32Array>;
  /** One for each variable; none for those that the loss does not depend on. */
  gradients: (tf.Tensor | undefined)[];
}

/** The loss of `forward`'s outputs, and its gradients, which the caller disposes. */
export function backpropagate(variables: tf.Tensor[], targets: LossTargets, forward: () => tf.Tensor): Backpropagated {
  const own: Tape = { tracked: new Set(variables), entries: [] };
  let result: Backpropagated | undefined;
  tape = own;
  try {
    tf.tidy(() => {
      const outputs = forward();
      const { summary, gradient } = kernels().loss(outputs, targets);
      const gradients = new Map([[outputs, [gradient]]]);
      rewind(own, gradients);
      result = {
        summary: kernels().readLater(summary),
        gradients: variables.map((variable) => total(gradients.get(variable))),
      };
      return result.gradients as tf.Tensor[];
    });
    return result as Backpropagated;
  } finally {
    tape = undefined;
  }
}
