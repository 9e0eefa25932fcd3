import { expect, it } from "vitest";
import { describeOutputs } from "../../../src/engine/targets/head.js";
import { improves } from "../../../src/engine/training/stopping.js";
import { BLANK, scoresOf, targetsOf } from "./columns.js";

const KIND = "node-regression";
const near = (value: number) => expect.closeTo(value, 10);

/** Trained on the first three rows: a has mean 20 and deviation 10, and b mean 2 and deviation 2. */
const pair = () => targetsOf(KIND, { a: [10, 30, BLANK, 40, 60, BLANK], b: ["0", "NA", "4", "5", "", ""] }, [0, 1, 2]);

it("standardises by the training rows alone, and masks blanks and ignored rows", () => {
  const { head, strata, loss } = pair();
  expect(head).toEqual({ kind: "values", names: ["a", "b"], mean: [20, 2], deviation: [10, 2] });
  expect(strata).toEqual([0, 0, 0, 0, 0, -1]);
  expect(loss(Int32Array.of(1, -1, 3))).toEqual({
    kind: "squared",
    values: Float32Array.of(1, BLANK, BLANK, BLANK, 2, 1.5),
    share: 1 / 3,
  });
});

it("gives errors in the target's own unit", () => {
  const targets = targetsOf(KIND, { y: [10, 30, 40, 60] }, [0, 1]);
  // It predicts 45 and 50, where the mean would miss by 10 twice.
  expect(scoresOf(targets, { 2: [2.5], 3: [3] })).toEqual({
    mae: 7.5,
    rmse: near(Math.sqrt(125 / 2)),
    r2: 1 - 125 / 200,
    loss: 1.25 / 2,
  });
});

it("pools several targets' errors, and scores each apart", () => {
  // a is missed by 5 and 10, and b, which has one value and so no R², by 3.
  expect(scoresOf(pair(), { 3: [2.5, 0], 4: [3, 99] })).toMatchObject({
    mae: 6,
    rmse: near(Math.sqrt(134 / 3)),
    r2: 0.375,
    loss: near((1.25 + 2.25) / 3),
    "mae/a": 7.5,
    "rmse/b": 3,
    "r2/b": Number.NaN,
  });
});

it("keeps a small spread under a large offset, and does not divide by none", () => {
  const y = [2 ** 24 - 1, 2 ** 24 - 3].map((value) => [value, 7]);
  const { head } = targetsOf(KIND, { y }, [0, 1]);
  expect(head).toEqual({ kind: "values", names: ["y[0]", "y[1]"], mean: [2 ** 24 - 2, 7], deviation: [1, 1] });
});

it("predicts values in their own units", () => {
  expect(describeOutputs(pair().head, Float32Array.of(0.5, -2))).toEqual({ values: { a: 25, b: -2 } });
});

it("refuses text, and a target that no training node has", () => {
  expect(() => targetsOf(KIND, { y: ["1", "tall"] })).toThrow('holds "tall"');
  expect(() => targetsOf(KIND, { a: [1, 2], b: [BLANK, 2] })).toThrow('"b" is blank throughout the training split');
});

it("takes lower errors and a higher R² as better", () => {
  const scores = { mae: 0.1, rmse: 0.1, loss: 0.1, r2: 0.1 };
  const better = Object.keys(scores).filter((metric) => improves(metric, scores, { epoch: 1, step: 1, score: 0.2 }));
  expect(better).toEqual(["mae", "rmse", "loss"]);
});

it("keeps predicted against measured in each target's own unit, without blanks", () => {
  const scorer = pair().scorer();
  scorer.add(3, Float32Array.of(2.5, 0));
  scorer.add(4, Float32Array.of(3, 99));
  expect(scorer.details?.().scatter).toEqual([
    { target: "a", measured: [40, 60], predicted: [45, 50] },
    { target: "b", measured: [5], predicted: [2] },
  ]);
});
