import { expect, it } from "vitest";
import { classTargets } from "../../../src/engine/targets/classes.js";
import { describeOutputs } from "../../../src/engine/targets/head.js";

function targetsOf(...cells: number[]) {
  const matrix = { layout: "dense", values: Float32Array.from(cells) } as const;
  const numbers = [{ columns: [{ name: "y", width: 1 }], matrix }];
  const { strata, fit } = classTargets({ name: "node", count: cells.length, numbers, categories: [] }, "y");
  return { strata, ...fit(Int32Array.of(0)) };
}

it("takes a numeric column's values as classes, by their shortest names", () => {
  const { head, strata } = targetsOf(10, 0.1, Number.NaN, 0, -2, 10, -0);
  expect(head.names).toEqual(["-2", "0", "0.1", "10"]);
  expect([...strata]).toEqual([3, 2, -1, 1, 0, 3, 1]);
  expect(() => targetsOf(1, 1, Number.NaN)).toThrow(/1 distinct values/);
});

it("scores accuracy, loss, and macro-F1 over the classes that occur", () => {
  const scorer = targetsOf(0, 0, 0, 1, 2).scorer();
  for (const [row, predicted] of [0, 0, 1, 1].entries()) scorer.add(row, new Float32Array(3).with(predicted, Math.LN2));
  const { acc, macro_f1, loss } = scorer.scores();
  expect(acc).toBe(0.75);
  expect(macro_f1).toBeCloseTo((4 / 5 + 2 / 3) / 2, 12);
  expect(loss).toBeCloseTo((5 * Math.LN2) / 4, 6);
});

it("leaves ignored rows out of the loss and its share", () => {
  const { loss } = targetsOf(5, 7, 5);
  expect(loss(Int32Array.of(1, -1, 2))).toEqual({
    kind: "cross-entropy",
    classes: Int32Array.of(1, -1, 0),
    share: 0.5,
  });
  expect(loss(Int32Array.of(-1)).share).toBe(1);
});

const head = { kind: "classes" as const, names: ["a", "__proto__"] };

it("turns huge outputs into probabilities, under any class name", () => {
  expect(JSON.stringify(describeOutputs(head, Float32Array.of(-1e4, 1e4)))).toBe(
    '{"label":"__proto__","probabilities":{"a":0,"__proto__":1}}',
  );
  expect(describeOutputs(head, Float32Array.of(1e30, 1e30)).probabilities?.a).toBe(0.5);
});

it.each([Number.NaN, Infinity])("gives no label for an output of %d", (value) => {
  expect(describeOutputs(head, Float32Array.of(0, value))).toEqual({
    error: { code: "not-finite", detail: expect.any(String) },
  });
});
