import { expect, it } from "vitest";
import { traceModel } from "../../../src/engine/models/trace.js";
import { extrapolate } from "../../../src/planning/estimates/extrapolate.js";
import { modelShape, sketchBlocks, wholeSketch } from "../../../src/planning/estimates/model.js";
import type { DatasetFacts } from "../../../src/spec/defaults/look-up.js";
import type { TrainSpec } from "../../../src/spec/job-spec.js";
import type { DatasetReport } from "../../../src/spec/report.js";
import { factsOf } from "../defaults/reports.js";
import { specOf } from "../defaults/specs.js";

function withRelations(count: number): DatasetFacts {
  const facts = factsOf();
  const ends = { src: "node", dst: "node", inDegree: { mean: 1 }, columns: [] };
  for (let r = 0; r < count; r++) facts.report.relations.push({ ...ends, name: `r${r}`, count: 100 + 10 * r });
  return facts;
}

const trace = (spec: TrainSpec, report: DatasetReport) =>
  traceModel(spec.model, modelShape(spec, report), ({ weights, step, inference }) => ({
    weights,
    step: step(sketchBlocks(spec, [], report)).tensors,
    inference: inference(wholeSketch(report)).tensors,
  }));

it.each(["sage", "gat", "rgcn"])("gives a large %s the sizes that its whole trace has", (kind) => {
  const facts = withRelations(100);
  const spec = specOf({ model: { kind, layers: 8, hidden: 16 }, sampler: { kind: "full" } }, facts);
  const whole = trace(spec, facts.report);
  const found = extrapolate(spec, facts.report, trace);
  expect(found.weights).toBeCloseTo(whole.weights);
  expect(found.step / whole.step).toBeCloseTo(1, 1);
  expect(found.inference / whole.inference).toBeCloseTo(1, 1);
});

it("traces a few hundred convolutions of a model that has half a million", () => {
  const facts = withRelations(4000);
  const spec = specOf({ model: { layers: 128, hidden: 16 }, sampler: { kind: "full" } }, facts);
  let traced = 0;
  const { convolutions } = extrapolate(spec, facts.report, ({ model }, { relations }) => {
    traced += model.layers * relations.length;
    return { convolutions: model.layers * relations.length };
  });
  expect(convolutions).toBe(128 * 4000);
  expect(traced).toBeLessThan(1000);
});
