import * as tf from "@tensorflow/tfjs-core";
import { expect, it, vi } from "vitest";
import { linearSum } from "../../../src/engine/ops/linear-sum.js";
import { readRows } from "../../../src/engine/ops/rows.js";
import { sparseLinear } from "../../../src/engine/ops/sparse-linear.js";
import { kernels } from "../../../src/engine/tensor/active.js";
import { backpropagate, isRecording } from "../../../src/engine/tensor/tape.js";
import { BESIDES_JS, onEveryBackend, tidily, withoutLeaks } from "../backends.js";
import { expectClose } from "../closeness.js";
import { expectGradients } from "../differences.js";
import { Draws, SHAPES } from "../draws.js";
import { edgeList, expectFormula, total } from "./formulas.js";
import { buildSum, referenceGradients, referenceOutput, runSum, SAGE, type SumCase, TERM_KINDS } from "./sums.js";

const ACTIVATIONS = [undefined, "relu", "dropout", "dropout by id"] as const;

const check = tidily((given: SumCase) => {
  const sum = buildSum(given);
  const expected = referenceOutput(sum);
  const { output, gradients } = withoutLeaks(() => runSum(sum));
  expectClose(output, expected, "output");
  for (const [name, gradient] of referenceGradients(sum, output)) expectClose(gradients.get(name), gradient, name);
  withoutLeaks(() => {
    const untaped = linearSum(sum.terms, sum.activation);
    expect(untaped.shape).toEqual(sum.shape);
    expectClose(untaped, expected, "output without a tape");
    untaped.dispose();
  });
});

onEveryBackend(() => {
  it.each(SHAPES)("matches the reference for %i rows of %i to %i", (...shape) => {
    check({ shape, terms: SAGE, activation: ACTIVATIONS[(shape[0] + shape[1]) % 4] });
  });

  it.each([
    [1, 40, 64, 0.5],
    [49, 100, 65, 0.5],
    [25, 157, 200, 0.45],
    [30, 53, 129, 0.98],
  ])("matches it for %i rows of %i to %i, of which dropout takes %f", (rows, inputs, outputs, rate) => {
    for (const activation of ["dropout", "dropout by id"] as const)
      check({ shape: [rows, inputs, outputs], terms: SAGE, activation, rate });
  });
}, BESIDES_JS);

onEveryBackend(() => {
  it.each([
    [9, 17],
    [47, 3],
  ])(
    "has the formula's value and gradients from %i to %i",
    tidily((inputs: number, outputs: number) => {
      const draws = new Draws();
      const edges = draws.edges(6, 8, { mean: true, weighted: true });
      const list = edgeList(edges);
      const dot = (a: number[], b: number[]) => total(a.map((value, i) => value * b[i]));
      expectFormula(
        (rows, weight, other, bias) =>
          linearSum(
            [
              [
                { weight, bias },
                { rows, count: 6 },
              ],
              [{ weight: other }, { rows, count: 6, edges }],
            ],
            { relu: true },
          ),
        [draws.tensor(8, inputs), draws.tensor(outputs, inputs), draws.tensor(outputs, inputs), draws.tensor(outputs)],
        (x, weight, other, [bias]) =>
          x.slice(0, 6).map((row, v) => {
            const into = list.filter((edge) => edge.v === v);
            const mean = (o: number) =>
              total(into.map((edge) => (edge.weight * dot(other[o], x[edge.u])) / into.length));
            return bias.map((b, o) => Math.max(0, b + dot(weight[o], row) + mean(o)));
          }),
      );
    }),
  );

  // On js the kernels are the reference's, so there these check the op's plan and the tape.
  it.each(Object.entries(TERM_KINDS))("matches the reference for %s", (_, terms) => {
    for (const activation of ACTIVATIONS) {
      check({ shape: [25, 9, 17], terms, activation });
      check({ shape: [26, 47, 3], sources: 26, terms, activation });
    }
    check({ shape: [1, 1, 1], sources: 1, terms });
    check({ shape: [0, 3, 7], terms, activation: "dropout" });
    if (!terms.some(({ edges }) => edges?.hub)) check({ shape: [0, 3, 7], sources: 0, terms });
  });

  it.each([
    { first: "aggregates", shape: [30, 16, 65], sources: 200, fused: true },
    { first: "transforms", shape: [30, 105, 7], sources: 30, fused: false },
  ])("$first first for the shape $shape", ({ shape, sources, fused }) => {
    const spy = vi.spyOn(kernels(), "linearSum");
    check({ shape: shape as SumCase["shape"], sources, terms: SAGE, activation: "dropout" });
    expect(spy.mock.calls.some(([terms]) => terms.some(({ weight, edges }) => weight && edges))).toBe(fused);
  });

  it(
    "adds up the gradients of a tensor that several ops read",
    tidily(() => {
      const draws = new Draws();
      const [x, weight, narrow, bias] = [[9, 40], [40, 40], [3, 40], [40]].map((shape) => draws.tensor(...shape));
      const edges = draws.edges(9, 9, { mean: true });
      const targets = { kind: "squared", values: draws.floats(27), share: 0.001 } as const;
      expectGradients([x, weight, narrow, bias], targets, ([x, weight, narrow, bias]) => {
        const once = linearSum([
          [
            { weight, bias },
            { rows: x, count: 9 },
          ],
        ]);
        const twice = linearSum([
          [{ weight }, { rows: once, count: 9 }],
          [{ bias }, { rows: x, count: 9, edges }],
        ]);
        return linearSum([
          [{ weight: narrow }, { rows: twice, count: 9, edges }],
          [{ weight: narrow }, { rows: once, count: 9 }],
        ]);
      });
    }),
  );

  it(
    "differentiates a product of another op's result",
    tidily(() => {
      const draws = new Draws();
      const rows = draws.sparse(9, 20);
      const targets = { kind: "squared", values: draws.floats(27), share: 0.1 } as const;
      expectGradients([draws.tensor(7, 20), draws.tensor(3, 7)], targets, ([first, weight]) =>
        linearSum([[{ weight }, { rows: sparseLinear(rows, 9, first), count: 9 }]]),
      );
    }),
  );

  it(
    "gives no gradient to a variable that the loss does not read",
    tidily(() => {
      const [used, unused] = [tf.tensor([[3]]), tf.tensor([[5]])];
      const targets = { kind: "squared", values: Float32Array.of(1), share: 1 } as const;
      const { summary, gradients } = backpropagate([unused, used], targets, () =>
        linearSum([[{}, { rows: used, count: 1 }]]),
      );
      expect([summary()[0], gradients[0], gradients[1]?.dataSync()[0]]).toEqual([4, undefined, 4]);
    }),
  );

  it(
    "closes the tape and frees what it saved when the forward pass throws",
    tidily(() => {
      const { terms, targets, variables } = buildSum({ shape: [5, 3, 3], terms: SAGE });
      const forward = () => {
        linearSum(terms);
        return linearSum([[{}, { rows: new Draws().sparse(5, 3), count: 5 }]]);
      };
      withoutLeaks(() => expect(() => backpropagate([...variables.values()], targets, forward)).toThrow(/Sparse rows/));
      expect(isRecording()).toBe(false);
    }),
  );

  it(
    "reads rows back by id",
    tidily(() => {
      const table = tf.tensor([1, 2, 3, 4, 5, 6], [3, 2]);
      expect([...withoutLeaks(() => readRows(table, Int32Array.of(2, 0, 2)))]).toEqual([5, 6, 1, 2, 5, 6]);
      expect(readRows(table, new Int32Array())).toHaveLength(0);
    }),
  );
});
