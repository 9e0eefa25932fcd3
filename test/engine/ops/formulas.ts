// Holds an op to its formula, which a test writes on nested arrays of doubles.
import * as tf from "@tensorflow/tfjs-core";
import { expect } from "vitest";
import { hostEdges } from "../../../src/engine/graph/block.js";
import { multiply, sumAll } from "../../../src/engine/ops/arithmetic.js";
import type { Aggregation } from "../../../src/engine/tensor/kernels.js";
import { backpropagate } from "../../../src/engine/tensor/tape.js";
import { withoutLeaks } from "../backends.js";
import { expectWithin } from "../closeness.js";
import { Draws } from "../draws.js";

export type Matrix = number[][];
export type Op = (...inputs: tf.Tensor[]) => tf.Tensor;

export const total = (values: number[]): number => values.reduce((sum, value) => sum + value, 0);
export const mapCells = (rows: Matrix, change: (value: number, r: number, c: number) => number): Matrix =>
  rows.map((row, r) => row.map((value, c) => change(value, r, c)));

/** A tensor that is no matrix becomes one row. */
export const matrixOf = (tensor: tf.Tensor): Matrix =>
  tensor.rank === 2 && tensor.size > 0
    ? (tensor.arraySync() as Matrix)
    : tensor.size > 0
      ? [[...tensor.dataSync()]]
      : [];

/** Each edge with its number, its two ends and its weight. */
export function edgeList(edges: Aggregation): { e: number; u: number; v: number; weight: number }[] {
  const { offsets, sources, weights } = hostEdges(edges);
  return Array.from(sources, (u, e) => ({
    e,
    u,
    v: offsets.findIndex((end) => end > e) - 1,
    weight: weights?.[e] ?? 1,
  }));
}

/** Fixed factors, so that every value of a result counts differently in the loss. */
const probeOf = (size: number): Float32Array => new Draws(99).floats(size);

/** An op's value on the tape, and the gradients of Σ probe · value. It must leak no tensor. */
export function taped(op: Op, inputs: tf.Tensor[]): { value: number[]; gradients: number[][] } {
  return withoutLeaks(() => {
    let value: number[] = [];
    const { gradients } = backpropagate(inputs, { kind: "scalar", share: 1 }, () => {
      const result = op(...inputs);
      value = [...result.dataSync()];
      return sumAll(multiply(result, tf.tensor(probeOf(result.size), result.shape)));
    });
    const values = gradients.map((gradient) => [...(gradient ?? expect.fail("An input has no gradient.")).dataSync()]);
    tf.dispose(gradients);
    return { value, gradients: values };
  });
}

const STEP = 1e-6;
/** Of each input. */
const MOST_SLOPES = 24;

/** The op's value is the formula's, and its gradients are the formula's central differences. */
export function expectFormula(op: Op, inputs: tf.Tensor[], formula: (...inputs: Matrix[]) => Matrix): void {
  const at = inputs.map(matrixOf);
  const { value, gradients } = taped(op, inputs);
  expectWithin(value, formula(...at).flat(), 1e-5, "value");

  const probe = probeOf(value.length);
  for (const [i, input] of at.entries()) {
    expect(gradients[i]).toHaveLength(inputs[i].size);
    const lossAt = (entry: number, step: number): number => {
      const moved = mapCells(input, (x, r, c) => (r * input[0].length + c === entry ? x + step : x));
      return total(
        formula(...at.with(i, moved))
          .flat()
          .map((y, place) => y * probe[place]),
      );
    };
    const { size } = inputs[i];
    const entries =
      size <= MOST_SLOPES ? [...gradients[i].keys()] : [0, size - 1, ...new Draws(i).integers(MOST_SLOPES, size)];
    const slopes = entries.map((entry) => (lossAt(entry, STEP) - lossAt(entry, -STEP)) / (2 * STEP));
    expectWithin(
      entries.map((entry) => gradients[i][entry]),
      slopes,
      1e-4,
      `gradient ${i}`,
    );
  }
}

/** Two ops have the same value and gradients. */
export function expectSameOp(op: Op, other: Op, inputs: tf.Tensor[]): void {
  const got = taped(op, inputs);
  const wanted = taped(other, inputs);
  expectWithin(got.value, wanted.value, 1e-5, "value");
  for (const [i, gradient] of wanted.gradients.entries())
    expectWithin(got.gradients[i], gradient, 1e-5, `gradient ${i}`);
}
