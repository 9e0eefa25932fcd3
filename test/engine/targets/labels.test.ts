import { expect, it } from "vitest";
import { describeOutputs } from "../../../src/engine/targets/head.js";
import { BLANK, scoresOf, targetsOf } from "./columns.js";

const KIND = "node-classification";
/** The logit of 3/4. */
const YES = Math.log(3);

it("splits cells into labels in natural order, and groups nodes by their rarest", () => {
  const { head, strata, loss } = targetsOf(KIND, { y: ["10|2", "2", "", " 2 | 9|9", "|"] });
  expect(head).toEqual({ kind: "labels", names: ["2", "9", "10"] });
  expect(strata).toEqual([2, 0, -1, 1, 3]);
  expect(loss(Int32Array.of(3, -1, 4, 0))).toEqual({
    kind: "binary-cross-entropy",
    values: Float32Array.of(1, 1, 0, BLANK, BLANK, BLANK, 0, 0, 0, 1, 0, 1),
    share: 1 / 9,
  });
});

it("scores micro-F1, macro-F1 and the mean loss of a decision", () => {
  const targets = targetsOf(KIND, { y: ["a|b", "a", "b|c"] });
  // a: two hits. b: a miss and a false alarm. c: neither predicted nor present, as a logit of 0 is a no.
  expect(scoresOf(targets, { 0: [YES, -YES, 0], 1: [YES, YES, -YES] })).toEqual({
    acc: 4 / 6,
    macro_f1: 0.5,
    // 0.75 is stated three times and right twice, 0.25 twice and right once, and 0.5 once and wrong.
    ece: expect.closeTo((0.25 + 0.5 + 0.5) / 6, 6),
    brier: expect.closeTo((3 * 0.25 ** 2 + 2 * 0.75 ** 2 + 0.5 ** 2) / 6, 6),
    loss: expect.closeTo((3 * Math.log(4 / 3) + 2 * Math.log(4) + Math.LN2) / 6, 6),
  });
});

it("reads 0/1 columns of any type in the order asked, leaving out single blanks", () => {
  const targets = targetsOf(KIND, { a: [1, BLANK, BLANK], b: ["0", "1", ""] }, [0], ["b", "a"]);
  expect(targets.head.names).toEqual(["b", "a"]);
  expect(targets.strata).toEqual([1, 0, -1]);
  expect(targets.loss(Int32Array.of(0, 1))).toMatchObject({ values: Float32Array.of(0, 1, 1, BLANK), share: 1 / 3 });
  expect(scoresOf(targets, { 1: [YES, 9] })).toMatchObject({
    acc: 1,
    macro_f1: 1,
    loss: expect.closeTo(Math.log(4 / 3), 6),
  });
});

it("names a vector's labels by their places, and refuses other values than 0 and 1", () => {
  expect(targetsOf(KIND, { y: [[0, 1, 1]] }).head).toEqual({ kind: "labels", names: ["0", "1", "2"] });
  expect(() => targetsOf(KIND, { y: [[0, 2]] })).toThrow('"y[1]" holds 2');
});

it("predicts each label on its own", () => {
  expect(describeOutputs({ kind: "labels", names: ["a", "b", "c", "d"] }, Float32Array.of(YES, 0, -1e4, 1e4))).toEqual({
    labels: ["a", "d"],
    probabilities: { a: 0.75, b: 0.5, c: 0, d: 1 },
  });
});

it("predicts a label that is likelier than usual, though never likelier than not", () => {
  const targets = targetsOf(KIND, { y: ["a|b", "a", "b", "|"] });
  // Probabilities of 1/4 where a label holds, and of 1/10 where it does not.
  const outputs = [
    [-YES, -YES],
    [-YES, -2 * YES],
    [-2 * YES, -YES],
    [-2 * YES, -2 * YES],
  ];
  expect(scoresOf(targets, outputs).acc).toBe(0);
  const validation = targets.scorer();
  for (const [row, values] of outputs.entries()) validation.add(row, Float32Array.from(values));
  targets.chooseThreshold(validation);
  expect(scoresOf(targets, outputs).acc).toBe(1);
  expect(describeOutputs(targets.head, Float32Array.from(outputs[1])).labels).toEqual(["a"]);
});
