import { expect, test } from "vitest";
import { naturalOrder } from "../../src/spec/natural-order.js";

test.each([
  [["-10", "-1", "0", "0.25", "0.5", "02", "2", "10"]],
  [["2", "10", "B", "a", "a02", "a2", "a2b", "a10", "ab"]],
])("%j is in order", (sorted) => {
  const values = sorted.toReversed();
  expect([...naturalOrder(values)].map((i) => values[i])).toEqual(sorted);
});
