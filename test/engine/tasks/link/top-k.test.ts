import * as tf from "@tensorflow/tfjs-core";
import fc from "fast-check";
import { expect, it } from "vitest";
import { bySource } from "../../../../src/engine/graph/pairs.js";
import { below } from "../../../../src/engine/random.js";
import { chunksOf, dotScorer, topItems } from "../../../../src/engine/tasks/link/top-k.js";
import { onEveryBackend, tidily, withoutLeaks } from "../../backends.js";
import { asPairs, range, wholeVectors } from "./examples.js";

function expectSorted(count: number, items: number, k: number, sameType: boolean, seed: number): void {
  const { vectors, score } = wholeVectors(count, items, seed);
  const links = range(3 * count).map((i) => [below(seed, 2 * i, count), below(seed, 2 * i + 1, items)]);
  const sources = Int32Array.from([...range(count).reverse(), 0]);
  const known = bySource([asPairs(links)], count);
  const lists = withoutLeaks(() => topItems(dotScorer(vectors), sources, { k, known, sameType }));
  expect(lists.map(({ rows, scores }) => [[...rows], [...scores].map((value) => value + 0)])).toEqual(
    Array.from(sources, (u) => {
      const hidden = new Set([...links.filter(([from]) => from === u).map(([, to]) => to), sameType ? u : -1]);
      const scores = range(items).map((v) => score(u, v));
      const open = range(items).filter((v) => !hidden.has(v));
      const rows = open.sort((a, b) => scores[b] - scores[a] || a - b).slice(0, k);
      return [rows, rows.map((v) => scores[v])];
    }),
  );
}

onEveryBackend(({ title }) => {
  it("lists what a full sort lists, less known links, with ties by row", () => {
    const size = fc.integer({ min: 1, max: 40 });
    const property = fc.property(
      size,
      size,
      size,
      fc.boolean(),
      fc.nat(),
      tidily((count, items, k, same, seed) => expectSorted(count, same ? count : items, k, same, seed)),
    );
    fc.assert(property, { seed: 1, numRuns: 15 });
  });

  if (title === "js")
    it(
      "ranks across chunks",
      tidily(() => expectSorted(18, 17_000, 20, false, 1)),
    );

  it(
    "offers only the unseen items, and none whose score is NaN",
    tidily(() => {
      const top = (catalogue: number[]) => {
        const scorer = dotScorer({ queries: tf.tensor([[1]]), catalogue: tf.tensor(catalogue, [5, 1]) });
        const known = bySource([asPairs([0, 2, 4].map((item) => [0, item]))], 1);
        return [...topItems(scorer, Int32Array.of(0), { k: 10, known, sameType: false })[0].rows];
      };
      expect(top([5, 1, 4, 2, 3])).toEqual([3, 1]);
      expect(top([5, 1, 4, Number.NaN, 3])).toEqual([1]);
    }),
  );
});

it.each([1, 9742, 700_000, 5_000_000, 100_000_000])("keeps chunks small, with %i items", (items) => {
  const sources = Int32Array.from(range(100));
  const chunks = [...chunksOf(sources, items)];
  expect(chunks.flatMap((chunk) => [...chunk])).toEqual([...sources]);
  for (const { length } of chunks) expect(length * items).toBeLessThanOrEqual(Math.max(items, 2 ** 24));
});
