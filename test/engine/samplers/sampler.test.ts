import fc from "fast-check";
import { expect, it } from "vitest";
import type { Block, Edges } from "../../../src/engine/graph/block.js";
import type { Graph } from "../../../src/engine/graph/whole.js";
import { createSampler } from "../../../src/engine/samplers/sampler.js";
import { nodeBatches } from "../../../src/engine/tasks/node/batches.js";
import { Draws, range } from "../draws.js";
import { expectUniform } from "../uniformity.js";
import { dataOf } from "./graphs.js";

const specOf = (fanouts: number[]) => ({ kind: "neighbor", fanouts, batchSize: 1, dropLast: false }) as const;
const sourcesInto = ({ offsets, sources }: Edges, v: number) => [...sources.subarray(offsets[v], offsets[v + 1])];
const idsOf = (block: Block, type: string) => [...(block.nodes[type].ids ?? [])];
const drawnInto = (block: Block, v: number, r = 0) => {
  const ids = idsOf(block, block.relations[r].src);
  return sourcesInto(block.relations[r], v).map((u) => ids[u]);
};

const RELATIONS = [
  ["a", "aa", "a"],
  ["b", "ba", "a"],
  ["a", "ab", "b"],
];

function checkBlock(graph: Graph, block: Block, wanted: Record<string, number[]>, fanout: number): void {
  const reached = { a: new Set(wanted.a), b: new Set(wanted.b) } as Record<string, Set<number>>;
  graph.relations.forEach((stored, r) => {
    expect(block.relations[r].offsets).toHaveLength(wanted[stored.dst].length + 1);
    const faults = wanted[stored.dst].filter((id, v) => {
      const [left, drawn] = [sourcesInto(stored, id), drawnInto(block, v, r)];
      if (drawn.length !== (fanout < 0 ? left.length : Math.min(fanout, left.length))) return true;
      for (const u of drawn) reached[stored.src].add(u);
      // Each stored edge may be drawn once.
      return drawn.some((u) => !left.includes(u) || left.splice(left.indexOf(u), 1).length === 0);
    });
    expect(faults).toEqual([]);
  });
  for (const [type, { sources, destinations }] of Object.entries(block.nodes)) {
    expect(idsOf(block, type).slice(0, destinations)).toEqual(wanted[type]);
    expect(idsOf(block, type).sort()).toEqual([...reached[type]].sort());
    expect(sources).toBe(reached[type].size);
  }
}

it("draws min(fanout, degree) real edges for each destination, in blocks that chain", () => {
  const fanouts = fc.array(fc.constantFrom(-1, 0, 1, 3, 49, 2 ** 31 - 1), { minLength: 1, maxLength: 3 });
  const seeds = fc.uniqueArray(fc.nat(19), { maxLength: 8 });
  const property = fc.property(fc.nat(), fc.constantFrom(20, 900), fanouts, seeds, (key, size, fanouts, seeds) => {
    const graph = new Draws(key).graph({ a: size, b: 7 }, RELATIONS, { hub: 70 });
    const sample = createSampler(graph, specOf(fanouts), key);
    const blocks = sample({ a: Int32Array.from(seeds) }, 0);
    expect(blocks).toHaveLength(fanouts.length);
    blocks.forEach((block, i) => {
      const next = blocks[i + 1];
      checkBlock(graph, block, next ? { a: idsOf(next, "a"), b: idsOf(next, "b") } : { a: seeds, b: [] }, fanouts[i]);
    });
    sample({ a: range(20), b: range(3) }, 1);
    expect(sample({ a: Int32Array.from(seeds) }, 0)).toEqual(blocks);
  });
  fc.assert(property, { seed: 1, numRuns: 60 });
});

/** Nodes 0 and 1 each hear from the same `degree` others. */
function twoHubs(degree: number): Graph {
  const count = degree + 2;
  const offsets = Float64Array.from({ length: count + 1 }, (_, v) => Math.min(v, 2) * degree);
  const sources = range(2 * degree).map((e) => 2 + (e % degree));
  return {
    nodes: { a: { sources: count, destinations: count } },
    relations: [{ src: "a", name: "aa", dst: "a", offsets, sources }],
  };
}

const HUBS = { a: Int32Array.of(0, 1) };

it("draws every subset of the edges equally often", () => {
  const sample = createSampler(twoHubs(6), specOf([3]), 1);
  expectUniform(
    Array.from(range(6000), (i) => drawnInto(sample(HUBS, i)[0], 0).sort().join()),
    20,
  );
});

it("leaves out each edge equally often under a long fanout", () => {
  const sample = createSampler(twoHubs(53), specOf([52]), 1);
  const all = range(53).reduce((sum, i) => sum + i + 2, 0);
  const missing = (i: number) => drawnInto(sample(HUBS, i)[0], 0).reduce((rest, u) => rest - u, all);
  expectUniform(Array.from(range(2000), missing), 53);
});

it("draws independently for each node, layer and seed", () => {
  const graph = twoHubs(3);
  const [first, second] = [1, 2].map((seed) => createSampler(graph, specOf([1, 1]), seed));
  const outcomes = Array.from(range(4000), (i) => {
    const [inner, outer] = first(HUBS, i);
    return [drawnInto(outer, 0), drawnInto(outer, 1), drawnInto(inner, 0), drawnInto(second(HUBS, i)[1], 0)].join();
  });
  expectUniform(outcomes, 81);
});

it("draws the same edges for a node whatever else is in its batch", () => {
  const sample = createSampler(twoHubs(40), specOf([5]), 1);
  expect(drawnInto(sample({ a: Int32Array.of(1) }, 3)[0], 0)).toEqual(drawnInto(sample(HUBS, 3)[0], 1));
});

it("visits each training node once an epoch, in a new order that needs no earlier batch", () => {
  const trainRows = range(20).map((i) => 2 * i);
  const batching = { nodeType: "a", trainRows, sampler: specOf([2]), layers: 1, seed: 1 };
  const batches = () => nodeBatches(dataOf(twoHubs(40)), batching);
  const next = batches();
  const epoch = (epoch: number, from = next) =>
    [0, 8, 16].flatMap((at) => [...from({ epoch, from: at, to: Math.min(20, at + 8), index: 0 }).items]);
  const [first, second] = [epoch(1), epoch(2)];
  expect(Int32Array.from(first).sort()).toEqual(trainRows);
  expect(Int32Array.from(second).sort()).toEqual(trainRows);
  expect(second).not.toEqual(first);
  expect(epoch(2, batches())).toEqual(second);
});
