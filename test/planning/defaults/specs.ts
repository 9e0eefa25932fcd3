import { expect } from "vitest";
import { check } from "../../../src/api/validation.js";
import { expandTrainPreset } from "../../../src/planning/presets.js";
import { resolveTrainSpec } from "../../../src/planning/train.js";
import type { DatasetFacts } from "../../../src/spec/defaults/look-up.js";
import { TrainRequest } from "../../../src/spec/job-request.js";
import type { TrainSpec } from "../../../src/spec/job-spec.js";
import { factsOf } from "./reports.js";

export const LARGE = factsOf({ count: 240_000, split: { train: 60_000, val: 1000, test: 1000 } });

export function typed(facts: DatasetFacts): DatasetFacts {
  const nodeTypes = [...facts.report.nodeTypes, { name: "author", count: 9, columns: [] }];
  return { ...facts, report: { ...facts.report, nodeTypes } };
}

/** Also checks that the spec is a valid request that resolves to itself. */
export function specOf(request: Partial<TrainRequest>, facts = factsOf()): TrainSpec {
  const resolve = (full: TrainRequest): TrainSpec =>
    resolveTrainSpec(expandTrainPreset(full, facts.report), facts).spec;
  const spec = resolve({ dataset: "d", ...request });
  expect(resolve(check(TrainRequest, spec))).toEqual(spec);
  return spec;
}

export const refusal = (code: string, pointer: string, words: string): Error =>
  expect.objectContaining({ status: 422, code, errors: [{ pointer, detail: expect.stringContaining(words) }] });
