import fc from "fast-check";
import { expect, it } from "vitest";
import { rowsUpTo } from "../../../src/engine/graph/block.js";
import { splitNodes } from "../../../src/engine/splits/nodes.js";
import { resolveSplit } from "../../../src/spec/defaults/split.js";
import type { TrainRequest } from "../../../src/spec/job-request.js";
import { expectUniform } from "../uniformity.js";

const nodesOf = (count: number) => ({ name: "node", count, numbers: [], categories: [], columns: [] });

function randomSplit(strata: ArrayLike<number>, request: TrainRequest["split"] = {}, seed = 0) {
  const [nodes, codes] = [nodesOf(strata.length), Int32Array.from(strata)];
  const { split, trainCount } = resolveSplit(request, nodes, codes.filter((code) => code >= 0).length, seed);
  const parts = splitNodes(nodes, codes, split);
  expect(parts.train).toHaveLength(trainCount);
  return parts;
}

it("puts each labelled node in exactly one part, in rising order, at any size", () => {
  const strata = fc.array(fc.integer({ min: -1, max: 4 }), { maxLength: 60 }).map((rest) => [...rest, 0]);
  const property = fc.property(strata, fc.nat(), (strata, seed) => {
    const parts = Object.values(randomSplit(strata, {}, seed));
    for (const part of parts) expect(part).toEqual(part.toSorted());
    const labelled = [...strata.keys()].filter((row) => strata[row] >= 0);
    expect(parts.flatMap((part) => [...part]).sort((a, b) => a - b)).toEqual(labelled);
  });
  fc.assert(property, { seed: 1 });
});

it.each([
  [1, [1, 0, 0]],
  [2, [2, 0, 0]],
  [5, [3, 1, 1]],
  [50, [30, 10, 10]],
  [1001, [601, 200, 200]],
])("R6: splits %i nodes as %j", (count, sizes) => {
  const parts = randomSplit(rowsUpTo(count).map((row) => row % 2));
  expect(Object.values(parts).map(({ length }) => length)).toEqual(sizes);
});

it("gives each part its share of a rare class", () => {
  const strata = rowsUpTo(2000).map((row) => Number(row < 20));
  for (let seed = 0; seed < 10; seed++) {
    const parts = Object.values(randomSplit(strata, {}, seed));
    expect(parts.map((part) => part.filter((row) => strata[row]).length)).toEqual([12, 4, 4]);
  }
});

it("trains on every class that it has room for", () => {
  const strata = rowsUpTo(300).map((row) => (row < 4 ? row + 1 : 0));
  const { train } = randomSplit(strata, { train: { count: 5 } });
  expect(train.map((row) => strata[row]).sort()).toEqual(rowsUpTo(5));
});

it("is decided by its seed, and favours no node", () => {
  const strata = rowsUpTo(10).map((row) => row % 2);
  expect(randomSplit(strata, { seed: 4 }, 1)).toEqual(randomSplit(strata, {}, 4));
  expectUniform(Array.from(rowsUpTo(1000), (seed) => [...randomSplit(strata, {}, seed).test]).flat(), 10);
});

it("follows a given split, less its unlabelled nodes", () => {
  const nodes = { ...nodesOf(6), split: Uint8Array.of(1, 1, 2, 3, 0, 3) };
  const { train, val, test } = splitNodes(nodes, Int32Array.of(0, -1, 1, 1, 0, 0), { kind: "given" });
  expect([[...train], [...val], [...test]]).toEqual([[0], [2], [3, 5]]);
  expect(() => splitNodes(nodes, Int32Array.of(-1, -1, 1, 1, 0, 0), { kind: "given" })).toThrow(/No training node/);
});
