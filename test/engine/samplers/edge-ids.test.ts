// A block's edge ids, held to the stored graph. Its relations are so dense that pairs repeat.
import fc from "fast-check";
import { expect, it } from "vitest";
import { type Block, edgeCount, hostBlock, mapTypes, rowsUpTo } from "../../../src/engine/graph/block.js";
import type { GraphData } from "../../../src/engine/graph/data.js";
import { drawableGraph, edgeValues, type Withheld } from "../../../src/engine/graph/drawable.js";
import { GrownRelation } from "../../../src/engine/graph/growth.js";
import { pairsOf } from "../../../src/engine/graph/pairs.js";
import { wholeGraph } from "../../../src/engine/graph/whole.js";
import { exactBlocks } from "../../../src/engine/network/layerwise.js";
import type { PartitionBook } from "../../../src/engine/ranks/partition-book.js";
import { ALONE } from "../../../src/engine/ranks/ranks.js";
import { SAMPLERS } from "../../../src/engine/samplers/kinds.js";
import { drawsInWorkers } from "../../../src/engine/samplers/sampling.js";
import { Shard } from "../../../src/engine/samplers/shard.js";
import { linkBatches } from "../../../src/engine/tasks/link/batches.js";
import { nodeBatches } from "../../../src/engine/tasks/node/batches.js";
import type { Device } from "../../../src/engine/tensor/device.js";
import { BatchLoader } from "../../../src/engine/training/loader.js";
import type { SamplerRequest } from "../../../src/spec/requests/sampler.js";
import { Draws } from "../draws.js";
import { BUYS, batchingOf, EXCLUDES, FOLLOWS, shop } from "../tasks/link/shop.js";
import { dataOf, graphOf, specFor } from "./graphs.js";

const REQUEST = { epoch: 1, from: 0, to: 4, index: 3 };
const RANDOM = { random: { zeroFraction: 0.3 } };
const BIAS = fc.constantFrom<SamplerRequest>({}, { prob: RANDOM }, { mask: RANDOM });
const REACH = fc.array(fc.constantFrom(-1, 0, 1, 3, 5), { minLength: 1, maxLength: 3 });

const DRAWING: SamplerRequest[] = [
  ...Object.keys(SAMPLERS).flatMap((kind) => (SAMPLERS[kind].blocks === "drawn" ? { kind } : [])),
  { kind: "labor", importanceSampling: -1 },
  { kind: "labor", batchDependency: 4 },
];

const reaching = (request: SamplerRequest, reach: number[]): SamplerRequest => ({
  ...request,
  ["fanouts" in SAMPLERS[request.kind as string].options ? "fanouts" : "budgets"]: reach,
});

/** About a quarter of every other relation's edges. */
function withheldOf({ relations }: GraphData, seed: number): Withheld {
  const draws = new Draws(seed);
  return relations.map(({ count }, r) =>
    r % 2 ? undefined : Uint8Array.from(draws.integers(count, 4), (value) => Number(value === 0)),
  );
}

/** Each id names a stored edge between the same nodes, which `isGone` does not mark, and none comes twice. */
function expectStoredEdges(data: GraphData, blocks: Block[], isGone = (_r: number, _id: number) => false): void {
  const stored = wholeGraph(data).relations.map(pairsOf);
  for (const { nodes, relations } of blocks.map(hostBlock)) {
    for (const [r, relation] of relations.entries()) {
      const global = (type: string, rows: Int32Array) => [...rows].map((row) => nodes[type].ids?.[row] ?? row);
      // Only the whole graph's block may go without.
      if (nodes[relation.src].ids) expect(relation.edgeIds).toBeDefined();
      const ids = [...(relation.edgeIds ?? rowsUpTo(stored[r].sources.length))];
      const { sources, destinations } = pairsOf(relation);
      expect(ids.map((id) => stored[r].sources[id])).toEqual(global(relation.src, sources));
      expect(ids.map((id) => stored[r].destinations[id])).toEqual(global(relation.dst, destinations));
      expect(new Set(ids).size).toBe(ids.length);
      expect(ids.filter((id) => isGone(r, id))).toEqual([]);
    }
  }
}

function expectOnlyIdsDiffer(withIds: Block[], without: Block[]): void {
  const stripped = withIds
    .map(hostBlock)
    .map(({ nodes, relations }) => ({ nodes, relations: relations.map(({ edgeIds: _, ...rest }) => rest) }));
  expect(stripped).toEqual(without.map(hostBlock));
}

