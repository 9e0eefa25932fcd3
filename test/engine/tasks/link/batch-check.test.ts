import { expect, it } from "vitest";
import { hostBlock } from "../../../../src/engine/graph/block.js";
import { wholeGraph } from "../../../../src/engine/graph/whole.js";
import { zeroEdges } from "../../../../src/engine/tasks/batch-check.js";
import { type LinkReference, linkFault, pairSet } from "../../../../src/engine/tasks/link/batch-check.js";
import { type LinkBatching, linkBatches } from "../../../../src/engine/tasks/link/batches.js";
import type { Batch } from "../../../../src/engine/tasks/task.js";
import type { SamplerRequest } from "../../../../src/spec/requests/sampler.js";
import { BUYS, batchingOf, EXCLUDES, FOLLOWS, shop } from "./shop.js";

const data = shop();
const ALL: SamplerRequest = { fanouts: [-1, -1] };

function drawn(batching: LinkBatching) {
  const { links, blocks } = linkBatches(data, batching)({ epoch: 1, from: 0, to: 12, index: 0 });
  return { links: links as NonNullable<Batch["links"]>, blocks: blocks.map(hostBlock) };
}

/** Draws a batch by `batching`, and holds it to `rules`. */
function faultOf(batching: LinkBatching, rules: Partial<LinkReference> = {}, batch = drawn(batching)) {
  const { task, sampler, seed } = batching;
  return linkFault(batch.links, batch.blocks, {
    stored: wholeGraph(data),
    zeros: zeroEdges(data, sampler, seed),
    withheld: [],
    sampler,
    idOf: (type, row) => type + row,
    task,
    reverse: data.relations.find(({ name }) => name === task.relation[1])?.reverse,
    isHeldOut: () => false,
    ...rules,
  });
}

it.each<SamplerRequest>([
  { kind: "full" },
  { kind: "neighbor", fanouts: [2, 3], prob: { random: { zeroFraction: 0.5 } } },
  { kind: "labor", fanouts: [2, 3] },
  { kind: "ladies", budgets: [5, 5] },
])("passes the batches of %j in every mode", (sampler) => {
  for (const relation of [BUYS, FOLLOWS])
    for (const exclude of EXCLUDES) expect(faultOf(batchingOf(data, sampler, { relation, exclude }))).toBeUndefined();
});

it.each([
  ["none", "self", BUYS],
  ["self", "reverse-id", FOLLOWS],
  ["self", "reverse-types", BUYS],
  ["reverse-types", "pair", BUYS],
  ["reverse-id", "pair", FOLLOWS],
] as const)("tells %s from %s, either way", (weaker, stronger, relation) => {
  const [open, strict] = [weaker, stronger].map((exclude) => batchingOf(data, ALL, { relation, exclude }));
  expect(faultOf(open, { task: strict.task })).toContain("is excluded");
  expect(faultOf(strict, { task: open.task })).toContain("are due");
});

it("finds an edge of weight zero, a held-out pair, and a row that is another node's", () => {
  const batching = batchingOf(data, ALL, { exclude: "none" });
  const zeros = zeroEdges(data, { ...batching.sampler, mask: { random: { zeroFraction: 0.5 } } }, 1);
  expect(faultOf(batching, { zeros })).toContain("has weight zero");
  const batch = drawn(batching);
  const isPositive = pairSet([batch.links.ids]);
  expect(faultOf(batching, { isHeldOut: isPositive })).toContain("a positive is a held-out pair");
  expect(faultOf(batching, { isHeldOut: (u, v) => !isPositive(u, v) })).toContain("joins a held-out pair");
  batch.links.rows.negatives[0]++;
  expect(faultOf(batching, {}, batch)).toContain("a row of its negatives");
});
