// The paths that only large inputs take: rows that are mostly zeros, and results written past the cache.
import * as tf from "@tensorflow/tfjs-core";
import { it } from "vitest";
import { kernels } from "../../../../src/engine/tensor/active.js";
import type { KernelTerm, Shape } from "../../../../src/engine/tensor/kernels.js";
import { linearSum } from "../../../../src/engine/tensor/reference/linear.js";
import { CPU_BACKENDS, onEveryBackend, tidily } from "../../backends.js";
import { expectWithin } from "../../closeness.js";
import { Draws } from "../../draws.js";

function expectReference(terms: KernelTerm[], shape: Shape): void {
  const [actual, expected] = [kernels().linearSum, linearSum].map((kernel) =>
    kernel(terms, shape, { relu: true }, true),
  );
  expectWithin(actual.output, expected.output, 1e-5);
  expectWithin(actual.joined ?? [], expected.joined ?? [], 1e-6);
}

onEveryBackend(() => {
  it.each([
    [64, 128, 1],
    [131, 137, 2],
    [256, 256, 2],
  ])(
    "skips the zeros of %d inputs to %d outputs, in %d terms",
    tidily((inputs, outputs, count) => {
      const [draws, rows] = [new Draws(), 263];
      const table = tf.tensor(
        draws.floats(rows * inputs).map((value) => (value > 0.5 ? value : 0)),
        [rows, inputs],
      );
      const weight = () => tf.tensor(draws.floats(outputs * inputs), [outputs, inputs]);
      const terms = [
        { table, weight: weight() },
        { table, weight: weight(), ids: draws.integers(rows, rows) },
      ];
      expectReference(terms.slice(0, count), [rows, outputs]);
    }),
  );

  it(
    "sums a short table and a long one into a result larger than the cache",
    tidily(() => {
      const [draws, rows, width] = [new Draws(), 66_000, 64];
      const table = tf.tensor(draws.floats(100 * width), [100, width]);
      const terms = [{ table }, { table, ids: draws.integers(rows, 100) }, { table }];
      const [actual, expected] = [kernels().linearSum, linearSum].map(
        (kernel) => kernel(terms, [rows, width], { relu: true }).output,
      );
      expectWithin(actual, expected, 1e-6);
    }),
  );
}, CPU_BACKENDS);
