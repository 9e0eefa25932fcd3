// On a processor without bfloat16 instructions, the same packing and loops run with that one instruction emulated.
import * as tf from "@tensorflow/tfjs-core";
import { expect, it } from "vitest";
import { kernels } from "../../../../src/engine/tensor/active.js";
import { linearSum as reference } from "../../../../src/engine/tensor/reference/linear.js";
import { backpropagate } from "../../../../src/engine/tensor/tape.js";
import { useBackend } from "../../../../src/engine/tensor/use-backend.js";
import { CPU_BACKENDS, onEveryBackend } from "../../backends.js";
import { expectWithin } from "../../closeness.js";
import { Draws } from "../../draws.js";

/** To eight significant bits. */
const shortened = (value: number) => {
  const unit = 2 ** (Math.floor(Math.log2(Math.abs(value))) - 7);
  const units = value / unit;
  return unit * (Math.abs(units % 1) === 0.5 ? 2 * Math.round(units / 2) : Math.round(units));
};

onEveryBackend(({ options }) => {
  it.each([
    [1, 1, 1],
    [7, 9, 5],
    [50, 100, 47],
    [25, 33, 130],
  ])("multiplies %d rows of %d by %d outputs as bfloat16 in training only", async (count, inputs, outputs) => {
    await useBackend("cpu", { ...options, precision: "medium", emulateBfloat16: true });
    const draws = new Draws();
    const [rows, weights] = [draws.floats(count * inputs), draws.floats(outputs * inputs)];
    tf.tidy(() => {
      const termOf = (change = (value: number) => value) => ({
        table: tf.tensor(rows.map(change), [count, inputs]),
        weight: tf.tensor(weights.map(change), [outputs, inputs]),
      });
      const product = (kernel: typeof reference, term = termOf()) =>
        kernel([term], [count, outputs], { relu: false }).output.dataSync();
      const variable = tf.tensor([[0]]);
      let trained: ArrayLike<number> = [];
      backpropagate([variable], { kind: "squared", values: Float32Array.of(0), share: 1 }, () => {
        trained = product(kernels().linearSum);
        return variable;
      });
      expectWithin(trained, product(reference, termOf(shortened)), 1e-5);
      expectWithin(product(kernels().linearSum), product(reference), 1e-5);
      expect(trained).not.toEqual(product(kernels().linearSum));
    });
  });
}, CPU_BACKENDS);
