import * as tf from "@tensorflow/tfjs-core";
import { describe, expect, it } from "vitest";
import {
  add,
  elu,
  exp,
  gelu,
  leakyRelu,
  log1p,
  meanAll,
  multiply,
  relu,
  sigmoid,
  sumAll,
  tanh,
} from "../../../src/engine/ops/arithmetic.js";
import { concat, dropout } from "../../../src/engine/ops/pointwise.js";
import { backpropagate } from "../../../src/engine/tensor/tape.js";
import { ONE_OF_EACH, onEveryBackend, tidily, withoutLeaks } from "../backends.js";
import { expectWithin } from "../closeness.js";
import { Draws } from "../draws.js";
import { expectFormula, mapCells, matrixOf, type Op, total } from "./formulas.js";

/** Φ(x), by Simpson's rule. */
function normalBelow(x: number): number {
  const heights = Array.from(
    { length: 101 },
    (_, i) => Math.exp(-(((x * i) / 100) ** 2) / 2) * (i % 100 ? 2 + 2 * (i % 2) : 1),
  );
  return 0.5 + (total(heights) * x) / 300 / Math.sqrt(2 * Math.PI);
}

const FUNCTIONS: [string, Op, (x: number) => number][] = [
  ["relu", relu, (x) => Math.max(x, 0)],
  ["leakyRelu", (x) => leakyRelu(x, 0.3), (x) => Math.max(x, 0.3 * x)],
  ["elu", elu, (x) => (x > 0 ? x : Math.E ** x - 1)],
  ["sigmoid", sigmoid, (x) => (1 + Math.tanh(x / 2)) / 2],
  ["tanh", tanh, (x) => Math.sinh(x) / Math.cosh(x)],
  ["exp", exp, (x) => Math.E ** x],
  ["log1p", (x) => log1p(multiply(x, x)), (x) => Math.log(1 + x * x)],
  ["gelu", gelu, (x) => x * normalBelow(x)],
];

onEveryBackend(() => {
  it.each(FUNCTIONS)(
    "computes %s",
    tidily((_, op, formula) => {
      const values = tf.tensor(
        new Draws().floats(3 * 19).map((x) => 4 * x),
        [3, 19],
      );
      expectFormula(op, [values], (rows) => mapCells(rows, formula));
    }),
  );

  it(
    "has finite values and slopes far from zero",
    tidily(() => {
      const x = tf.tensor([[-200, 200]]);
      for (const [op, values, slopes] of [
        [sigmoid, [0, 1], [0, 0]],
        [tanh, [-1, 1], [0, 0]],
        [gelu, [0, 200], [0, 1]],
      ] as const) {
        expectWithin(op(x), values, 1e-9);
        expectWithin(backpropagate([x], { kind: "scalar", share: 1 }, () => sumAll(op(x))).gradients[0], slopes, 1e-9);
      }
    }),
  );

  describe.each([5, 1, 0])("on %i rows of 18", (count) => {
    it.each([[count, 18], [1, 18], [18], [1, 3, 6], [count, 3], [count, 1], [1, 3], [1]].map((shape) => [shape]))(
      "adds and multiplies by %j",
      tidily((shape: number[]) => {
        const draws = new Draws();
        const inputs = [draws.tensor(count, 18), draws.tensor(...shape)];
        const at = (b: number[][], r: number, c: number) => b[r % b.length][Math.floor((c * b[0].length) / 18)];
        expectFormula(add, inputs, (a, b) => mapCells(a, (x, r, c) => x + at(b, r, c)));
        expectFormula(multiply, inputs, (a, b) => mapCells(a, (x, r, c) => x * at(b, r, c)));
      }),
    );

    it(
      "sums, averages and concatenates",
      tidily(() => {
        const draws = new Draws();
        const inputs = [draws.tensor(count, 18), draws.tensor(count, 3)];
        expectFormula(sumAll, [inputs[0]], (a) => [[total(a.flat())]]);
        expectFormula(meanAll, [inputs[0]], (a) => [[total(a.flat().map((x) => x / (18 * count)))]]);
        expectFormula(
          (a, b) => concat([a, b, a]),
          inputs,
          (a, b) => a.map((row, r) => [...row, ...b[r], ...row]),
        );
      }),
    );
  });

  it(
    "keeps the shape of a vector, and frees its views outside the tape",
    tidily(() => {
      const inputs = [tf.tensor([1, 2]), tf.tensor([3])];
      expectFormula(multiply, inputs, ([[a, b]], [[c]]) => [[a * c, b * c]]);
      withoutLeaks(() => {
        const sum = add(inputs[0], inputs[1]);
        expect(sum.arraySync()).toEqual([4, 5]);
        sum.dispose();
      });
    }),
  );

  it(
    "refuses shapes that do not broadcast",
    tidily(() => {
      const draws = new Draws();
      expect(() => add(draws.tensor(4, 6), draws.tensor(2, 6))).toThrow("Cannot add [4,6] and [2,6]");
      expect(() => multiply(draws.tensor(4, 6), draws.tensor(4, 4))).toThrow("Cannot multiply [4,6] and [4,4]");
    }),
  );

  it(
    "drops the same values in both directions",
    tidily(() => {
      const dropped = (rows: tf.Tensor) => dropout(rows, { rate: 0.75, key: 3 });
      const mask = matrixOf(dropped(tf.tensor(new Float32Array(40).fill(1), [4, 10])));
      expect(new Set(mask.flat())).toEqual(new Set([0, 4]));
      expectFormula(dropped, [new Draws().tensor(4, 10)], (rows) => mapCells(rows, (x, r, c) => x * mask[r][c]));
    }),
  );

  it(
    "starts the tape from any one value, and from nothing larger",
    tidily(() => {
      const x = tf.tensor([[3, -4]]);
      const scalar = { kind: "scalar", share: 0.5 } as const;
      const { summary, gradients } = backpropagate([x], scalar, () => sumAll(multiply(x, x)));
      expect([summary()[0], gradients[0]?.arraySync()]).toEqual([12.5, [[3, -4]]]);
      expect(() => backpropagate([x], scalar, () => relu(x))).toThrow("A loss is one value, not [1,2]");
    }),
  );
}, ONE_OF_EACH);
