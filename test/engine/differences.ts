// Gradients by finite differences.
import * as tf from "@tensorflow/tfjs-core";
import { expect } from "vitest";
import type { LossTargets } from "../../src/engine/tensor/kernels.js";
import { loss } from "../../src/engine/tensor/reference/loss.js";
import { backpropagate } from "../../src/engine/tensor/tape.js";
import { withoutLeaks } from "./backends.js";
import { expectWithin } from "./closeness.js";

/** The central difference of `f` along one entry. */
export function slope(f: (values: Float32Array) => number, at: Float32Array, entry: number, step: number): number {
  const [up, down] = [at.with(entry, at[entry] + step), at.with(entry, at[entry] - step)];
  return (f(up) - f(down)) / (up[entry] - down[entry]);
}

const STEP = 2 ** -8;

/** Holds the tape's gradients against differences at each variable's steepest entry and a few others. */
export function expectGradients(
  variables: tf.Tensor[],
  targets: LossTargets,
  forward: (variables: tf.Tensor[]) => tf.Tensor,
): void {
  const gradients = withoutLeaks(() => {
    const taped = backpropagate(variables, targets, () => forward(variables)).gradients;
    const values = taped.map((gradient) => gradient?.dataSync() ?? expect.fail("A variable has no gradient."));
    tf.dispose(taped);
    return values.map((own) => [...own]);
  });
  variables.forEach((variable, v) => {
    const lossAt = (values: Float32Array): number =>
      tf.tidy(() => loss(forward(variables.with(v, tf.tensor(values, variable.shape))), targets).summary.dataSync()[0]);
    const sizes = gradients[v].map(Math.abs);
    const largest = Math.max(...sizes);
    expect(largest).toBeGreaterThan(0);
    const entries = [sizes.indexOf(largest), 0, sizes.length >> 1, sizes.length - 1];
    const at = variable.dataSync<"float32">();
    const slopes = entries.map((entry) => {
      // Where the step crosses a ReLU's corner, only the difference on the other side is the slope.
      const sides = [0, STEP, -STEP].map((shift) => slope(lossAt, at.with(entry, at[entry] + shift), entry, STEP));
      const miss = (value: number): number => Math.abs(value - gradients[v][entry]);
      return sides.reduce((best, value) => (miss(value) < miss(best) ? value : best));
    });
    const taped = entries.map((entry) => gradients[v][entry]);
    expectWithin(taped, slopes, 1e-4 + 0.01 * largest, `gradient ${v}`);
  });
}