it.each([...DRAWING, { kind: "full" }])("names the stored edges under %j, whatever is hidden", (request) => {
  let edges = 0;
  const links = fc.record({ relation: fc.constantFrom(BUYS, FOLLOWS), exclude: fc.constantFrom(...EXCLUDES) });
  const property = fc.property(fc.nat(), REACH, BIAS, links, fc.boolean(), (seed, reach, bias, task, holdsOut) => {
    const data = shop(seed);
    const withheld = holdsOut ? withheldOf(data, seed) : [];
    const sampler = request.kind === "full" ? request : { ...reaching(request, reach), ...bias };
    const batching = { ...batchingOf(data, sampler, task), withheld };
    const { blocks } = linkBatches(data, { ...batching, edgeIds: true })(REQUEST);
    const isMasked = (r: number, id: number) => edgeValues(data, r, sampler, batching.seed)?.(id) === 0;
    expectStoredEdges(data, blocks, (r, id) => withheld[r]?.[id] === 1 || isMasked(r, id));
    expectOnlyIdsDiffer(blocks, linkBatches(data, batching)(REQUEST).blocks);
    edges += edgeCount(blocks[0]);
  });
  fc.assert(property, { seed: 1, numRuns: 25 });
  expect(edges).toBeGreaterThan(100);
});

it("names the stored edges in exact inference, with held-out edges removed", () => {
  const property = fc.property(fc.nat(), fc.nat(11), (seed, user) => {
    const data = shop(seed);
    const withheld = withheldOf(data, seed);
    const blocksOf = (edgeIds: boolean) =>
      exactBlocks(drawableGraph(data, {}, 0, { withheld, edgeIds }), 3, { user: Int32Array.of(user) });
    expectStoredEdges(data, blocksOf(true), (r, id) => withheld[r]?.[id] === 1);
    expectOnlyIdsDiffer(blocksOf(true), blocksOf(false));
  });
  fc.assert(property, { seed: 2, numRuns: 15 });
});

it("names the stored edges in a batch of parts", () => {
  const data = dataOf(new Draws(1).graph({ a: 30 }, [["a", "aa", "a"]], { degree: 20 }));
  const batching = {
    nodeType: "a",
    trainRows: rowsUpTo(30),
    sampler: { kind: "gas", parts: 6, batchSize: 4, dropLast: false },
    partition: { parts: 6, partOf: rowsUpTo(30).map((node) => node % 6) },
    layers: 2,
    seed: 1,
  };
  const { blocks } = nodeBatches(data, { ...batching, edgeIds: true })(REQUEST);
  expect(edgeCount(blocks[0])).toBeGreaterThan(50);
  expectStoredEdges(data, blocks);
  expectOnlyIdsDiffer(blocks, nodeBatches(data, batching)(REQUEST).blocks);
});

it("gives the same ids from worker threads, and from the owners of shards", async () => {
  const data = shop();
  const batching = { ...batchingOf(data, { kind: "labor", fanouts: [3, 3], prob: RANDOM }), edgeIds: true };
  const { blocks } = linkBatches(data, batching)(REQUEST);
  expectStoredEdges(data, blocks);

  // The loader draws its first batch itself, and orders the next from its thread.
  const sample = linkBatches(data, batching);
  const loader = new BatchLoader(
    { sample, recipe: { data, batching, maker: { file: "link/batches.js", name: "linkBatches" } } },
    { samplerWorkers: 1 },
  );
  try {
    await loader.take(() => [{ ...REQUEST, index: 2 }, REQUEST]);
    expect((await loader.take(() => [REQUEST])).blocks).toEqual(blocks);
  } finally {
    await loader.close();
  }

  // One process plays three ranks: it holds every edge, and answers its own questions.
  const owned = mapTypes(wholeGraph(data).nodes, ({ sources }) => rowsUpTo(sources));
  const book = { owned, owners: mapTypes(owned, (ids) => ids.map((id) => id % 3)) } as PartitionBook;
  expect(linkBatches(data, batching, undefined, new Shard({ ...ALONE, size: 3 }, book))(REQUEST).blocks).toEqual(
    blocks,
  );
});

it("draws on the host when ids are asked for, though the device could draw", () => {
  const device = { placement: "device" } as Device;
  const sampling = { sampler: specFor({ kind: "neighbor" }), layers: 2, seed: 1 };
  expect(drawsInWorkers(sampling, device)).toBe(false);
  expect(drawsInWorkers({ ...sampling, edgeIds: true }, device)).toBe(true);
});

it("numbers the edges that a question adds from −1 down, after the stored ones", () => {
  const data = dataOf(graphOf([[1], [0, 2, 2]], 3));
  const [stored] = drawableGraph(data, {}, 0, { withheld: [Uint8Array.of(0, 0, 1, 0)], edgeIds: true }).relations;
  const edge = (id: number) => ({ source: 0, id });
  const added = new Map([
    [1, [edge(4), edge(6)]],
    [3, [edge(5)]],
  ]);
  expect(new GrownRelation(stored, added).inEdges(Int32Array.of(1, 3, 0)).edgeIds).toEqual(
    Int32Array.of(1, 3, 4, 6, 5, 0),
  );
});
