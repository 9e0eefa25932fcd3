// Each kernel against its reference form, on the backends that have another, and against worked values on all.
import fs from "node:fs";
import path from "node:path";
import * as tf from "@tensorflow/tfjs-core";
import { describe, expect, it } from "vitest";
import { variableOf } from "../../../src/engine/ops/params.js";
import { kernels } from "../../../src/engine/tensor/active.js";
import type { Activation, KernelTerm, LossTargets } from "../../../src/engine/tensor/kernels.js";
import * as linear from "../../../src/engine/tensor/reference/linear.js";
import { loss } from "../../../src/engine/tensor/reference/loss.js";
import { newFolder } from "../../datasets/uploads.js";
import { ADDON_BACKENDS, BESIDES_JS, onEveryBackend, tidily } from "../backends.js";
import { expectClose, expectWithin } from "../closeness.js";
import { Draws, densified, SHAPES } from "../draws.js";

const PLAIN: Activation = { relu: false };
const SIZES = [1, 15, 17, 602, 2 ** 17 + 3];

function checkSums(count: number, inputs: number, outputs: number): void {
  const draws = new Draws();
  const sources = count + 9;
  const ids = draws.integers(sources, 20);
  const terms: KernelTerm[] = [
    { table: draws.tensor(20, inputs), ids, weight: draws.tensor(outputs, inputs), bias: draws.tensor(outputs) },
    { table: draws.tensor(count >> 1, outputs), bias: draws.tensor(outputs) },
    {
      table: draws.tensor(20, inputs),
      ids,
      edges: draws.edges(count, sources, { mean: true, weighted: true, wide: true, hub: 300 }),
      weight: draws.tensor(outputs, inputs),
    },
    { table: draws.tensor(sources, outputs), edges: draws.edges(count, sources, {}) },
    { table: draws.tensor(11, outputs), edges: draws.edges(11, count, { mean: true, weighted: true }), reversed: true },
  ];
  const activation = { relu: true, dropout: { rate: 0.5, key: -5, ids: draws.integers(count, 2 ** 31) } } as const;
  const [got, wanted] = [kernels(), linear].map((own) => own.linearSum(terms, [count, outputs], activation, true));
  expectClose(got.output, wanted.output, "output");
  expectClose(got.joined, wanted.joined ?? [Number.NaN], "joined");
}

function checkGradients(count: number, inputs: number, outputs: number): void {
  const draws = new Draws();
  const masks = draws.floats(count * outputs).map((value) => Math.max(value - 0.3, 0));
  const gradient = draws.tensor(count, outputs);
  const joined = draws.tensor(count + 2, inputs + 3);
  const weights = [draws.tensor(outputs, inputs), draws.tensor(outputs, 3)];
  for (const upstream of [
    { gradient, scale: 1 },
    { gradient, output: tf.tensor(masks, [count, outputs]), scale: 1.5 },
  ]) {
    const [got, wanted] = [kernels(), linear].map((own) => {
      const ofWeights = own.weightGradients(upstream, joined, [inputs, 3]);
      const biasAlone = own.weightGradients(upstream, undefined, []).bias;
      const ofInputs = own.inputGradients(upstream, weights);
      return [...ofWeights.weights, ofWeights.bias, biasAlone, ...ofInputs, own.activationGradient(upstream)];
    });
    for (const [i, tensor] of wanted.entries()) expectClose(got[i], tensor, `result ${i}`);
  }
}

function checkSparse(count: number, inputs: number, outputs: number): void {
  const draws = new Draws();
  const rows = { ...draws.sparse(count + 4, inputs), ids: count % 2 ? draws.integers(count, count + 4) : undefined };
  const table = tf.tensor(densified(rows, count), [count, inputs]);
  const [weight, gradient] = [draws.tensor(outputs, inputs), draws.tensor(count, outputs)];
  const { output } = linear.linearSum([{ table, weight }], [count, outputs], PLAIN);
  expectClose(kernels().sparseLinear(rows, count, weight), output);
  const { weights } = linear.weightGradients({ gradient, scale: 1 }, table, [inputs]);
  expectClose(kernels().sparseWeightGradient(rows, gradient), weights[0]);
}

function checkLosses(count: number, _: number, width: number): void {
  const draws = new Draws();
  const logits = draws.floats(count * width).map((value, i) => value * (i % 11 ? 4 : 200));
  const values = draws.floats(count * width).map((value, i) => (i % 5 === 4 ? Number.NaN : Number(value > 0)));
  const all: LossTargets[] = [
    { kind: "cross-entropy", classes: draws.integers(count, width + 1).map((label) => label - 1), share: 0.25 },
    { kind: "binary-cross-entropy", values, share: 0.25 },
    { kind: "squared", values, share: 0.25 },
    { kind: "absolute", values, share: 0.25 },
    { kind: "tweedie", values: values.map((value, i) => value * 10 ** ((i % 7) - 2)), share: 0.25 },
  ];
  const outputs = tf.tensor(logits, [count, width]);
  for (const targets of all) {
    const [got, wanted] = [kernels().loss(outputs, targets), loss(outputs, targets)];
    const [summary, expected] = [got, wanted].map((own) => [...own.summary.dataSync()]);
    expectWithin(summary.slice(0, 1), expected.slice(0, 1), 1e-6, targets.kind);
    expect(summary.slice(1)).toEqual(expected.slice(1));
    expectClose(got.gradient, wanted.gradient, targets.kind);
  }
}

const CHECKS = { sums: checkSums, gradients: checkGradients, "sparse products": checkSparse };

onEveryBackend(() => {
  it.each(SHAPES)("has the losses of %i rows of %i to %i", tidily(checkLosses));
}, ADDON_BACKENDS);

