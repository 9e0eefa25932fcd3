// What a search plans, with made-up outcomes in place of training.
import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { isHopeless } from "../../src/planning/search/pruning.js";
import { resolveSearchSpec } from "../../src/planning/search/resolve.js";
import { type Assignment, nextTrial } from "../../src/planning/search/schedule.js";
import { bestSettings, type Curve, type Finished, type Proposal } from "../../src/planning/search/trials.js";
import type { TrainRequest } from "../../src/spec/job-request.js";
import { communities } from "../jobs/runs/in-process.js";

const { report } = await communities();
const plan = (request: Partial<TrainRequest>) =>
  resolveSearchSpec(
    { dataset: "d", seed: 1, search: {}, task: { metric: "acc" }, ...request },
    { id: "ds_1", name: "d", report },
  ).spec;

function ended(proposal: Proposal, acc: number, { loss = 1 - acc, seconds = 1, validationCount = 1e6 } = {}): Finished {
  const run = {
    steps: 9,
    epochs: 9,
    curve: [],
    validationCount,
    setupSeconds: 0,
    validationSeconds: 0.1,
    secondsToBest: seconds,
  };
  return { ...proposal, status: "succeeded", val: { acc, loss }, seconds, run };
}

/** A dropout of 0.3 and a learning rate of 0.02 are the best. */
const scoreOf = ({ spec: { model, optimizer } }: Proposal): number =>
  0.9 - Math.abs(Number(model.dropout) - 0.3) / 2 - Math.abs(Math.log10(optimizer.learningRate / 0.02)) / 10;

/** Runs `width` trials at once. `pick` says which of the running ones ends next, and each takes `seconds` unless it is cut short. */
function simulate(
  request: Partial<TrainRequest>,
  { width = 1, pick = (_count: number): number => 0, seconds = 1, memoryBytes = 2 ** 36 } = {},
) {
  const job = plan(request);
  const proposed: Proposal[] = [];
  const finished: Finished[] = [];
  const running: Assignment[] = [];
  const started: (Assignment & { at: number })[] = [];
  for (let at = 0; ; ) {
    while (running.length < width) {
      const numbers = running.map(({ proposal }) => proposal.number);
      const next = nextTrial({
        job,
        report,
        proposed,
        finished,
        memoryBytes,
        running: numbers,
        elapsedSeconds: at,
        trainCount: 1e6,
      });
      if (!next) break;
      proposed.push(next.proposal);
      running.push(next);
      started.push({ ...next, at });
    }
    if (running.length === 0) return { proposed, finished, started, seconds: at };
    const [{ proposal, seconds: most = Infinity }] = running.splice(pick(running.length), 1);
    at += Math.min(seconds, most);
    finished.push(ended(proposal, scoreOf(proposal), { seconds: Math.min(seconds, most) }));
  }
}

const SPACE = {
  "model.dropout": [0, 0.1, 0.2, 0.3, 0.5, 0.7],
  "optimizer.learningRate": { min: 1e-4, max: 0.1, log: true },
};

describe("a request with search", () => {
  it("becomes a spec that plans to itself", () => {
    const spec = plan({ model: { hidden: 8 } });
    expect(spec).toMatchObject({ ensemble: 5, search: { trials: 20, fixed: ["task.metric", "model.hidden"] } });
    expect(plan(spec)).toEqual(spec);
  });

  it.each<[Partial<TrainRequest>, RegExp]>([
    [{ search: { space: { "model.hiden": [8] } } }, /Did you mean "model.hidden"/],
    [{ search: { space: { "split.seed": [1] } } }, /cannot vary "split.seed"/],
    [{ search: { space: { "model.hidden": [8, "wide"] } } }, /model.hidden cannot be "wide"/],
    [{ search: { space: { "model.dropout": { min: 0, max: 1 } } } }, /model.dropout cannot be 1/],
    [{ search: { space: { "optimizer.weightDecay": { min: 0, max: 1, log: true } } } }, /0 < min < max/],
    [{ search: { space: { "model.hidden": [8] } }, model: { hidden: 4 } }, /The request gives model.hidden/],
    [{ search: { space: { "model.heads": [2] } }, model: { kind: "gcn" } }, /No trial can have model.heads 2/],
    [{ task: { kind: "link-prediction" }, ensemble: 2 }, /models of links cannot be averaged/],
    [{ search: { space: { "task.temperature": [0.1] } } }, /cannot vary "task.temperature"/],
    [{ runtime: { ranks: 2 } }, /runtime.ranks/],
    [{ from: "m" }, /"from"/],
    [{ split: { kind: "random", val: { count: 0 } } }, /validation part/],
  ])("is refused with %j", (request, message) => {
    expect(() => plan(request)).toThrow(
      expect.objectContaining({ status: 422, message: expect.stringMatching(message) }),
    );
  });
});

