import { expect, it } from "vitest";
import { check } from "../../src/api/validation.js";
import { resolveTrainSpec } from "../../src/spec/defaults/train.js";
import { TrainRequest } from "../../src/spec/job-request.js";
import type { TrainSpec } from "../../src/spec/job-spec.js";
import { expandProfilePreset, expandTrainPreset } from "../../src/spec/presets.js";
import { factsOf } from "./defaults/reports.js";

function specOf(request: Partial<TrainRequest>): TrainSpec {
  const facts = factsOf();
  const resolve = (full: TrainRequest): TrainSpec =>
    resolveTrainSpec(expandTrainPreset(full, facts.report), facts).spec;
  const spec = resolve({ dataset: "d", ...request });
  expect(resolve(check(TrainRequest, spec))).toEqual(spec);
  return spec;
}

it("pins what the automatic defaults would otherwise choose", () => {
  expect(specOf({ preset: "labor" })).toMatchObject({
    model: { layers: 3, hidden: 256 },
    sampler: { kind: "labor", fanouts: [10, 10, 10], dropLast: true },
    optimizer: { learningRate: 0.001, weightDecay: 0 },
    stop: { epochs: 1000, patience: 10, target: 1 },
  });
});

it("gives way field by field, and to any limit", () => {
  const spec = specOf({ preset: "graphbolt", model: { hidden: 8 }, sampler: { batchSize: 7 }, stop: { steps: 5 } });
  expect(spec).toMatchObject({ model: { hidden: 8, layers: 3 }, sampler: { batchSize: 7, fanouts: [5, 10, 15] } });
  expect(spec.stop).toEqual({ steps: 5, patience: null });
});

it("fits layers and fanouts to each other", () => {
  expect(specOf({ preset: "graphbolt", model: { layers: 2 } }).sampler.fanouts).toEqual([10, 15]);
  expect(specOf({ preset: "graphbolt", model: { layers: 4 } }).sampler.fanouts).toEqual([5, 5, 10, 15]);
  expect(specOf({ preset: "graphbolt", sampler: { fanouts: [3] } }).model.layers).toBe(1);
});

it("keeps only the options that another sampler reads", () => {
  const ladies = { kind: "ladies", budgets: [16_000, 11_000, 5000], batchSize: 1024, dropLast: true };
  expect(specOf({ preset: "labor", sampler: { kind: "ladies" } }).sampler).toEqual(ladies);
  expect(specOf({ preset: "labor", sampler: { kind: "full" } }).sampler).toMatchObject({ batchSize: 140 });
  const request = { type: "profile", dataset: "d", preset: "labor", sampler: { kind: "ladies" } } as const;
  expect(expandProfilePreset(request)).toEqual({ ...request, sampler: ladies });
});

it("sets no target accuracy for another score", () => {
  expect(specOf({ preset: "labor", task: { metric: "loss" } }).stop.target).toBeUndefined();
});
