import fc from "fast-check";
import { expect, it } from "vitest";
import { type Block, hostBlock } from "../../../../src/engine/graph/block.js";
import { messageRelations } from "../../../../src/engine/graph/direction.js";
import { pairsOf } from "../../../../src/engine/graph/pairs.js";
import { messageEdges } from "../../../../src/engine/graph/turned.js";
import type { Links } from "../../../../src/engine/tasks/link/batches.js";
import { linkBatches } from "../../../../src/engine/tasks/link/batches.js";
import type { Batch } from "../../../../src/engine/tasks/task.js";
import type { SamplerRequest } from "../../../../src/spec/requests/sampler.js";
import { BUYS, batchingOf, EXCLUDES, FOLLOWS, shop } from "./shop.js";

const FIRST = { epoch: 1, from: 0, to: 8, index: 0 };
const prob = { random: { zeroFraction: 0.2 } };
const SAMPLERS: SamplerRequest[] = [
  { kind: "full" },
  { kind: "neighbor", fanouts: [3] },
  { kind: "neighbor", fanouts: [3], prob },
  { kind: "labor", fanouts: [3], prob },
  { kind: "labor", fanouts: [3], mask: prob, importanceSampling: 1 },
  { kind: "ladies", budgets: [6] },
  { kind: "poisson-ladies", budgets: [6] },
];

const linksOf = ({ links }: Batch) => links as { ids: Links; rows: Links };

function edgesOf(block: Block): string[] {
  const { nodes, relations } = hostBlock(block);
  return relations.flatMap(({ src, name, dst, ...edges }) => {
    const { sources, destinations } = pairsOf(edges);
    const [from, to] = [nodes[src].ids, nodes[dst].ids];
    return Array.from(sources, (u, e) => `${from?.[u] ?? u} ${name} ${to?.[destinations[e]] ?? destinations[e]}`);
  });
}

/** The relations that lose u→v, and those that lose v→u. */
const HIDDEN = {
  buys: {
    none: [[], []],
    self: [["buys"], []],
    "reverse-id": [["buys"], []],
    "reverse-types": [["buys"], ["bought_by"]],
    pair: [
      ["buys", "views"],
      ["bought_by", "shown_to"],
    ],
  },
  follows: {
    none: [[], []],
    self: [["follows"], []],
    "reverse-id": [["follows"], ["follows"]],
    "reverse-types": [["follows"], ["followed_by"]],
    pair: [
      ["follows", "followed_by"],
      ["follows", "followed_by"],
    ],
  },
};

function hiddenBy(batch: Batch, [forth, back]: string[][]): Set<string> {
  const { sources, destinations } = linksOf(batch).ids;
  return new Set(
    [...sources].flatMap((u, i) => [
      ...forth.map((name) => `${u} ${name} ${destinations[i]}`),
      ...back.map((name) => `${destinations[i]} ${name} ${u}`),
    ]),
  );
}

it("removes every copy of what each mode excludes and nothing else, and keeps the weights' mean at 1", () => {
  const choices = [fc.constantFrom(...SAMPLERS), fc.constantFrom(...EXCLUDES), fc.boolean(), fc.nat()] as const;
  const property = fc.property(...choices, (sampler, exclude, social, seed) => {
    const [data, relation] = [shop(seed), social ? FOLLOWS : BUYS];
    const [batch, open] = [exclude, "none" as const].map((mode) => {
      const sample = linkBatches(data, batchingOf(data, sampler, { relation, exclude: mode }));
      sample({ ...FIRST, from: 20, to: 40 });
      return sample(FIRST);
    });
    const hidden = hiddenBy(batch, HIDDEN[social ? "follows" : "buys"][exclude]);
    expect(edgesOf(batch.blocks[0])).toEqual(edgesOf(open.blocks[0]).filter((edge) => !hidden.has(edge)));
    for (const { offsets, weights } of hostBlock(batch.blocks[0]).relations)
      for (let v = 0; weights && v + 1 < offsets.length; v++) {
        const own = weights.subarray(offsets[v], offsets[v + 1]);
        expect(own.reduce((sum, weight) => sum + weight, 0)).toBeCloseTo(own.length, 4);
      }
  });
  fc.assert(property, { seed: 1, numRuns: 200 });
});

