// Conformal intervals and sets on planted data, and thresholds against a search of every cut.
import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { normal, uniform } from "../../../src/engine/random.js";
import { heedingUncertainty } from "../../../src/engine/serving/uncertainty.js";
import { Ranking } from "../../../src/engine/targets/ranking.js";
import { Scoreboard } from "../../../src/engine/targets/scoreboard.js";
import { examplesNeeded, keepScores, scoreLimit } from "../../../src/engine/targets/uncertainty/conformal.js";
import { cutFor, frontier, goalWarnings } from "../../../src/engine/targets/uncertainty/cuts.js";
import { covers, fitIntervals, intervalOf, tellsError } from "../../../src/engine/targets/uncertainty/intervals.js";
import { setOf, setScore } from "../../../src/engine/targets/uncertainty/sets.js";
import { targetsOf } from "./columns.js";

const range = (length: number, from = 0) => Array.from({ length }, (_, i) => from + i);
const share = (flags: boolean[]) => flags.filter(Boolean).length / flags.length;
const SIGNED = { target: "y", isNonNegative: false };

/** Predictions from 0 to 10, which miss by `noise` of them times a normal draw. */
const measured = (key: number, count: number, noise: (predicted: number) => number) =>
  range(count).map((i) => {
    const predicted = 10 * uniform(key, i);
    return { predicted, actual: predicted + noise(predicted) * normal(key + 1, i), side: 0 };
  });

/** Four classes, drawn by other probabilities than the stated ones. */
const classified = (key: number, count: number) =>
  range(count).map((i) => {
    const odds = range(4).map((c) => Math.exp(2 * normal(key, 4 * i + c)));
    const total = odds.reduce((a, b) => a + b);
    const noisy = odds.map((one, c) => Math.log(one) + 3 * normal(key + 1, 4 * i + c));
    const actual = noisy.indexOf(Math.max(...noisy));
    const truth = range(4).map((c) => Number(c === actual));
    return { probabilities: Float64Array.from(odds, (one) => one / total), actual, truth };
  });

describe("a conformal limit", () => {
  it("covers an example that is left out at least as often as asked, and hardly more", () => {
    const scores = fc.uniqueArray(fc.nat(999), { minLength: 2, maxLength: 40, size: "max" });
    const property = fc.property(
      scores,
      fc.integer({ min: 1, max: 99 }),
      fc.constantFrom(7, 1000),
      (all, percent, most) => {
        const limits = all.map((_, i) => scoreLimit(keepScores(all.toSpliced(i, 1), most), percent / 100));
        const isReachable = percent * all.length <= 100 * (all.length - 1);
        expect([limits[0] !== undefined, examplesNeeded(percent / 100) < all.length]).toEqual([
          isReachable,
          isReachable,
        ]);
        if (!isReachable) return;
        const covered = all.filter((score, i) => score <= limits[i]).length;
        const fewest = Math.ceil((percent * all.length) / 100);
        if (most >= all.length) expect(covered).toBe(fewest);
        else expect(covered).toBeGreaterThanOrEqual(fewest);
      },
    );
    fc.assert(property, { seed: 1 });
  });

  it("gives intervals and sets their level on exchangeable data", () => {
    const property = fc.property(fc.nat(1e6), fc.constantFrom(0.7, 0.9), fc.nat(3), (key, level, power) => {
      const values = measured(key, 4000, (predicted) => predicted ** power);
      const rule = fitIntervals(SIGNED, values.slice(0, 2000));
      const limit = scoreLimit(rule, level);
      const inside = values.slice(2000).map((one) => covers(intervalOf(rule, limit, one.predicted), one));
      const classes = classified(key, 4000);
      const scores = classes
        .slice(0, 2000)
        .map(({ probabilities, truth }) => setScore("classes", probabilities, truth));
      const setLimit = scoreLimit(keepScores(scores), level);
      const held = classes
        .slice(2000)
        .map((one) => setOf("classes", one.probabilities, setLimit, () => false).includes(one.actual));
      const deviation = Math.sqrt(level * (1 - level) * (1 / 1500 + 1 / 2000));
      for (const flags of [inside, held]) expect(Math.abs(share(flags) - level)).toBeLessThan(3.5 * deviation);
    });
    fc.assert(property, { seed: 1, numRuns: 6 });
  });
});

describe("an interval", () => {
  it("is as wide as the noise that was planted at its prediction", () => {
    const noise = (predicted: number) => 1 + predicted;
    const rule = fitIntervals(SIGNED, measured(3, 4000, noise));
    for (const predicted of [1, 5, 9, 14]) {
      const [low, high] = intervalOf(rule, scoreLimit(rule, 0.9), predicted);
      expect(Math.abs((high - low) / (2 * 1.645 * noise(predicted)) - 1)).toBeLessThan(0.25);
    }
  });

  it("ends at zero for amounts, and heeds bounds", () => {
    const rule = fitIntervals({ target: "y", isNonNegative: true }, []);
    expect([intervalOf(rule, 2, 1), intervalOf(rule, 2, -5)]).toEqual([
      [0, 3],
      [0, 2],
    ]);
    const above = (predicted: number) => ({ predicted, actual: 10, side: 1 });
    expect([tellsError(above(12)), tellsError(above(7))]).toEqual([false, true]);
    expect([covers([11, 13], above(12)), covers([5, 9], above(7))]).toEqual([true, false]);
  });
});

