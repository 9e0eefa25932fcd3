import { expect, it } from "vitest";
import { layersOf, resolveSampler } from "../../../src/engine/samplers/defaults.js";
import type { SamplerRequest } from "../../../src/spec/requests/sampler.js";
import { column, factsOf } from "./reports.js";

const COLUMNS = [
  column("weight"),
  column("rating", { missing: 2 }),
  column("place", { type: "vector", width: 3 }),
  column("colour", { type: "category" }),
];

/** On a graph like Cora, unless told otherwise. */
function resolve(request: SamplerRequest, { count = 2708, mean = 3.9, trainCount = 2000 } = {}) {
  const inDegree = { min: 1, median: mean, mean, max: 1000 };
  const relations = [{ src: "node", name: "edge", dst: "node", count: count * mean, inDegree, columns: COLUMNS }];
  const report = { ...factsOf({ count }).report, relations };
  return resolveSampler(request, { layers: layersOf(request) ?? 3, trainCount, report });
}

it.each<[string, SamplerRequest, { count?: number; mean?: number }]>([
  ["neighbor", {}, {}],
  ["labor", {}, { count: 245_000, mean: 50 }],
  ["neighbor", { batchSize: 4 }, { count: 245_000, mean: 50 }],
  ["neighbor", { fanouts: [25, 10] }, { mean: 50 }],
  ["neighbor", { fanouts: [-1, -1] }, { mean: 50 }],
  ["neighbor", { prob: "weight" }, { mean: 50 }],
  ["labor", { layerDependency: false }, {}],
  ["poisson-ladies", { budgets: [9, 9] }, {}],
])("chooses %s for %j on %j", (kind, request, graph) => {
  expect(resolve(request, graph).kind).toBe(kind);
});

it.each<[SamplerRequest, SamplerRequest]>([
  [{ kind: "labor" }, { fanouts: [10, 10, 10], importanceSampling: 0, layerDependency: false, batchDependency: 1 }],
  [{ kind: "ladies" }, { budgets: [16_000, 11_000, 5000], batchSize: 1024, dropLast: false }],
  [{ kind: "ladies", batchSize: 256 }, { budgets: [4000, 2750, 1250] }],
  [{ kind: "full" }, { batchSize: 2000 }],
  [{ vertexLimit: 9000 }, { dropLast: true }],
  [{ vertexLimit: 9000, dropLast: false }, { dropLast: false }],
])("fills in %j, as a request that resolves to itself", (request, filled) => {
  const spec = resolve(request);
  expect(spec).toMatchObject({ ...request, ...filled });
  expect(resolve(spec)).toEqual(spec);
});

it.each<[string, string, string, SamplerRequest]>([
  ["inapplicable-option", "fanouts", '"neighbor" or "labor"', { kind: "ladies", fanouts: [5] }],
  ["inapplicable-option", "budgets", '"neighbor" sampler', { fanouts: [5], budgets: [5] }],
  ["inapplicable-option", "batchDependency", '"labor"', { kind: "neighbor", batchDependency: 4 }],
  ["inapplicable-option", "vertexLimit", '"poisson-ladies" sampler', { budgets: [5], vertexLimit: 9 }],
  ["inapplicable-option", "vertexLimit", '"full" sampler', { kind: "full", vertexLimit: 9 }],
  ["inapplicable-option", "mask", '"full" sampler', { kind: "full", mask: "weight" }],
  ["conflicting-options", "mask", "Keep one", { prob: "weight", mask: "weight" }],
  ["unknown-column", "prob", 'Did you mean "weight"?', { prob: "wieght" }],
  ["invalid-edge-weight", "prob", "blank for 2", { prob: "rating" }],
  ["invalid-edge-weight", "prob", "is a vector", { prob: "place" }],
  ["invalid-edge-weight", "mask", "is a category", { mask: "colour" }],
])("refuses with %s at %s: %s", (code, option, words, request) => {
  const errors = [{ pointer: `/sampler/${option}`, detail: expect.stringContaining(words) }];
  expect(() => resolve(request)).toThrow(expect.objectContaining({ code, errors }));
});

it("wants a budget for each layer", () => {
  const facts = { layers: 2, trainCount: 9, report: factsOf().report };
  expect(() => resolveSampler({ budgets: [5] }, facts)).toThrow(expect.objectContaining({ code: "budgets-mismatch" }));
});
