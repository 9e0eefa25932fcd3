import { expect, it } from "vitest";
import { categoryHints, NumberWatch } from "../../../src/datasets/columns/hints.js";

const upTo = (count: number): number[] => Array.from({ length: count }, (_, i) => i);

it.each<[string, number[], object]>([
  ["blanks", [Number.NaN], {}],
  ["flags", [0, 1, Number.NaN, 1], { numbers: "binary", distinct: 2 }],
  ["signs", [-1, 1, -1], { numbers: "integers", distinct: 2 }],
  ["100 integers", upTo(100), { numbers: "integers", distinct: 100 }],
  ["101 integers", upTo(101), { numbers: "integers" }],
  ["a late fraction", [...upTo(200), 0.5], { numbers: "fractions" }],
])("sums up %s", (_, values, hints) => {
  const watch = new NumberWatch();
  for (const value of values) watch.see(value);
  expect(watch.hints()).toEqual(hints);
});

it.each<[string[], object]>([
  [["a|b", "b", "c | a"], { labels: 3 }],
  [["1.0", "2e1", "NA"], { numbers: "integers" }],
  [["1", "2.5"], { numbers: "fractions" }],
  [["1", "0x10"], {}],
  [["1", "1e39"], {}],
])("sums up the cells %j", (cells, hints) => {
  expect(categoryHints(cells)).toEqual(hints);
});
