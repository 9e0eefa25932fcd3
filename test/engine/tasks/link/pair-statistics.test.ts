import fc from "fast-check";
import { expect, it } from "vitest";
import { below } from "../../../../src/engine/random.js";
import { knownLinks, withAddedLinks } from "../../../../src/engine/tasks/link/known-links.js";
import { pairStatistics } from "../../../../src/engine/tasks/link/pair-statistics.js";
import type { ClosePairs } from "../../../../src/engine/tasks/ranking/close-pairs.js";
import { sum } from "../../../../src/spec/sums.js";
import { asPairs, range } from "./examples.js";

/** With repeats and loops. The last two nodes of each end, and their links, are added to the stored ones. */
function drawn(sources: number, destinations: number, sameType: boolean, seed: number) {
  const links = range(8 * sources).map((e) => [below(seed, 2 * e, sources), below(seed, 2 * e + 1, destinations)]);
  const isStored = ([u, v]: number[], e: number) => u < sources - 2 && v < destinations - 2 && e % 7 > 0;
  const sizes = { sources: sources - 2, destinations: destinations - 2, sameType };
  const added = asPairs(links.filter((link, e) => !isStored(link, e)));
  const stored = knownLinks([asPairs(links.filter(isStored))], sizes);
  const statistics = pairStatistics(withAddedLinks(stored, added, { sources, destinations, sameType }));
  const keys = new Set(links.map(String));
  return { statistics, has: (u: number, v: number) => keys.has(`${u},${v}`) };
}

function largestError(closeTo: ClosePairs, nodes: number, items: number, expected: (u: number, v: number) => number) {
  const errors = range(nodes).flatMap((u) => {
    const close = closeTo(u);
    return range(items).map((v) => Math.abs((close.bonuses[close.items.indexOf(v)] ?? 0) - expected(u, v)));
  });
  return Math.max(...errors);
}

const size = fc.integer({ min: 3, max: 36 });

it.each([
  ["commonNeighbors", () => 1],
  ["adamicAdar", (degree: number) => 1 / Math.log(degree)],
  ["resourceAllocation", (degree: number) => 1 / degree],
] as const)("sums %s over the common neighbours, in either direction", (statistic, share) => {
  const property = fc.property(size, fc.nat(), (count, seed) => {
    const { statistics, has } = drawn(count, count, true, seed);
    const around = range(count).map((u) => range(count).filter((v) => v !== u && (has(u, v) || has(v, u))));
    const common = (u: number, v: number) => around[u].filter((w) => u !== v && around[v].includes(w));
    const expected = (u: number, v: number) => sum(common(u, v).map((w) => share(around[w].length)));
    expect(largestError(statistics(statistic), count, count, expected)).toBeLessThan(1e-5);
  });
  fc.assert(property, { seed: 1, numRuns: 5 });
});

it("scores by each item's 20 nearest, from either end, without a link's own source", () => {
  const property = fc.property(size, size, fc.nat(), (users, items, seed) => {
    const { statistics, has } = drawn(users, items, false, seed);
    const buyers = range(items).map((i) => range(users).filter((u) => has(u, i)));
    const shared = (i: number, j: number, without = -1) => buyers[i].filter((u) => u !== without && has(u, j)).length;
    const cosine = (i: number, j: number, without?: number) =>
      shared(i, j, without) / Math.sqrt(buyers[i].length * buyers[j].length);
    const nearest = range(items).map((i) => {
      const others = range(items).filter((j) => j !== i && shared(i, j) > 0);
      const isAhead = (a: number, b: number) =>
        (shared(i, a) - shared(i, b) || buyers[a].length - buyers[b].length) > 0;
      return others.filter((j) => others.filter((other) => isAhead(other, j)).length < 20);
    });
    const totals = nearest.map((kept, i) => sum(kept.map((j) => cosine(i, j))));
    const expected = (u: number, j: number) => {
      const history = range(items).filter((i) => has(u, i));
      return sum(history.map((i) => (nearest[i].includes(j) ? cosine(i, j, u) / totals[i] / history.length : 0)));
    };
    expect(largestError(statistics("itemKnn", true), items, users, (j, u) => expected(u, j))).toBeLessThan(1e-6);
    expect(largestError(statistics("itemKnn"), users, items, expected)).toBeLessThan(1e-6);
  });
  fc.assert(property, { seed: 1, numRuns: 4, examples: [[30, 36, 1]] });
});

it.each([true, false])("passes over a hub, within one type: %s", (sameType) => {
  const star = asPairs(range(6000).map((v) => [0, v + 1]));
  const links = knownLinks([star, asPairs([[2, 1]])], { sources: 6001, destinations: 6001, sameType });
  expect([...pairStatistics(links)(sameType ? "adamicAdar" : "itemKnn")(2).items]).toEqual(sameType ? [0] : []);
});
