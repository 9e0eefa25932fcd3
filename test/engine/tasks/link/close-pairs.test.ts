import fc from "fast-check";
import { expect, it } from "vitest";
import { bySource } from "../../../../src/engine/graph/pairs.js";
import { below, keyOf } from "../../../../src/engine/random.js";
import { closePairScorer } from "../../../../src/engine/tasks/ranking/close-pairs.js";
import { onEveryBackend, tidily, withoutLeaks } from "../../backends.js";
import { asPairs, range, wholeVectors } from "./examples.js";

function expectSorted(count: number, items: number, k: number, sameType: boolean, least: number, seed: number): void {
  const { vectors, score } = wholeVectors(count, items, seed);
  const draw = (purpose: string, u: number, v: number, limit: number) =>
    below(keyOf(seed, purpose), u * items + v, limit);
  const bonus = (u: number, v: number) => (draw("close", u, v, 2) ? least + draw("bonus", u, v, 12) : 0);
  const total = (u: number, v: number) => score(count - 1 - u, v) + bonus(u, v) + 0;
  const closeTo = (u: number) => {
    const close = range(items).filter((v) => draw("close", u, v, 2));
    return { items: Int32Array.from(close.reverse()), bonuses: Float32Array.from(close, (v) => bonus(u, v)) };
  };
  const scorer = closePairScorer(vectors, closeTo, Int32Array.from(range(count).reverse()));
  const all = range(items).flatMap((v) => range(count).map((u) => [u, v]));
  expect([...withoutLeaks(() => scorer.scores(asPairs(all)))].map((value) => value + 0)).toEqual(
    all.map(([u, v]) => total(u, v)),
  );

  const isKnown = (u: number, v: number) => draw("known", u, v, 5) === 0;
  const known = bySource([asPairs(all.filter(([u, v]) => isKnown(u, v)))], count);
  const allowed = seed % 2 ? Uint8Array.from(range(items), (v) => Number(draw("allowed", 0, v, 3) > 0)) : undefined;
  const sources = [...range(count).reverse(), 0];
  const lists = withoutLeaks(() => scorer.top(Int32Array.from(sources), { k, known, sameType, allowed }));
  expect(lists.map(({ rows, scores }) => [[...rows], [...scores].map((value) => value + 0)])).toEqual(
    sources.map((u) => {
      const open = range(items).filter((v) => !isKnown(u, v) && !(sameType && u === v) && allowed?.[v] !== 0);
      const rows = open.sort((a, b) => total(u, b) - total(u, a) || a - b).slice(0, k);
      return [rows, rows.map((v) => total(u, v))];
    }),
  );
}

onEveryBackend(() => {
  it("adds each close pair's bonus, and lists what a full sort lists", () => {
    const size = fc.integer({ min: 1, max: 40 });
    const property = fc.property(
      size,
      size,
      fc.integer({ min: 1, max: 8 }),
      fc.boolean(),
      fc.constantFrom(0, -6),
      fc.nat(),
      tidily((count, items, k, same, least, seed) => expectSorted(count, same ? count : items, k, same, least, seed)),
    );
    fc.assert(property, { seed: 1, numRuns: 20 });
  });
});
