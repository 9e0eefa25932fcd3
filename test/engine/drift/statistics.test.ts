import { expect, it } from "vitest";
import { compare, compareCells, distributionOf, frequenciesOf } from "../../../src/engine/drift/distribution.js";
import { fencesOf } from "../../../src/engine/drift/fences.js";
import { driftReport } from "../../../src/engine/drift/report.js";
import { Sample } from "../../../src/engine/drift/sample.js";
import { normal, uniform } from "../../../src/engine/random.js";
import { rankInputs } from "../../../src/engine/training/importance.js";

const drawn = (count: number, draw: (i: number) => number): number[] =>
  Array.from({ length: count }, (_, i) => draw(i));

const SHAPES: Record<string, (key: number, i: number) => number> = {
  normal,
  lognormal: (key, i) => Math.exp(2 * normal(key, i)),
  pareto: (key, i) => 1 / (1 - uniform(key, i)),
  "mostly zero": (key, i) => (uniform(~key, i) < 0.9 ? 0 : Math.exp(normal(key, i))),
  "rare flag": (key, i) => Number(uniform(key, i) < 0.0005),
};

it("counts the zeros that it is not given", () => {
  const sample = new Sample([3, -1, Number.NaN, -2], 2);
  expect([0, 1, 2, 3, 4].map((rank) => sample.at(rank))).toEqual([-2, -1, 0, 0, 3]);
  expect([sample.under(0), sample.upTo(0), sample.under(3), sample.blanks]).toEqual([2, 4, 4, 1]);
});

it("gives the distances that theory does", () => {
  const trained = distributionOf(new Sample(drawn(5000, (i) => normal(1, i))));
  const distanceOf = (draw: (i: number) => number): number => compare(trained, new Sample(drawn(5000, draw))).distance;
  // 2Φ(½) − 1
  expect(distanceOf((i) => 1 + normal(2, i))).toBeCloseTo(0.383, 1);
  expect(distanceOf((i) => (i % 4 ? normal(2, i) : Number.NaN))).toBeCloseTo(0.25, 1);
  expect(compareCells(frequenciesOf(["a", "a", "b", "b"]), ["a", "a", "new", undefined]).distance).toBe(0.5);
});

it.each(Object.keys(SHAPES))("fences in fresh %s values, and raises no alarm over a few of them", (shape) => {
  const draw = SHAPES[shape];
  const sample = new Sample(drawn(2000, (i) => draw(3, i)));
  const [low, high] = fencesOf(sample) ?? [];
  const outside = drawn(20_000, (i) => draw(4, i)).filter((value) => !(value >= Number(low) && value <= Number(high)));
  expect(outside.length).toBeLessThan(10);
  expect(high).toBeLessThan(1e6);
  const columns = drawn(100, (c) => c).map((c) => ({
    name: { column: `c${c}` },
    comparison: compare(distributionOf(sample), new Sample(drawn(20, (i) => draw(10 + c, i)))),
  }));
  expect(driftReport(columns).warnings).toEqual([]);
});

it("finds the input that matters among a thousand in 20 passes, and reports only single ones", async () => {
  const inputs = drawn(1000, (c) => c).map((c) => ({ column: `c${c}` }));
  let calls = 0;
  function scores(without: number[]) {
    calls++;
    return { rmse: 1 + 2 * Number(without.includes(617)) + without.length / 1000 };
  }
  const ranked = await rankInputs({ inputs, passes: 20, scores }, "rmse", new AbortController().signal);
  expect(ranked.map(({ drop }) => drop)).toEqual([2.001, 0.001].slice(0, ranked.length));
  expect([ranked[0].column, calls]).toEqual(["c617", 21]);
});