describe("proposals", () => {
  it("lie in the space, and climb to a planted best", () => {
    const { proposed } = simulate({ search: { trials: 40, space: SPACE } });
    for (const { spec } of proposed) {
      expect(SPACE["model.dropout"]).toContain(spec.model.dropout);
      expect(spec.optimizer.learningRate).toBeGreaterThanOrEqual(1e-4);
      expect(spec.optimizer.learningRate).toBeLessThanOrEqual(0.1);
    }
    expect(Math.max(...proposed.map(scoreOf))).toBeGreaterThan(0.89);
  });

  it("do not depend on how many trials run at once, or on the order in which they end", () => {
    const request = { search: { trials: 12, space: SPACE } };
    const { proposed } = simulate(request);
    const property = fc.property(fc.integer({ min: 2, max: 8 }), fc.infiniteStream(fc.nat()), (width, picks) => {
      expect(simulate(request, { width, pick: (count) => picks.next().value % count }).proposed).toEqual(proposed);
    });
    fc.assert(property, { seed: 1, numRuns: 5 });
  });

  it("try each kind of model with the options that it takes, and skip what does not fit in memory", () => {
    const space = {
      "model.kind": ["gcn", "gat"],
      "model.heads": [1, 2],
      "model.hidden": [4, 16_384],
      "model.layers": [3],
    };
    const { proposed } = simulate({ search: { space } }, { memoryBytes: 2 ** 30 });
    const tried = proposed.map(({ spec: { model } }) => `${model.kind} ${model.heads} ${model.hidden}`);
    expect(tried.sort()).toEqual(["gat 1 4", "gat 2 4", "gcn undefined 4"]);
  });
});

describe("a budget of seconds", () => {
  it("ends with more seeds of the best settings, and leaves time for the final scores", () => {
    const { started, finished, seconds } = simulate(
      { search: { seconds: 90, space: SPACE }, ensemble: 3 },
      { seconds: 5 },
    );
    const seeds = started.filter(({ proposal }) => proposal.repeats);
    const best = finished.filter(({ repeats }) => !repeats).reduce((a, b) => (b.val.acc > a.val.acc ? b : a));
    expect(seeds[0].at).toBe(60);
    expect(seeds.filter(({ proposal }) => proposal.repeats === best.number)).toHaveLength(2);
    expect(new Set(seeds.map(({ proposal }) => proposal.spec.seed)).size).toBe(seeds.length);
    expect(seconds).toBe(85);
  });

  it("is not eaten by one endless trial", () => {
    const { started, seconds } = simulate(
      { search: { seconds: 120, space: SPACE }, ensemble: 1 },
      { seconds: Infinity },
    );
    expect(started[0].seconds).toBe(90);
    expect(started[1].seconds).toBeGreaterThan(20);
    expect(seconds).toBeLessThan(120);
  });
});

it("gives a near tie to the lower loss only where the validation part is small", () => {
  const spec = plan({});
  const winner = (validationCount: number): number =>
    bestSettings(
      [
        ended({ number: 1, changes: {}, spec }, 0.81, { loss: 0.9, validationCount }),
        ended({ number: 2, changes: {}, spec }, 0.8, { loss: 0.6, validationCount }),
      ],
      "acc",
    )[0].number;
  expect([winner(100), winner(100_000)]).toEqual([2, 1]);
});

it("prunes a trial that is behind and flat, but not one that is deep, rising or ahead", () => {
  const curveOf = (...merits: number[]): Curve => merits.map((merit, i) => [10 * 2 ** i, merit]);
  const rivals = { curves: [0.8, 0.82, 0.84].map((merit) => curveOf(0.7, 0.75, merit, 0.9)), goal: 0.89 };
  const flat = curveOf(0.6, 0.7, 0.71);
  expect(isHopeless(flat, 80, 2, rivals)).toBe(true);
  expect(isHopeless(flat, 80, 10, rivals)).toBe(false);
  expect(isHopeless(curveOf(0.5, 0.5, 0.71), 80, 2, rivals)).toBe(false);
  expect(isHopeless(curveOf(0.83, 0.83, 0.83), 80, 2, rivals)).toBe(false);
});
