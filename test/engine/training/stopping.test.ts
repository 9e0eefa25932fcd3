import { expect, it } from "vitest";
import { stopReason } from "../../../src/engine/training/stopping.js";

it.each([
  ["acc", 0, 0, "target"],
  ["acc", 0.5, 0.4, undefined],
  ["mae", 0, 0, "target"],
  ["mae", 0.4, 0.5, undefined],
])("with %s and a target of %d, a score of %d stops for: %s", (metric, target, score, reason) => {
  const spent = { epochs: 1, steps: 1, seconds: 1 };
  expect(stopReason({ target, patience: null }, spent, { epoch: 1, step: 1, score }, metric)).toBe(reason);
});