it("makes a set larger for a harder example, and never empty", () => {
  const set = (probabilities: number[], limit: number, kind: "classes" | "labels" = "classes", answer = -1) =>
    setOf(kind, Float64Array.from(probabilities), limit, (c) => c === answer);
  const tenth = Math.log(10);
  expect([set([0.03, 0.95, 0.02], tenth), set([0.3, 0.65, 0.05], tenth), set([0.3, 0.25, 0.45], tenth)]).toEqual([
    [1],
    [1, 0],
    [2, 0, 1],
  ]);
  expect([set([0.3, 0.25, 0.45], 0), set([0.95, 0.05], 0, "classes", 1)]).toEqual([[2], [0, 1]]);
  expect(set([0.2, 0.05, 0.9], tenth, "labels")).toEqual([2, 0]);
  expect(setScore("labels", Float64Array.of(0.1, 0.01, 0.9), [1, Number.NaN, 1])).toBeCloseTo(tenth, 12);
});

it("warns where the test part is harder than validation, and only there", () => {
  const assessed = (harder: number) => {
    const y = range(4500).map((i) => normal(5, i) * (i < 3000 ? 1 : harder));
    const [train, val, test] = [0, 1500, 3000].map((from) => Int32Array.from(range(1500, from)));
    const board = new Scoreboard(targetsOf("node-regression", { y }, [...train]), { train, val, test });
    board.settle(() => undefined);
    for (const part of ["val", "test"] as const) {
      const scorer = board.scorer(part);
      for (const row of board.split[part]) scorer.add(row, Float32Array.of(0));
    }
    return board.assess();
  };
  expect(assessed(1).warnings).toEqual([]);
  const { result, warnings } = assessed(2);
  // A normal draw lies within 1.645 / 2 deviations 59% of the time.
  expect(Math.abs(result.coverage.reached - 0.59)).toBeLessThan(0.08);
  expect(Math.abs(result.coverage.width - 2 * 1.645)).toBeLessThan(0.4);
  expect(warnings).toEqual([expect.stringContaining('intervals of "y" cover only')]);
});

it("finds the most recall at a precision, and the most precision at a recall", () => {
  const scores = fc.array(fc.integer({ min: -5, max: 5 }), { minLength: 1, maxLength: 15 });
  const property = fc.property(scores, scores, fc.integer({ min: 1, max: 10 }), (high, low, tenths) => {
    const ranking = new Ranking();
    for (const score of high) ranking.add(score, true);
    for (const score of low) ranking.add(score, false);
    const cuts = frontier(ranking.cuts());
    const ratesAt = (margin: number) => {
      const [hits, misses] = [high, low].map((side) => side.filter((score) => score >= margin).length);
      return { precision: hits / (hits + misses), recall: hits / high.length };
    };
    for (const [wanted, other] of [
      ["precision", "recall"],
      ["recall", "precision"],
    ]) {
      const goal = { [wanted]: tenths / 10 };
      const enough = high.map(ratesAt).filter((rates) => rates[wanted] >= tenths / 10);
      const cut = cutFor(cuts, goal);
      expect(goalWarnings(cuts, goal).join().includes("No threshold")).toBe(enough.length === 0);
      if (enough.length === 0) continue;
      expect(ratesAt(cut.margin)[wanted]).toBeGreaterThanOrEqual(tenths / 10);
      expect(ratesAt(cut.margin)[other]).toBe(Math.max(...enough.map((rates) => rates[other])));
    }
  });
  fc.assert(property, { seed: 3 });
});

it("explains the class that a question's threshold chose", async () => {
  const head = { kind: "classes", names: ["no", "yes"], threshold: { positive: 1, margin: 0 } };
  const answer = { label: "no", explained: "no", probabilities: { no: 0.7, yes: 0.3 } };
  const inner = { explain: async () => [{ ...answer, features: [{ column: "x", effect: 2 }] }] };
  const model = heedingUncertainty(inner as never, {
    metadata: { "nodewise.head": JSON.stringify(head) },
    tensors: {},
  });
  const explained = async (threshold: number) => (await model.explain({ threshold }, { top: 1 }))[0];
  expect(await explained(0.2)).toMatchObject({ label: "yes", explained: "yes", features: [{ effect: -2 }] });
  expect(await explained(0.4)).toMatchObject({ label: "no", explained: "no", features: [{ effect: 2 }] });
});
