import { expect, it } from "vitest";
import { meanScores, scoreList } from "../../../../src/engine/tasks/ranking/list-scores.js";

const range = (length: number): number[] => Array.from({ length }, (_, i) => i);

it("scores a list by the places of its hits", () => {
  expect(scoreList([7, 1, 9, 2], new Set([7, 9, 30]))).toEqual({
    recall: 2 / 3,
    ndcg: expect.closeTo((1 + 1 / 2) / (1 + 1 / Math.log2(3) + 1 / 2), 12),
    precision: expect.closeTo((1 + 2 / 3) / 3, 12),
  });
});

it("reads only twenty places, and asks for no more hits than fit", () => {
  expect(scoreList(range(30), new Set([25]))).toEqual({ recall: 0, ndcg: 0, precision: 0 });
  expect(scoreList(range(30), new Set(range(40)))).toEqual({ recall: 0.5, ndcg: 1, precision: 1 });
});

it("has no recall where a list holds every item", () => {
  const lists = [scoreList([0], new Set([0])), scoreList([0], new Set([1]))];
  expect(meanScores(lists, 21)).toEqual({ recall_20: 0.5, ndcg_20: 0.5, map_20: 0.5 });
  expect(meanScores(lists, 20).recall_20).toBeNaN();
});
