import * as tf from "@tensorflow/tfjs-core";
import { expect, it } from "vitest";
import { BoundedSpread } from "../../../src/engine/targets/bounds.js";
import { errorScorer } from "../../../src/engine/targets/error-scorer.js";
import type { ValuesHead } from "../../../src/engine/targets/head.js";
import { backpropagate } from "../../../src/engine/tensor/tape.js";
import { onEveryBackend } from "../backends.js";

onEveryBackend(() => {
  it("has a loss and a gradient only on a bound's wrong side", () => {
    const outputs = tf.tensor([[3], [1], [1], [5], [3]]);
    const targets = { values: new Float32Array(5).fill(2), sides: Int8Array.of(1, 1, -1, -1, 0), share: 0.5 };
    const { summary, gradients } = backpropagate([outputs], { kind: "absolute", ...targets }, () => outputs);
    expect(summary()[0]).toBeCloseTo(0.5 * (1 + 3 + 1));
    expect([...gradients[0].dataSync()]).toEqual([0, -0.5, 0, 0.5, 0.5]);
    tf.dispose([outputs, ...gradients]);
  });
});

it("finds the number with the least squared error, which a bound that it keeps to does not move", () => {
  const spread = new BoundedSpread();
  for (const [value, side] of [
    [1, 0],
    [3, 0],
    [8, 1],
    [0, 1],
    [100, -1],
  ])
    spread.add(value, side);
  expect(spread.fit()).toEqual({ mean: expect.closeTo(4), squares: expect.closeTo(9 + 1 + 16), count: 3 });
});

it("scores logarithms and bounds in the target's unit, and in decades", () => {
  const matrix = { names: ["ic50"], values: Float64Array.of(10, 1000, 1000), sides: Int8Array.of(0, 1, 1) };
  const head: ValuesHead = { kind: "values", names: ["ic50"], mean: [1], deviation: [2], logs: [true] };
  const scorer = errorScorer(matrix, head, "absolute");
  // The answers are 100, 100 and 100,000.
  for (const [row, output] of [0.5, 0.5, 2].entries()) scorer.add(row, Float32Array.of(output));
  const { mae, log_mae, log_r2, loss } = scorer.scores();
  expect(mae).toBeCloseTo((90 + 900) / 3);
  expect(log_mae).toBeCloseTo(2 / 3);
  expect(loss).toBeCloseTo(1 / 3);
  // The best constant is 7/3.
  expect(log_r2).toBeCloseTo(1 - 2 / (16 / 9 + 2 * (4 / 9)));
});
