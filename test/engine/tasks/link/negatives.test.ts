import fc from "fast-check";
import { expect, it } from "vitest";
import { bySource } from "../../../../src/engine/graph/pairs.js";
import { uniform } from "../../../../src/engine/random.js";
import { EvaluationNegatives } from "../../../../src/engine/tasks/link/negatives.js";
import { asPairs, range } from "./examples.js";

it("gives each source 99 distinct non-links, or all that there are, and the same at every call", () => {
  const property = fc.property(
    fc.integer({ min: 3, max: 400 }),
    fc.integer({ min: 0, max: 10 }),
    fc.boolean(),
    fc.nat(),
    (destinations, tenths, sameType, key) => {
      const all = range(3).flatMap((u) => range(destinations).map((v) => [u, v]));
      const links = all.filter((_, i) => uniform(key, i) < tenths / 10);
      const negatives = new EvaluationNegatives(bySource([asPairs(links)], 3), { destinations, sameType }, key);
      const first = range(3).map((u) => [...negatives.of(u)]);
      for (const u of [2, 0, 1]) {
        const linked = new Set([...links.filter(([from]) => from === u).map(([, v]) => v), ...(sameType ? [u] : [])]);
        const [list, wanted] = [first[u], Math.min(99, destinations - linked.size)];
        expect([...negatives.of(u)]).toEqual(list);
        expect([list.length, new Set(list).size]).toEqual([wanted, wanted]);
        expect(list.filter((v) => linked.has(v) || v >= destinations)).toEqual([]);
      }
    },
  );
  fc.assert(property, { seed: 1, numRuns: 60 });
});

it.each([100, 400])("draws evenly for a source with %i links of 600", (linked) => {
  const links = bySource([asPairs(range(linked).map((v) => [0, v]))], 1);
  const drawn = (key: number) => new EvaluationNegatives(links, { destinations: 600, sameType: false }, key).of(0);
  const counts = new Array<number>(600).fill(0);
  for (const key of range(2000)) for (const v of drawn(key)) counts[v]++;
  const expected = (2000 * 99) / (600 - linked);
  for (const count of counts.slice(linked)) expect(Math.abs(count - expected)).toBeLessThan(4.5 * Math.sqrt(expected));
});