it("hides the batch's pairs and the withheld edges in every layer", () => {
  const data = shop();
  const withheld = data.relations.map(({ name, count }) => new Uint8Array(count).fill(Number(name === "follows")));
  const batch = linkBatches(data, { ...batchingOf(data, { fanouts: [-1, -1, -1] }), withheld })(FIRST);
  const hidden = hiddenBy(batch, HIDDEN.buys.pair);
  for (const edges of batch.blocks.map(edgesOf)) {
    expect(edges.length).toBeGreaterThan(100);
    expect(edges.filter((edge) => hidden.has(edge) || edge.includes("follows"))).toEqual([]);
  }
});

it.each(["both", "undirected"] as const)("hides an edge's turned copy with it, under direction %s", (direction) => {
  const stored = shop();
  const data = { ...stored, relations: stored.relations.map((relation) => ({ ...relation, reverse: undefined })) };
  const messages = messageEdges(data, messageRelations(data.relations, direction));
  const withheld = data.relations.map(({ name, count }) => new Uint8Array(count).fill(Number(name === "views")));
  for (const [relation, turned] of [
    [BUYS, "buys/out"],
    [FOLLOWS, direction === "both" ? "follows/out" : "follows"],
  ] as const) {
    const [batch, open] = (["self", "none"] as const).map((exclude) =>
      linkBatches(data, { ...batchingOf(data, { fanouts: [-1] }, { relation, exclude }), messages, withheld })(FIRST),
    );
    const hidden = hiddenBy(batch, [[relation[1]], [turned]]);
    const all = edgesOf(open.blocks[0]);
    expect(all).toEqual(expect.arrayContaining([...hidden]));
    expect(edgesOf(batch.blocks[0])).toEqual(all.filter((edge) => !hidden.has(edge)));
    expect(all.filter((edge) => edge.includes("views"))).toEqual([]);
  }
});

it.each([[BUYS], [FOLLOWS]])("gives each end of %j its row among the last block's destinations", (relation) => {
  const data = shop();
  const batch = linkBatches(data, batchingOf(data, {}, { relation, negatives: 3, sharedNegatives: 5 }))(FIRST);
  const [{ ids, rows }, { nodes }] = [linksOf(batch), hostBlock(batch.blocks[1])];
  expect([ids.sources.length, ids.negatives.length, ids.shared.length]).toEqual([8, 24, 5]);
  for (const end of ["sources", "destinations", "negatives", "shared"] as const) {
    const own = nodes[relation[end === "sources" ? 0 : 2]];
    expect(rows[end].map((row) => own.ids?.subarray(0, own.destinations)[row] ?? -1)).toEqual(ids[end]);
  }
});

it("takes each positive once an epoch, turns about half round, and depends on the request alone", () => {
  const data = shop();
  const batching = { ...batchingOf(data, {}, { relation: FOLLOWS }), flips: true };
  const sample = linkBatches(data, batching);
  const [first, second] = [1, 2].map((epoch) => sample({ epoch, from: 0, to: 70, index: epoch }));
  expect(first.items).not.toEqual(second.items);
  expect(new Set(first.items).size).toBe(70);
  const { sources, destinations } = batching.positives;
  const { ids } = linksOf(first);
  const straight = first.items.filter((item, i) => ids.sources[i] === sources[item]);
  expect(Math.abs(straight.length - 38)).toBeLessThan(15);
  expect(ids.sources.map((u, i) => u + ids.destinations[i])).toEqual(
    first.items.map((item) => sources[item] + destinations[item]),
  );
  expect(sample(FIRST)).toEqual(linkBatches(data, batching)(FIRST));
});

it("draws negatives from the whole type, or shared ones from the batch", () => {
  const data = shop();
  const task = { negatives: 100, sharedNegatives: 100, sharedFrom: "batch" } as const;
  const { ids } = linksOf(linkBatches(data, batchingOf(data, {}, task))({ ...FIRST, to: 3 }));
  expect(new Set(ids.negatives)).toEqual(new Set([0, 1, 2, 3, 4, 5, 6, 7, 8]));
  expect(new Set(ids.shared)).toEqual(new Set(ids.destinations));
});
