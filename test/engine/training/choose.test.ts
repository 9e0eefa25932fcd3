import { expect, it } from "vitest";
import { chooseGreedily } from "../../../src/engine/training/ensemble/choose.js";

const mean = (values: number[]): number => values.reduce((a, b) => a + b, 0) / values.length;

/** A candidate is its error on each example. */
function errorScores(members: number[][]) {
  const loss = mean(members[0].map((_, i) => mean(members.map((errors) => errors[i])) ** 2));
  return { rmse: Math.sqrt(loss), loss };
}

it("joins models whose errors cancel, and leaves out a worse copy and a poor one", () => {
  const best = [1, 1, 0, 0];
  const opposite = [-1, -1, 0.5, 0];
  const candidates = [[5, 5, 5, 5], [1, 1, 0.6, 0], opposite, best, [Number.NaN, 0, 0, 0]];
  const choose = (most: number) => chooseGreedily(candidates, errorScores, { metric: "rmse", most, count: 400 });
  expect(choose(4)).toEqual([best, opposite]);
  expect(choose(1)).toEqual([best]);
});

it("lets the loss decide between scores that chance could swap", () => {
  const lucky = { acc: 0.805, loss: 0.7 };
  const sound = { acc: 0.8, loss: 0.6 };
  const winner = (count: number) => chooseGreedily([lucky, sound], ([only]) => only, { metric: "acc", most: 1, count });
  expect(winner(300)).toEqual([sound]);
  expect(winner(100_000)).toEqual([lucky]);
});

it("does not give up the metric in many small steps", () => {
  const score = ({ length }: number[]) => ({ acc: 0.8 - 0.006 * length, loss: 1 / length });
  // Half a standard error is 0.0101 here.
  expect(chooseGreedily([0, 1, 2, 3, 4], score, { metric: "acc", most: 5, count: 400 })).toHaveLength(2);
});

it("averages those that tie, though the luckiest alone scores a little better", () => {
  const seeds = [0.99, 1, 1.005].map((error) => [error, error]);
  const candidates = [[2, 2], ...seeds];
  expect(chooseGreedily(candidates, errorScores, { metric: "rmse", most: 5, count: 100 })).toEqual(seeds);
});
