import { expect, it } from "vitest";
import type { SamplerRequest } from "../../../src/spec/requests/sampler.js";
import type { ModelRequest } from "../../../src/spec/requests/training.js";
import { LARGE, refusal, specOf, typed } from "./specs.js";

it.each<[ModelRequest, ModelRequest]>([
  [{ kind: "gcn" }, {}],
  [{ kind: "gin", dropInput: true }, {}],
  [{ kind: "mlp" }, {}],
  [{ kind: "pna" }, { hidden: 64 }],
  [{ kind: "gat" }, { hidden: 16, heads: 8, outputHeads: 1 }],
  [{ kind: "gat", heads: 2, outputHeads: 3 }, { hidden: 64 }],
  [{ kind: "appnp" }, { layers: 10, hidden: 64, alpha: 0.1 }],
  [{ kind: "gcnii" }, { hidden: 64, alpha: 0.1, theta: 0.5, sharedWeights: true }],
  [{ kind: "gcnii", hidden: 5, alpha: 0, theta: 1, sharedWeights: false }, {}],
])("fills in %j with its own options and no others", (model, own) => {
  expect(specOf({ model }).model).toEqual({
    layers: 2,
    hidden: 128,
    dropout: 0.5,
    dropInput: false,
    residual: false,
    ...own,
    ...model,
  });
});

it("widens models that have many training nodes", () => {
  const kinds = ["gcn", "gat", "appnp", "gcnii", "pna"] as const;
  expect(kinds.map((kind) => specOf({ model: { kind } }, LARGE).model.hidden)).toEqual([256, 32, 256, 256, 128]);
});

it.each<[number, SamplerRequest]>([
  [10, { kind: "full" }],
  [10, { kind: "gas" }],
  [10, { parts: 4 }],
  [2, { kind: "labor" }],
  [2, { vertexLimit: 900 }],
  [3, { fanouts: [5, 5, 5] }],
])("gives APPNP %i layers under %j", (layers, sampler) => {
  expect(specOf({ model: { kind: "appnp" }, sampler }).model.layers).toBe(layers);
});

it.each<[string, string, ModelRequest]>([
  ["heads", '"sage" model', { heads: 2 }],
  ["outputHeads", 'model.kind to "gat"', { kind: "gcn", outputHeads: 2 }],
  ["alpha", '"appnp" or "gcnii"', { kind: "gat", alpha: 0.2 }],
  ["theta", '"appnp" model', { kind: "appnp", theta: 1 }],
  ["sharedWeights", '"gcnii"', { kind: "mlp", sharedWeights: false }],
])("refuses %s where it is not read", (option, words, model) => {
  expect(() => specOf({ model })).toThrow(refusal("inapplicable-option", `/model/${option}`, words));
});

it("draws no neighbours for a deep model, unless asked to", () => {
  const model = { layers: 5 };
  expect(specOf({ model }).sampler.kind).toBe("full");
  expect(specOf({ model }, LARGE).sampler.kind).toBe("gas");
  expect(specOf({ model: { layers: 4 } }, LARGE).sampler.kind).toBe("neighbor");
  expect(specOf({ model }, typed(LARGE)).sampler.kind).toBe("neighbor");
  expect(specOf({ sampler: { fanouts: [2, 2, 2, 2, 2] } }, LARGE).sampler.kind).toBe("neighbor");
  expect(specOf({ model, sampler: { dropLast: true } }, LARGE).sampler.kind).toBe("neighbor");
});

it("draws none for an MLP of any depth", () => {
  const { sampler } = specOf({ model: { kind: "mlp", layers: 5 } }, LARGE);
  expect(sampler).toMatchObject({ kind: "neighbor", fanouts: [0, 0, 0, 0, 0] });
});
