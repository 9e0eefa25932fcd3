// The reference forms are every backend's oracle, so they are held to worked values and to finite differences.
import * as tf from "@tensorflow/tfjs-core";
import { beforeAll, expect, it } from "vitest";
import type { LossTargets } from "../../../../src/engine/tensor/kernels.js";
import { linearSum } from "../../../../src/engine/tensor/reference/linear.js";
import { loss } from "../../../../src/engine/tensor/reference/loss.js";
import { optimize } from "../../../../src/engine/tensor/reference/updates.js";
import { useBackend } from "../../../../src/engine/tensor/use-backend.js";
import { expectWithin } from "../../closeness.js";
import { slope } from "../../differences.js";
import { Draws } from "../../draws.js";
import { buildSum, referenceGradients, referenceOutput, type SumCase, TERM_KINDS } from "../../ops/sums.js";

beforeAll(() => useBackend("js"));

it("divides a weighted mean by the number of edges, and counts a duplicate twice", () => {
  const [offsets, sources] = [Int32Array.of(0, 3, 3), Int32Array.of(1, 1, 0)];
  const edges = { offsets, sources, weights: Float32Array.of(1, 2, 3), sourceCount: 2, mean: true };
  const term = { table: tf.tensor([[1], [10], [100]]), ids: Int32Array.of(2, 1), edges };
  const linear = { weight: tf.tensor([[2], [-1]]), bias: tf.tensor([1, 5]) };
  const { output, joined } = linearSum([{ ...term, ...linear }], [2, 2], { relu: true }, true);
  expectWithin(joined, [110, 0], 0);
  expectWithin(output, [221, 0, 1, 5], 0);
});

it("takes Adam's step as its paper does", () => {
  const [weight, first, second] = [2, 1, 7].map((value) => tf.variable(tf.tensor([value])));
  const step = {
    gradientScale: 0.5,
    beta1: 0.75,
    beta2: 0.5,
    stepSize: 0.9,
    secondCorrection: 4,
    epsilon: 1,
  };
  optimize(step, [{ start: 0, end: 1, coupledDecay: 1, shrink: 0.5 }], weight, tf.tensor([6]), [first, second]);
  // g = 3 + 2, so the moments are 0.75 + 1.25 and 3.5 + 12.5, and the weight is 1 − 0.9 · 2 / (√64 + 1).
  expectWithin(
    [weight, first, second].map((variable) => variable.dataSync()[0]),
    [0.8, 2, 16],
    0,
  );
  tf.dispose([weight, first, second]);
});

it.each(Object.entries(TERM_KINDS))("has the gradients of its values for %s", (_, terms) => {
  for (const activation of [undefined, "dropout by id"] as const) {
    const given: SumCase = { shape: [4, 3, 2], sources: 6, terms, activation };
    const sum = buildSum(given);
    for (const [name, gradient] of referenceGradients(sum, referenceOutput(sum))) {
      const lossAt = (values: Float32Array): number =>
        tf
          .tidy(() => referenceOutput(buildSum(given, { [name]: values })))
          .reduce((total, output, i) => total + 0.5 * (output - sum.targets.values[i]) ** 2, 0);
      const at = sum.variables.get(name)?.dataSync<"float32">() ?? new Float32Array();
      const open = (values: Float32Array) =>
        tf
          .tidy(() => referenceOutput(buildSum(given, { [name]: values })))
          .map(Math.sign)
          .join();
      const slopes = Array.from(at, (value, entry) => {
        // A difference across a ReLU's corner is no slope, so the step shrinks until it stays on one side.
        let step = 2 ** -9;
        while (activation && open(at.with(entry, value - step)) !== open(at.with(entry, value + step))) step /= 2;
        return slope(lossAt, at, entry, step);
      });
      expectWithin(gradient, slopes, 2e-3, name);
    }
  }
});

it.each<LossTargets>([
  { kind: "cross-entropy", classes: Int32Array.of(2, -1, 0), share: 0.5 },
  { kind: "binary-cross-entropy", values: Float32Array.of(0, 1, 1, Number.NaN, 0, 0.3, 1, 0, 0), share: 0.125 },
  { kind: "squared", values: Float32Array.of(0, 1, -2, Number.NaN, 0, 0.3, 1, 0, 0), share: 0.125 },
  { kind: "tweedie", values: Float32Array.of(0, 1, 4, Number.NaN, 0, 0.3, 1, 0, 0), share: 0.125 },
])("has the gradient of the $kind loss", (targets) => {
  const at = new Draws().floats(9);
  const run = (values: Float32Array) => loss(tf.tensor(values, [3, 3]), targets);
  const slopes = Array.from(at, (_, entry) => slope((values) => run(values).summary.dataSync()[0], at, entry, 0.01));
  expectWithin(run(at).gradient, slopes, 1e-4);
  expect(slopes[3]).toBe(0);
});
