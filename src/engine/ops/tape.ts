// Our ops on TensorFlow.js's gradient tape.
import * as tf from "@tensorflow/tfjs-core";
import { kernels } from "../backends/active.js";
import type { Later, LossTargets } from "../backends/kernels.js";

let recording = false;

export const isRecording = (): boolean => recording;

interface Differentiable {
  value: tf.Tensor;
  /** What `gradients` reads, weights aside: the forward pass's other tensors are disposed before it runs. */
  saved?: tf.Tensor[];
  /** One for each input, in order. */
  gradients(upstream: tf.Tensor, saved: tf.Tensor[]): tf.Tensor[];
}

/** Runs an op, disposing what it made besides its value, and records its gradient rule while a tape is open. */
export function differentiable(inputs: tf.Tensor[], op: () => Differentiable): tf.Tensor {
  if (!recording || inputs.length === 0) return tf.tidy(() => op().value);
  return tf.customGrad((...args) => {
    const { value, saved = [], gradients } = op();
    (args.at(-1) as tf.GradSaveFunc)(saved);
    return { value, gradFunc: gradients };
  })(...inputs);
}

export interface Backpropagated {
  /** See Kernels.loss. */
  summary: Later<Float32Array>;
  /** One for each variable; none for those that the loss does not depend on. */
  gradients: (tf.Tensor | undefined)[];
}

/** The loss of `forward`'s outputs, and its gradients, which the caller disposes. */
export function backpropagate(variables: tf.Tensor[], targets: LossTargets, forward: () => tf.Tensor): Backpropagated {
  // The loss is always the root, whose upstream gradient is 1, so its kernel yields the gradient at once.
  const root = (): tf.Tensor => {
    const outputs = forward();
    return differentiable([outputs], () => {
      const { summary, gradient } = kernels().loss(outputs, targets);
      return { value: summary, saved: [gradient], gradients: (_, saved) => [saved[0].clone()] };
    });
  };
  recording = true;
  try {
    const { value, grads } = tf.engine().gradients(root, variables, undefined, true);
    const summary = kernels().readLater(value);
    value.dispose();
    return { summary, gradients: grads };
  } catch (error) {
    // The tape frees what was saved only after a backward pass that ends.
    for (const { saved } of tf.engine().state.activeTape ?? []) tf.dispose(saved);
    throw error;
  } finally {
    recording = false;
  }
}
