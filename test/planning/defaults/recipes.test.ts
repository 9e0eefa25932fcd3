import { expect, it } from "vitest";
import { column, factsOf, LABEL } from "./reports.js";
import { refusal, specOf } from "./specs.js";

const WORDS = [column("words", { type: "vector", width: 1000 })];
const TABLE = [column("age"), column("income")];

function graph(columns, likeness: number, train: number, count = 10_000) {
  const label = { ...LABEL, likeness: { value: likeness, pairs: 1000 } };
  const facts = factsOf({ count, split: { train, val: 2000, test: 2000 }, columns: [...columns, label] });
  const inDegree = { min: 1, median: 4, mean: 4, max: 9 };
  facts.report.relations = [
    { src: "node", name: "edge", dst: "node", reverse: "edge", count: 4 * count, inDegree, columns: [] },
  ];
  return facts;
}

const outline = ({ model, sampler }): string =>
  `${model.kind} ${model.layers}${model.residual ? " residual" : ""} ${sampler.kind}`;

it.each([
  ["few labels and words", graph(WORDS, 0.7, 200), "appnp 10 full"],
  ["few labels, words and unlike neighbours", graph(WORDS, -0.3, 200), "sage 2 neighbor"],
  ["few labels and words on a large graph", graph(WORDS, 0.7, 200, 1e6), "sage 2 neighbor"],
  ["many labels, words and alike neighbours", graph(WORDS, 0.7, 5000), "sage 2 neighbor"],
  ["many labels, words and unrelated neighbours", graph(WORDS, 0, 5000), "sage 4 residual full"],
  ["a table", graph(TABLE, 0.7, 5000), "sage 8 residual full"],
  ["a large table", graph(TABLE, 0.7, 5e5, 1e6), "sage 3 residual neighbor"],
  ["a table with few labels", graph(TABLE, 0.7, 200), "sage 2 neighbor"],
])("chooses the model for %s", (_, facts, expected) => {
  expect(outline(specOf({}, facts))).toBe(expected);
});

it.each([
  [{ model: { kind: "sage" } }, "sage 2 neighbor"],
  [{ sampler: { fanouts: [5, 5] } }, "sage 2 neighbor"],
  [{ runtime: { ranks: 2 } }, "sage 2 neighbor"],
  [{ sampler: { batchSize: 64 } }, "sage 2 neighbor"],
  [{ stop: { epochs: 10 } }, "sage 2 neighbor"],
  [{ model: { layers: 3 } }, "sage 3 residual full"],
  [{ model: { residual: false } }, "sage 8 full"],
])("lets %j overrule it", (request, expected) => {
  expect(outline(specOf(request, graph(TABLE, 0.7, 5000)))).toBe(expected);
});

it("spreads residuals only where neighbours are alike and no kind is named", () => {
  const spreads = (request, likeness: number) => specOf(request, graph(TABLE, likeness, 5000)).task.spreadResiduals;
  expect([spreads({}, 0.7), spreads({}, 0)]).toEqual([true, undefined]);
  expect([spreads({ model: { kind: "sage" } }, 0.7), spreads({ task: { spreadResiduals: false } }, 0.7)]).toEqual([
    undefined,
    false,
  ]);
});

it("refuses what the sampler or the task cannot do", () => {
  const facts = graph(TABLE, 0.7, 5000);
  expect(() => specOf({ sampler: { kind: "gas" }, optimizer: { averageSteps: 9 } }, facts)).toThrow(
    refusal("inapplicable-option", "/optimizer/averageSteps", "histories"),
  );
  expect(() => specOf({ features: { clip: 2 } }, facts)).toThrow(
    refusal("inapplicable-option", "/features/clip", "subgraph"),
  );
});

it("keeps a target score an accuracy, and lets a deep model of a large graph use histories", () => {
  const metric = (request) => specOf(request, graph(TABLE, 0.7, 5000)).task.metric;
  expect([metric({}), metric({ stop: { target: 0.8 } })]).toEqual(["loss", "acc"]);
  expect(outline(specOf({ model: { layers: 6 } }, graph(TABLE, 0.7, 5e5, 1e6)))).toBe("sage 6 gas");
});
