import { expect, it } from "vitest";
import { overBudget } from "../../../src/jobs/predictor/budget.js";
import { Pace } from "../../../src/jobs/predictor/pace.js";
import { RequestQueue } from "../../../src/jobs/predictor/request-queue.js";
import { workloadOf } from "../../../src/jobs/predictor/workload.js";
import type { TrainSpec } from "../../../src/spec/job-spec.js";
import type { Question } from "../../../src/spec/prediction.js";

const ids = (length: number): string[] => Array.from({ length }, (_, i) => `${i}`);
const MODELS = {
  links: { task: { kind: "link-prediction" }, model: { kind: "sage" }, sampler: {} },
  timed: { task: { kind: "link-prediction" }, model: { kind: "sage" }, sampler: { order: "latest" } },
  shapes: { task: { kind: "graph-regression" }, model: { kind: "gin", cutoff: 5 }, sampler: {} },
};

it.each<[keyof typeof MODELS, Question, string, boolean]>([
  ["links", { nodes: ids(10), topK: 10 }, "short", true],
  ["links", { nodes: ids(10_000), topK: 10 }, "sliced", true],
  ["links", { nodes: ids(1), add: { nodes: [{ id: "new" }] } }, "short", false],
  ["links", { nodes: ids(1), add: { nodes: ids(5000).map((id) => ({ id })) } }, "blocking", false],
  ["links", { nodes: ids(1), explain: {} }, "blocking", false],
  ["timed", { nodes: ids(1), topK: 10 }, "short", false],
  ["timed", { nodes: ids(1), topK: 10, asOf: 5 }, "blocking", false],
  ["shapes", { smiles: ["C"] }, "short", false],
  ["shapes", { smiles: ids(100) }, "blocking", false],
])("tells the work of %s question %#, and slices only lookups by the clock", (name, question, kind, isTimed) => {
  const workload = workloadOf({ spec: MODELS[name] as TrainSpec, classes: [], bytes: 0 }, question);
  expect([workload.kind, workload.slicing === "timed"]).toEqual([kind, isTimed]);
});

it("keeps small models and one large one of any size, and then what fits", () => {
  const evicted = (...sizes: number[]): number[] =>
    overBudget(
      sizes.map((bytes) => ({ bytes, isSmall: bytes < 10 })),
      100,
    ).map(({ bytes }) => bytes);
  expect(evicted(5, 113, 6)).toEqual([]);
  expect(evicted(99, 5)).toEqual([]);
  expect(evicted(113, 114, 5)).toEqual([114]);
  expect(evicted(40, 70, 50, 5)).toEqual([70]);
});

it("sizes slices to a moment, unless a call's fixed cost would then be most of the work", () => {
  function settled(fixedMs: number, itemMs: number): Pace {
    const pace = new Pace();
    for (let i = 0; i < 100; i++) pace.record(pace.nextSize, fixedMs + itemMs * pace.nextSize);
    return pace;
  }
  expect(settled(0, 0.125).nextSize).toBe(15 / 0.125);
  expect(settled(50, 1).nextSize).toBeGreaterThan(50);
  expect(settled(0, 0.125).timeFor(8000)).toBeCloseTo(1000);
});

it("refuses at once what its pace shows cannot be done in time", () => {
  const queue = new RequestQueue(16, 300);
  const ticket = queue.enter("long");
  queue.checkPace(ticket, 200_000);
  expect(() => queue.checkPace(ticket, 2_400_000)).toThrow(/300 seconds.*about 2400 more.*inference job/);
  ticket.end();
});
