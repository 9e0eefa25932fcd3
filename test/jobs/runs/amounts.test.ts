// Regressions of amounts with many zeros and a long tail.
import { expect, it } from "vitest";
import { inOwnUnit, type ValuesHead } from "../../../src/engine/targets/head.js";
import { tweedie } from "../../../src/engine/tensor/scalar.js";
import { resolveInheritedSpec } from "../../../src/planning/inherited.js";
import { sum } from "../../../src/spec/sums.js";
import { imported } from "../../datasets/uploads.js";
import { column, factsOf } from "../../planning/defaults/reports.js";
import { refusal, specOf } from "../../planning/defaults/specs.js";
import { ask } from "./events.js";
import { trained } from "./in-process.js";

const COUNT = 1200;
const IDS = Array.from({ length: COUNT }, (_, v) => `n${v}`);
/** A fifth of each group spends: 10 in the even group and 500 in the odd one. The means are 2 and 100. */
const spendOf = (v: number): number => (v % 5 > 0 ? 0 : v % 2 ? 500 : 10);

async function customers(spend = spendOf) {
  const rows = IDS.map((id, v) => `${id},${v % 2},${spend(v)},${spend(v)},${v < 1000 ? "train" : "val"}`);
  const dataset = await imported({ nodes: ["id,odd,spend,label,split", ...rows].join("\n"), edges: "src,dst\nn0,n2" });
  return { ...dataset, source: {} };
}

async function answers(dataset, task = {}) {
  const model = { kind: "mlp", hidden: 8, dropout: 0 };
  const request = {
    task: { kind: "node-regression", target: "spend", ...task },
    model,
    sampler: { batchSize: 1000 },
    stop: { steps: 150 },
  };
  const run = await trained(dataset, request);
  const values: number[] = ask(run, dataset, { nodes: IDS }).map((answer) => answer.values.spend);
  return { loss: run.spec.task.loss, values };
}

it("has the Tweedie deviance of power 1.5", () => {
  const deviance = (y: number, mu: number, p = 1.5): number =>
    2 * (y ** (2 - p) / ((1 - p) * (2 - p)) - (y * mu ** (1 - p)) / (1 - p) + mu ** (2 - p) / (2 - p));
  for (const y of [0, 0.2, 1, 300])
    for (const mu of [0.1, 1, 50]) expect(tweedie(Math.log(mu), y).loss).toBeCloseTo(deviance(y, mu), 9);
});

it("bounds the slope and the answer, however far off an output is", () => {
  expect(tweedie(-500, 1e6).slope).toBeCloseTo(2 * (10 - 1e6 / 10), 4);
  expect(tweedie(500, 0).slope).toBeCloseTo(200, 6);
  const head: ValuesHead = { kind: "values", names: ["y"], mean: [5], deviation: [9], ceilings: [80] };
  expect([-1000, 0, 1000].map((output) => inOwnUnit(head, 0, output))).toEqual([0, 5, 80]);
});

it("predicts each group's mean by default, and its median for the metric mae", async () => {
  const dataset = await customers();
  // The mean is 51, and the mean square 25,010. A label is stored as a category.
  const amounts = { zeros: 0.8, variation: expect.closeTo(Math.sqrt(25_010 - 51 ** 2) / 51, 3) };
  expect(dataset.report.nodeTypes[0].columns.slice(1)).toMatchObject([{ amounts }, { amounts }]);
  const { loss, values } = await answers(dataset);
  expect(loss).toBe("tweedie");
  expect(Math.abs(Math.log(values[4] / 2))).toBeLessThan(0.5);
  expect(sum(values) / (51 * COUNT)).toBeCloseTo(1, 1);
  const medians = await answers(dataset, { metric: "mae" });
  expect(medians.loss).toBe("absolute");
  expect(Math.abs(medians.values[5])).toBeLessThan(5);
});

it("trains through a whale, and refuses a negative target", async () => {
  const { values } = await answers(await customers((v) => (v === 7 ? 1e12 : spendOf(v))), { loss: "tweedie" });
  expect(values.every((value) => value >= 0 && value < 1e11)).toBe(true);
  const refunded = await customers((v) => (v === 7 ? -2.5 : spendOf(v)));
  await expect(answers(refunded, { loss: "tweedie" })).rejects.toEqual(
    refusal("unusable-target", "/task/loss", "-2.5"),
  );
});

const FACTS = factsOf({
  columns: [
    column("age"),
    column("label", { type: "category", distinct: 3 }),
    column("spend", { numbers: "fractions", amounts: { zeros: 0.6, variation: 1.5 } }),
    column("views", { numbers: "integers", amounts: { zeros: 0.2, variation: 4 } }),
    column("price", { numbers: "fractions", amounts: { zeros: 0, variation: 4 } }),
    column("height", { numbers: "fractions", amounts: { zeros: 0, variation: 0.1 } }),
    column("profit", { numbers: "fractions" }),
  ],
});

it.each([
  [{ target: "spend" }, "tweedie"],
  [{ target: ["spend", "views"] }, "tweedie"],
  [{ target: ["spend", "profit"] }, "squared"],
  [{ target: "height" }, "squared"],
  [{ target: "price" }, "squared"],
  [{ target: "spend", metric: "mae" }, "absolute"],
  [{ target: "spend", loss: "squared" }, "squared"],
  [{ target: "label" }, undefined],
])("chooses the loss of %j", (task, loss) => {
  expect(specOf({ task }, FACTS).task.loss).toBe(loss);
});

it("keeps the squared loss of a stored model that names none", () => {
  const spec = specOf({ task: { target: "spend" } }, FACTS);
  delete spec.task.loss;
  const parent = { id: "m", name: "m", version: 1, spec };
  expect(resolveInheritedSpec({ dataset: "d" }, parent, FACTS).spec.task.loss).toBe("squared");
});

it.each([
  { kind: "node-classification", loss: "tweedie" },
  { kind: "node-regression", target: "spend", loss: "bce" },
  { kind: "link-prediction", loss: "squared" },
])("refuses the loss of %j", (task) => {
  expect(() => specOf({ task }, FACTS)).toThrow(refusal("inapplicable-option", "/task/loss", task.loss));
});
