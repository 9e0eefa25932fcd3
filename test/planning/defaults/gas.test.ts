import { expect, it } from "vitest";
import { estimateJob } from "../../../src/planning/estimate.js";
import { resolveProfileSpec } from "../../../src/planning/profile.js";
import { resolveTrainSpec } from "../../../src/planning/train.js";
import type { SamplerRequest } from "../../../src/spec/requests/sampler.js";
import { factsOf } from "./reports.js";
import { LARGE, refusal, specOf, typed } from "./specs.js";

const features = { columns: ["age"] };

it.each<[SamplerRequest, number, number]>([
  [{ kind: "gas" }, 8, 2],
  [{ parts: 40 }, 40, 10],
  [{ poolSize: 2 }, 8, 2],
  [{ bufferSize: 500 }, 8, 2],
  [{ parts: 3, batchSize: 1024 }, 3, 3],
])("cuts a small graph under %j into %i parts, %i a batch", (sampler, parts, batchSize) => {
  expect(specOf({ sampler }).sampler).toEqual({ ...sampler, kind: "gas", parts, batchSize, dropLast: false });
});

it("takes a large graph one part of 2,000 nodes at a time", () => {
  expect(specOf({ sampler: { kind: "gas" } }, LARGE).sampler).toMatchObject({ parts: 120, batchSize: 1 });
});

it("caps the parts at the nodes, with a warning if they were asked for", () => {
  const facts = factsOf({ count: 12, split: undefined });
  const { spec, warnings } = resolveTrainSpec({ dataset: "d", features, sampler: { parts: 40, batchSize: 20 } }, facts);
  expect(spec.sampler).toMatchObject({ parts: 12, batchSize: 12 });
  expect(warnings).toEqual([expect.stringContaining("is 40 and the graph has 12 nodes")]);
  const tiny = factsOf({ count: 5, split: undefined });
  expect(resolveTrainSpec({ dataset: "d", features, sampler: { kind: "gas" } }, tiny)).toMatchObject({
    spec: { sampler: { parts: 5 } },
    warnings: [],
  });
});

it("turns a batch of seeds into parts when it was not asked for", () => {
  const request = { dataset: "d", features, model: { layers: 8 }, sampler: { batchSize: 1000 } };
  const { spec, warnings } = resolveTrainSpec(request, LARGE);
  expect(spec.sampler).toMatchObject({ kind: "gas", batchSize: 2 });
  expect(warnings).toEqual([expect.stringContaining("1000 seeds became 2 of 120 parts")]);
});

it.each<SamplerRequest>([{ dropLast: true }, { prob: "w" }, { mask: "w" }, { vertexLimit: 9 }, { fanouts: [5] }])(
  "refuses %j",
  (option) => {
    const expected = refusal("inapplicable-option", `/sampler/${Object.keys(option)[0]}`, '"gas" sampler');
    expect(() => specOf({ sampler: { parts: 4, ...option } })).toThrow(expected);
  },
);

it("keeps its options from other samplers", () => {
  const expected = refusal("inapplicable-option", "/sampler/parts", 'sampler.kind to "gas"');
  expect(() => specOf({ sampler: { kind: "full", parts: 4 } })).toThrow(expected);
});

it("refuses a graph of several node types", () => {
  const expected = refusal("several-node-types", "/sampler/kind", "this one has 2");
  expect(() => specOf({ sampler: { kind: "gas" } }, typed(factsOf()))).toThrow(expected);
});

it("counts an epoch's steps in parts", () => {
  const spec = specOf({ sampler: { parts: 39, batchSize: 10 } });
  expect(spec.stop).toEqual({ epochs: 250, patience: 13 });
  expect(estimateJob(spec, factsOf()).stepsPerEpoch).toBe(4);
});

it("can be profiled", () => {
  const facts = factsOf({ count: 12, split: undefined });
  const { spec, warnings } = resolveProfileSpec({ type: "profile", dataset: "d", sampler: { parts: 40 } }, facts);
  expect(spec.sampler).toEqual({ kind: "gas", parts: 12, batchSize: 3, dropLast: false });
  expect(warnings).toEqual([expect.stringContaining("12 nodes")]);
  expect(estimateJob(spec, facts).stepsPerEpoch).toBe(4);
});
