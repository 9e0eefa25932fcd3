import fc from "fast-check";
import { expect, it } from "vitest";
import { partsOfTimes } from "../../../src/engine/forecast/times.js";
import { SPLIT_CODES } from "../../../src/engine/graph/data.js";
import { partStarts } from "../../../src/engine/splits/order.js";

const SPLIT = {
  kind: "time",
  column: "t",
  train: { fraction: 0.6 },
  val: { fraction: 0.2 },
  test: { fraction: 0.2 },
} as const;
const upTo = (count: number): Float64Array => new Float64Array(count).map((_, i) => i);

it("shares out the later examples in thirds, and leaves a split alone that needs no moving or names its times", () => {
  const times = upTo(1000);
  expect(partStarts(times, SPLIT, { until: 909, delay: 0 })).toEqual({ train: 0, val: 940, test: 970 });
  expect(partStarts(times, SPLIT, { until: 599, delay: 0 })).toEqual({ train: 0, val: 600, test: 800 });
  expect(partStarts(times, { ...SPLIT, test: { from: 700 } }, { until: 909, delay: 0 }).test).toBe(700);
  expect(partStarts(upTo(10_000), SPLIT, { until: 8999, delay: 400 })).toEqual({ train: 0, val: 9200, test: 9400 });
});

it("holds out no trained time while there is a later one", () => {
  const days = fc.array(fc.nat(30), { minLength: 20, maxLength: 200 });
  fc.assert(
    fc.property(days, fc.nat(29), fc.nat(5), (list, until, delay) => {
      const later = new Set(list.filter((time) => time > until));
      fc.pre(later.size > 0);
      const { val, test } = partStarts(Float64Array.from(list), SPLIT, { until, delay });
      expect(val).toBeGreaterThan(until);
      expect(list.some((time) => time >= val && time < test)).toBe(true);
      if (later.size > 1) expect(list.some((time) => time >= test)).toBe(true);
    }),
    { seed: 1 },
  );
});

it.each([
  [1, "tttttttttttttttttt-v"],
  [2, "tttttttttttttttttt-v"],
  [3, "tttttttttttttttt-v-s"],
  [7, "tttttttttttttt-vv-ss"],
])("keeps a forecast's parts a window apart among %i later times", (later, expected) => {
  const forecast = { of: "count", table: "a", path: [], window: "2s", every: "1s" } as const;
  const earlier = new Uint8Array(20).fill(SPLIT_CODES.train, 0, 20 - later);
  const parts = partsOfTimes(upTo(20), new Float64Array(20).fill(5), forecast, SPLIT, earlier);
  expect(Array.from(parts, (part) => "-tvs"[part]).join("")).toBe(expected);
});
