import fc from "fast-check";
import { afterEach, beforeEach, describe, expect, it, vi } from "vitest";
import { undirected } from "../../../../src/engine/graph/partition/adjacency.js";
import { findMetis } from "../../../../src/engine/graph/partition/metis.js";
import { partitionGraph } from "../../../../src/engine/graph/partition/partition.js";
import { bothWays, type Edge, graphOf, ringOfCliques } from "./graphs.js";

const metis = findMetis();

/** Directed, with loops, repeats and isolated nodes, in up to two relations. */
const cases = fc.integer({ min: 1, max: 200 }).chain((nodes) => {
  const node = fc.nat(nodes - 1);
  const edges = fc.array(fc.tuple(node, node), { maxLength: 3 * nodes, size: "max" });
  const parts = fc.oneof(fc.integer({ min: 1, max: Math.min(nodes, 5) }), fc.integer({ min: 1, max: nodes }));
  return fc.record({ nodes: fc.constant(nodes), lists: fc.array(edges, { maxLength: 2 }), parts });
});

function sizesOf(partOf: Int32Array, parts: number): number[] {
  const sizes = new Array<number>(parts).fill(0);
  for (const part of partOf) sizes[part]++;
  return sizes;
}

afterEach(() => vi.unstubAllEnvs());

for (const [partitioner, setting] of Object.entries({ "built-in": "none", metis })) {
  describe.skipIf(!setting)(partitioner, () => {
    beforeEach(() => void vi.stubEnv("NODEWISE_METIS", setting));

    it("gives any graph balanced parts, none empty, with the right cut, and the same ones again", () => {
      const property = fc.property(cases, ({ nodes, lists, parts }) => {
        const graph = graphOf(nodes, ...lists);
        const result = partitionGraph(graph, parts);
        const sizes = sizesOf(result.partOf, parts);
        const least = partitioner === "metis" ? 1 : Math.max(1, Math.floor((0.95 * nodes) / parts));
        expect([result.partOf.length, sizes.length]).toEqual([nodes, parts]);
        expect(Math.min(...sizes)).toBeGreaterThanOrEqual(least);
        expect(Math.max(...sizes)).toBeLessThanOrEqual(Math.ceil((1.05 * nodes) / parts));
        expect(result.cut).toBe(lists.flat().filter(([a, b]) => result.partOf[a] !== result.partOf[b]).length);
        expect(partitionGraph(graph, parts)).toEqual(result);
        expect(graph).toEqual(graphOf(nodes, ...lists));
      });
      fc.assert(property, { seed: 1, numRuns: 150 });
    });

    it("cuts a ring of cliques between the cliques", () => {
      expect(partitionGraph(ringOfCliques(8, 30), 8)).toMatchObject({ partitioner, parts: 8, cut: 8, reused: false });
    });

    it("splits a star evenly", () => {
      const spokes = Array.from({ length: 3999 }, (_, leaf): Edge => [0, leaf + 1]);
      expect(Math.max(...sizesOf(partitionGraph(graphOf(4000, spokes), 4).partOf, 4))).toBeLessThanOrEqual(1050);
    });
  });
}

it.skipIf(!metis).each([2, 40, 150])("cuts a citation-like graph in %i within 1.5x of METIS", (parts) => {
  // Seven topics. Each paper cites two earlier ones, four times in five within its topic.
  const nodes = 2800;
  const draws = fc.sample(fc.noBias(fc.nat(2 ** 30)), { seed: 3, numRuns: 2 * nodes });
  const edges = draws.slice(14).map((draw, i): Edge => {
    const paper = 7 + (i >> 1);
    const cited = (draw >> 8) % paper;
    return [paper, draw % 5 === 0 ? cited : paper - 7 * (1 + (cited % Math.floor(paper / 7)))];
  });
  const graph = graphOf(nodes, edges);
  const { cut } = partitionGraph(graph, parts);
  vi.stubEnv("NODEWISE_METIS", "none");
  expect(partitionGraph(graph, parts).cut).toBeLessThanOrEqual(1.5 * cut);
});

it("lists each pair of distinct neighbours once at each end", () => {
  const property = fc.property(cases, fc.boolean(), ({ nodes, lists }, mirrored) => {
    const { offsets, neighbours } = undirected(graphOf(nodes, ...(mirrored ? lists.map(bothWays) : lists)), nodes);
    const listed = Array.from({ length: nodes }, (_, node) =>
      Array.from(neighbours.subarray(offsets[node], offsets[node + 1]), (other) => `${node},${other}`),
    );
    const wanted = new Set(bothWays(lists.flat().filter(([a, b]) => a !== b)).map(String));
    expect(listed.flat().sort()).toEqual([...wanted].sort());
  });
  fc.assert(property, { seed: 2 });
});

it("shares the edges of a clean graph, and not those of a directed cycle", () => {
  const cycle = [0, 1, 2].map((node): Edge => [node, (node + 1) % 3]);
  const clean = graphOf(3, bothWays(cycle));
  expect(undirected(clean, 3).neighbours).toBe(clean.relations[0].sources);
  expect(undirected(graphOf(3, cycle), 3).neighbours).toHaveLength(6);
});

it.each([0, 1.5, 4, Number.NaN])("refuses to split three nodes into %d parts", (parts) => {
  expect(() => partitionGraph(graphOf(3), parts)).toThrow("a whole number from 1 to 3");
});

it.each([-1, 3])("refuses an edge from node %i of three", (source) => {
  expect(() => partitionGraph(graphOf(3, [[source, 0]]), 2)).toThrow("The graph is damaged");
});

it("says so when the library that was named does not load", () => {
  vi.stubEnv("NODEWISE_METIS", "libabsent.so");
  expect(() => partitionGraph(graphOf(3), 2)).toThrow('NODEWISE_METIS is "libabsent.so", which cannot be used');
});
