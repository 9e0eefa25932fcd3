import * as tf from "@tensorflow/tfjs-core";
import fc from "fast-check";
import { expect, it } from "vitest";
import { bySource } from "../../../../src/engine/graph/pairs.js";
import { below, normal } from "../../../../src/engine/random.js";
import { topItems } from "../../../../src/engine/tasks/ranking/top-k.js";
import { queryRuns } from "../../../../src/engine/tensor/top-k.js";
import { onEveryBackend, tidily, withoutLeaks } from "../../backends.js";
import { asPairs, range, wholeVectors } from "./examples.js";

/** One item in `rarity` is allowed. */
function expectSorted(count: number, items: number, k: number, sameType: boolean, seed: number, rarity = 1): void {
  const allowed =
    rarity > 1 ? Uint8Array.from(range(items), (v) => Number(below(seed + 1, v, rarity) === 0)) : undefined;
  const { vectors, score } = wholeVectors(count, items, seed);
  const links = range(3 * count).map((i) => [below(seed, 2 * i, count), below(seed, 2 * i + 1, items)]);
  const sources = Int32Array.from([...range(count).reverse(), 0]);
  const known = bySource([asPairs(links)], count);
  const lists = withoutLeaks(() => topItems(vectors, sources, { k, known, sameType, allowed }));
  expect(lists.map(({ rows, scores }) => [[...rows], [...scores].map((value) => value + 0)])).toEqual(
    Array.from(sources, (u) => {
      const hidden = new Set([...links.filter(([from]) => from === u).map(([, to]) => to), sameType ? u : -1]);
      const scores = range(items).map((v) => score(u, v));
      const open = range(items).filter((v) => !hidden.has(v) && allowed?.[v] !== 0);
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

  it.each([
    ["a long catalogue", 7, 9000, 20],
    ["long lists", 2, 9000, 300],
    ["many sources", 2100, 9, 3],
  ])("ranks %s in parts", (_, count, items, k) => tidily(() => expectSorted(count, items, k, false, 1))());

  it.each([2, 50, 3000, 2 ** 30])("cuts the list after allowing one item in %i", (rarity) =>
    tidily(() => expectSorted(rarity === 2 ? 13 : 2, 9001, 20, false, 2, rarity))(),
  );

  it(
    "offers only the unseen items, and none whose score is NaN or minus infinity",
    tidily(() => {
      const top = (catalogue: number[]) => {
        const vectors = { queries: tf.tensor([[1]]), catalogue: tf.tensor(catalogue, [5, 1]) };
        const known = bySource([asPairs([0, 2, 4].map((item) => [0, item]))], 1);
        return [...topItems(vectors, Int32Array.of(0), { k: 10, known, sameType: false })[0].rows];
      };
      expect(top([5, 1, 4, 2, 3])).toEqual([3, 1]);
      expect(top([5, 1, 4, Number.NaN, 3])).toEqual([1]);
      expect(top([5, -Infinity, 4, Infinity, 3])).toEqual([3]);
    }),
  );

  it.each([1, 16, 37])("scores rows of width %i by their dot products, alone as in a batch", (width) =>
    tidily(() => {
      const count = 15;
      const items = 333;
      const rowsOf = (rows: number, key: number) =>
        range(rows).map((r) => range(width).map((c) => normal(key, r * width + c)));
      const queries = rowsOf(count, 1);
      const catalogue = rowsOf(items, 2);
      const vectors = { queries: tf.tensor(queries), catalogue: tf.tensor(catalogue) };
      const rules = { k: 5, known: bySource([], count), sameType: false };
      for (const [u, list] of topItems(vectors, Int32Array.from(range(count)), rules).entries()) {
        const scores = catalogue.map((item) => item.reduce((sum, value, c) => sum + value * queries[u][c], 0));
        const best = range(items).sort((a, b) => scores[b] - scores[a]);
        expect([...list.rows]).toEqual(best.slice(0, rules.k));
        for (const [place, row] of list.rows.entries()) expect(list.scores[place]).toBeCloseTo(scores[row], 4);
        // TensorFlow's product rounds by its shape.
        if (!title.startsWith("tensorflow")) expect(topItems(vectors, Int32Array.of(u), rules)).toEqual([list]);
      }
    })(),
  );
});

it.each([1, 9742, 700_000, 5_000_000, 100_000_000])("holds few scores at once, with %i items", (items) => {
  const shaped = (rows: number) => ({ shape: [rows, 1] }) as tf.Tensor;
  const runs = [...queryRuns({ queries: shaped(100), catalogue: shaped(items), k: 1, excluded: bySource([], 100) })];
  expect(runs.flatMap(({ first, count }) => range(count).map((i) => first + i))).toEqual(range(100));
  for (const { count } of runs) expect(count * items).toBeLessThanOrEqual(Math.max(items, 2 ** 24));
});