onEveryBackend(() => {
  describe.each(SHAPES)("%i rows of %i to %i", (...shape) => {
    it.each(Object.entries(CHECKS))("%s", (_, check) => {
      tf.tidy(() => check(...shape));
    });
  });
}, BESIDES_JS);

onEveryBackend(() => {
  it.each(SIZES)("updates %i weights", (size) => {
    const step = { gradientScale: 0.7, beta1: 0.9, beta2: 0.999, stepSize: 0.05, secondCorrection: 30, epsilon: 1e-3 };
    const segments = [
      { start: 0, end: size >> 2, coupledDecay: 0.1, shrink: 0.99 },
      { start: size >> 1, end: size, coupledDecay: 0.3, shrink: 0.9 },
    ];
    const draws = new Draws();
    const starts = [draws.floats(size), draws.floats(size), draws.floats(size).map(Math.abs), draws.floats(size)];
    const given = draws.floats(size);
    const [weights, first, second, plain, sum] = starts
      .concat([starts[0]])
      .map((values) => variableOf({ shape: [size], values }));
    const gradient = tf.tensor(given);
    kernels().optimize(step, segments, weights, gradient, [first, second]);
    kernels().optimize(step, segments, plain, gradient, []);
    kernels().addScaled(sum, 0.5, gradient, -3);

    const [w, m, s, p] = starts.map((values) => Float64Array.from(values));
    for (const { start, end, coupledDecay, shrink } of segments) {
      for (let i = start; i < end; i++) {
        const g = 0.7 * given[i] + coupledDecay * w[i];
        m[i] = 0.9 * m[i] + 0.1 * g;
        s[i] = 0.999 * s[i] + 0.001 * g * g;
        w[i] = shrink * w[i] - (0.05 * m[i]) / (Math.sqrt(30 * s[i]) + 1e-3);
        p[i] = shrink * p[i] - 0.05 * (0.7 * given[i] + coupledDecay * p[i]);
      }
    }
    expectClose(weights, w, "Adam's weights");
    expectClose(first, m, "first moments");
    expectClose(second, s, "second moments");
    expectClose(plain, p, "SGD's weights");
    expectClose(
      sum,
      starts[0].map((value, i) => 0.5 * value - 3 * given[i]),
      "scaled sum",
    );
    const squares = given.reduce((total, value) => total + value ** 2, 0);
    expectClose([kernels().sumSquares([gradient, gradient])()], [2 * squares], "squares");
    tf.dispose([weights, first, second, plain, sum, gradient]);
  });

  it.each(SIZES)(
    "packs pieces of %i values, and unpacks one",
    tidily((size) => {
      const draws = new Draws();
      const starts = [2, size + 2, 2 * size + 64];
      const pieces = starts.map((start) => ({ start, values: draws.tensor(1, size) }));
      const [a, b, c] = pieces.map(({ values }) => values.dataSync());
      const expected = Float32Array.from([0, 0, ...a, ...b, ...Array(62).fill(0), ...c, 0]);
      const flat = kernels().pack(pieces, expected.length);
      expectWithin(flat, expected, 0, "packed");
      const part = kernels().unpack(flat, starts[2], [size, 1]);
      flat.dispose();
      // It would take the buffer's memory if that were free.
      kernels().pack([], expected.length);
      expect(part.shape).toEqual([size, 1]);
      expectWithin(part, c, 0, "unpacked");
    }),
  );

  it(
    "sums squares that float32 cannot hold",
    tidily(() => expect(kernels().sumSquares([tf.tensor([2 ** 100, -(2 ** 100)])])()).toBe(2 ** 201)),
  );

  it(
    "drops the stated share, by a row's id and not its place",
    tidily(() => {
      const table = tf.tensor(new Float32Array(2 * 5000).fill(3), [2, 5000]);
      const dropped = (key: number, ...ids: number[]) => {
        const dropout = { rate: 0.25, key, ids: Int32Array.from(ids) };
        return kernels().linearSum([{ table }], [2, 5000], { relu: true, dropout }).output.arraySync() as number[][];
      };
      const [seven, eight] = dropped(1, 7, 8);
      expect(new Set(seven)).toEqual(new Set([0, 4]));
      expect(Math.abs(seven.filter((value) => value === 0).length - 1250)).toBeLessThan(125);
      expect(seven).not.toEqual(eight);
      expect(dropped(1, 8, 7)).toEqual([eight, seven]);
      expect(dropped(2, 7, 8)[0]).not.toEqual(seven);
    }),
  );

  it(
    "lets NaN through the ReLU and into the loss",
    tidily(() => {
      const table = tf.tensor([[-1, Number.NaN, 2]]);
      const { output } = kernels().linearSum([{ table }], [1, 3], { relu: true });
      expect([...output.dataSync()]).toEqual([0, Number.NaN, 2]);
      const { summary } = kernels().loss(output, { kind: "cross-entropy", classes: Int32Array.of(2), share: 1 });
      expect(summary.dataSync()[0]).toBeNaN();
    }),
  );

  it(
    "reads a table from its file, and refuses a file of another size",
    tidily(() => {
      const [file, empty] = ["table", "empty"].map((name) => path.join(newFolder(), name));
      const values = new Draws().floats(21);
      fs.writeFileSync(file, values);
      fs.writeFileSync(empty, "");
      expect(kernels().table({ file, length: 21 }, [7, 3]).dataSync()).toEqual(values);
      expect(kernels().table({ file: empty, length: 0 }, [0, 3]).shape).toEqual([0, 3]);
      expect(() => kernels().table({ file, length: 24 }, [8, 3])).toThrow(/damaged/);
    }),
  );
});
