// What holds for every kind of sampler.
import { describe, expect, it } from "vitest";
import { edgeCount } from "../../../src/engine/graph/block.js";
import { drawableGraph } from "../../../src/engine/graph/drawable.js";
import type { SamplerRequest } from "../../../src/spec/requests/sampler.js";
import { Draws, range } from "../draws.js";
import { batchesOf, dataOf, edgesInto, graphOf } from "./graphs.js";

const STAR = graphOf([[1, 2, 3]], 4);
const TYPED = new Draws(3).graph(
  { a: 300, b: 40 },
  [
    ["a", "aa", "a"],
    ["b", "ba", "a"],
    ["a", "ab", "b"],
  ],
  { hub: 70, degree: 12 },
);
const RANDOM = { random: { zeroFraction: 0.3 } };

describe.each<[string, (reach: number[]) => SamplerRequest]>([
  ["neighbor", (fanouts) => ({ kind: "neighbor", fanouts })],
  ["LABOR-0", (fanouts) => ({ kind: "labor", fanouts })],
  ["dependent LABOR-*", (fanouts) => ({ fanouts, importanceSampling: -1, batchDependency: 3 })],
  ["ladies", (budgets) => ({ kind: "ladies", budgets })],
  ["poisson-ladies", (budgets) => ({ kind: "poisson-ladies", budgets })],
])("%s", (_, requestOf) => {
  it("never draws an edge of weight zero", () => {
    for (const option of ["prob", "mask"]) {
      for (const reach of [-1, 1, 2, 2 ** 31 - 1]) {
        const sample = batchesOf(dataOf(STAR, [0, 0, 1]), { ...requestOf([reach]), [option]: "w" }, [0]);
        for (const i of range(10)) expect(edgesInto(sample(i)[0], 0).map(({ source }) => source)).toEqual([3]);
      }
    }
  });

  it("keeps only the seeds where they have no edges, or none may be drawn", () => {
    const none = { random: { zeroFraction: 1 } };
    for (const sample of [
      batchesOf(dataOf(STAR), requestOf([2, 2]), [1, 2]),
      batchesOf(dataOf(graphOf([], 4)), requestOf([2, -1]), [0, 1]),
      batchesOf(dataOf(STAR), requestOf([0, 0]), [0, 1]),
      batchesOf(dataOf(STAR), { ...requestOf([2, 2]), prob: none }, [0, 1]),
    ]) {
      const sizes = sample(1).map((block) => [block.nodes.a.sources, ...block.relations[0].offsets]);
      expect(sizes).toEqual(Array(2).fill([2, 0, 0, 0]));
    }
  });

  it.each([undefined, RANDOM])("gives blocks that need no earlier batch and can be transferred (prob %j)", (prob) => {
    const build = () => batchesOf(structuredClone(dataOf(TYPED)), { ...requestOf([4, -1, 3]), prob }, [0, 5, 9]);
    const used = build();
    for (const index of [7, 2, 4]) {
      const blocks = used(index);
      expect(blocks).toEqual(build()(index));
      expect(edgeCount(blocks[0])).toBeGreaterThan(0);
      const arrays = blocks.flatMap(({ nodes, relations }) => [
        ...Object.values(nodes).map(({ ids }) => ids),
        ...relations.flatMap(({ offsets, sources, weights }) => [offsets, sources, weights]),
      ]);
      structuredClone(blocks, { transfer: arrays.flatMap((array) => (array ? [array.buffer as ArrayBuffer] : [])) });
    }
  });
});

it("never renews LABOR's variates under a batch dependency of 0", () => {
  const sample = batchesOf(dataOf(TYPED), { fanouts: [2, 2], batchDependency: 0 }, [0, 5]);
  expect(sample(1000)).toEqual(sample(0));
});

it("draws the same edges for a node under batch dependency, whatever else is in its batch", () => {
  const data = dataOf(graphOf([[...range(40)], [...range(50)]], 60));
  const [alone, together] = [[0], [0, 1]].map((seeds) => batchesOf(data, { fanouts: [9], batchDependency: 3 }, seeds));
  for (const i of range(12)) expect(edgesInto(together(i)[0], 0)).toEqual(edgesInto(alone(i)[0], 0));
});

it("shares LABOR's variates between relations", () => {
  const hub = graphOf([[...range(50)]], 50);
  const twice = { ...hub, relations: [hub.relations[0], { ...hub.relations[0], name: "again" }] };
  const [{ relations }] = batchesOf(dataOf(twice), { kind: "labor", fanouts: [20] }, [0])(0);
  expect(relations[1].sources).toEqual(relations[0].sources);
});

it("gives every layer the whole graph under full", () => {
  expect(batchesOf(dataOf(STAR), { kind: "full" }, [2])(0)).toEqual([STAR, STAR]);
});

it("zeroes the share of edges that is asked for, and other edges under another seed", () => {
  const data = dataOf(graphOf([[...range(4000)]], 4000));
  const [first, second] = [1, 2].map((seed) => drawableGraph(data, { mask: RANDOM }, seed).relations[0]);
  expect(first.sources.length / 4000).toBeCloseTo(0.7, 1);
  expect(first.weights).toBeUndefined();
  expect(second.sources).not.toEqual(first.sources);
});

it.each([
  [-0.1, "holds -0.1."],
  [Number.NaN, "holds a blank."],
])("refuses an edge weight of %d", (value, words) => {
  expect(() => drawableGraph(dataOf(STAR, [1, value, 1]), { prob: "w" }, 0)).toThrow(
    expect.objectContaining({ code: "invalid-edge-weight", message: expect.stringContaining(words) }),
  );
});
