import * as tf from "@tensorflow/tfjs-core";
import { expect, it } from "vitest";
import { relu } from "../../../src/engine/ops/arithmetic.js";
import { batchNorm, layerNorm } from "../../../src/engine/ops/norms.js";
import { dropout } from "../../../src/engine/ops/pointwise.js";
import type { Activation } from "../../../src/engine/tensor/kernels.js";
import { useBackend } from "../../../src/engine/tensor/use-backend.js";
import { CPU_BACKENDS, ONE_OF_EACH, onEveryBackend } from "../backends.js";
import { expectWithin } from "../closeness.js";
import { Draws } from "../draws.js";
import { expectFormula, expectSameOp, type Matrix, mapCells, matrixOf, type Op, taped, total } from "./formulas.js";

type Norm = (activation?: Activation) => Op;

const meanOf = (values: number[]): number => total(values) / values.length;
const varianceOf = (values: number[], mean = meanOf(values)): number => meanOf(values.map((x) => (x - mean) ** 2));
const transposed = (rows: Matrix): Matrix => rows[0].map((_, c) => rows.map((row) => row[c]));
const affine = (rows: Matrix, [weight]: Matrix, [bias]: Matrix): Matrix =>
  mapCells(rows, (x, _, c) => x * weight[c] + bias[c]);

function standard(values: number[]): number[] {
  const mean = meanOf(values);
  const deviation = Math.sqrt(varianceOf(values) + 1e-5);
  return values.map((x) => (x - mean) / deviation);
}

/** The running moments start at 2 and 4. */
function withNorms(
  count: number,
  width: number,
  use: (setting: { inputs: tf.Tensor[]; batch: Norm; running(): number[][] }) => void,
): void {
  tf.tidy(() => {
    const draws = new Draws();
    const [runningMean, runningVariance] = [2, 4].map((value) =>
      tf.tidy(() => tf.variable(tf.tensor(new Float32Array(width).fill(value)))),
    );
    use({
      inputs: [draws.tensor(count, width), draws.tensor(width), draws.tensor(width)],
      batch: (activation) => (rows, weight, bias) =>
        batchNorm(rows, { weight, bias, runningMean, runningVariance }, activation),
      running: () => [runningMean, runningVariance].flatMap(matrixOf),
    });
    tf.dispose([runningMean, runningVariance]);
  });
}

const layer: Norm = (activation) => (rows, weight, bias) => layerNorm(rows, { weight, bias }, activation);
const byRunning = (rows: Matrix, weight: Matrix, bias: Matrix): Matrix =>
  affine(
    mapCells(rows, (x) => (x - 2) / Math.sqrt(4 + 1e-5)),
    weight,
    bias,
  );

onEveryBackend(() => {
  it.each([
    [0, 4],
    [1, 1],
    [5, 19],
    [261, 5],
  ])("normalises each of %i rows of %i", (count, width) =>
    withNorms(count, width, ({ inputs }) =>
      expectFormula(layer(), inputs, (rows, weight, bias) => affine(rows.map(standard), weight, bias)),
    ),
  );

  it.each([
    [3, 1],
    [5, 19],
    [261, 5],
  ])("normalises a batch of %i rows of %i, and moves the running moments a tenth of the way", (count, width) =>
    withNorms(count, width, ({ inputs, batch, running }) => {
      expectFormula(batch(), inputs, (rows, weight, bias) =>
        affine(transposed(transposed(rows).map(standard)), weight, bias),
      );
      const columns = transposed(matrixOf(inputs[0]));
      const [means, variances] = running();
      expectWithin(
        means,
        columns.map((column) => 0.9 * 2 + 0.1 * meanOf(column)),
        0,
      );
      expectWithin(
        variances,
        columns.map((column) => 0.9 * 4 + (0.1 * varianceOf(column) * count) / (count - 1)),
        0,
      );
    }),
  );

  it.each([0, 1])("trains on %i rows with the running moments, and leaves them alone", (count) =>
    withNorms(count, 2, ({ inputs, batch, running }) => {
      expectFormula(batch(), inputs, byRunning);
      expect(running()).toEqual([
        [2, 2],
        [4, 4],
      ]);
    }),
  );

  it("uses the running moments outside training, and leaves them alone", () =>
    withNorms(5, 2, ({ inputs: [rows, weight, bias], batch, running }) => {
      expectWithin(
        batch()(rows, weight, bias),
        byRunning(matrixOf(rows), matrixOf(weight), matrixOf(bias)).flat(),
        1e-6,
      );
      expect(running()).toEqual([
        [2, 2],
        [4, 4],
      ]);
    }));

  it("fuses ReLU and dropout", () =>
    withNorms(7, 19, ({ inputs, batch }) => {
      const settings = { rate: 0.3, key: 5, ids: new Draws().integers(7, 99) };
      for (const norm of [layer, batch])
        expectSameOp(
          norm({ relu: true, dropout: settings }),
          (...given) => dropout(relu(norm()(...given)), settings),
          inputs,
        );
    }));

  it("keeps a small spread about a large mean", () =>
    withNorms(0, 1, ({ batch }) => {
      const signs = Array.from({ length: 300 }, (_, r) => (r % 2 ? 1 : -1));
      const rows = tf.tensor(signs.map((sign) => [10_000 + sign]));
      expectWithin(taped(batch(), [rows, tf.tensor([1]), tf.tensor([0])]).value, signs, 0.01);
    }));
}, ONE_OF_EACH);

it.skipIf(CPU_BACKENDS.length === 0)("gives the same bits on any number of threads", async () => {
  const results: unknown[] = [];
  for (const threads of [1, 3]) {
    await useBackend("cpu", { threads });
    withNorms(1500, 50, ({ inputs, batch }) =>
      results.push(JSON.stringify([taped(batch(), inputs), taped(layer(), inputs)])),
    );
  }
  expect(results[0] === results[1]).toBe(true);
});
