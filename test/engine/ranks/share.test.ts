import fc from "fast-check";
import { expect, it } from "vitest";
import { shareOf } from "../../../src/engine/ranks/share.js";

it("deals every item to one rank, and keeps the ranks' totals within one over the batches", () => {
  const property = fc.property(
    fc.array(fc.nat(20), { maxLength: 40 }),
    fc.integer({ min: 1, max: 6 }),
    fc.boolean(),
    (list, size, owned) => {
      const [ids, totals] = [Int32Array.from(list), Array<number>(size).fill(0)];
      const owners = owned ? new Int32Array(21).map((_, v) => (v * v) % size) : undefined;
      for (let index = 0; index < 7; index++) {
        const shares = totals.map((_, rank) => [...shareOf(ids, { rank, size }, index, owners)]);
        expect(shares.flat().sort((a, b) => a - b)).toEqual([...ids.keys()]);
        for (const [rank, { length }] of shares.entries()) totals[rank] += length;
        expect(Math.max(...totals) - Math.min(...totals)).toBeLessThanOrEqual(1);
      }
    },
  );
  fc.assert(property, { seed: 3 });
});
