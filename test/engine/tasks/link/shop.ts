import type { RelationName } from "../../../../src/engine/graph/block.js";
import type { GraphData, Relation } from "../../../../src/engine/graph/data.js";
import { pairsOf } from "../../../../src/engine/graph/pairs.js";
import { wholeGraph } from "../../../../src/engine/graph/whole.js";
import { below, keyOf } from "../../../../src/engine/random.js";
import type { LinkBatching } from "../../../../src/engine/tasks/link/batches.js";
import type { LinkSampling } from "../../../../src/engine/tasks/link/options.js";
import type { SamplerRequest } from "../../../../src/spec/requests/sampler.js";
import { specFor } from "../../samplers/graphs.js";

const COUNTS: Record<string, number> = { user: 12, item: 9 };

function relationOf(names: RelationName, pairs: number[][], reverse?: string): Relation {
  const sorted = pairs.toSorted((a, b) => a[1] - b[1] || a[0] - b[0]);
  const offsets = new Float64Array(COUNTS[names.dst] + 1).map((_, v) => sorted.filter((pair) => pair[1] < v).length);
  const sources = Int32Array.from(sorted, ([u]) => u);
  return { ...names, reverse, count: pairs.length, offsets, sources, numbers: [], categories: [] };
}

/** So dense that pairs repeat, within a relation and across them. `buys` and `follows` have reverses. */
export function shop(seed = 0): GraphData {
  const relations = [
    ["user", "buys", "item", "bought_by"],
    ["user", "follows", "user", "followed_by"],
    ["user", "views", "item"],
    ["item", "shown_to", "user"],
  ].flatMap(([src, name, dst, reverse]) => {
    const key = keyOf(seed, name);
    const pairs = Array.from({ length: 70 }, (_, e) => [
      below(key, 2 * e, COUNTS[src]),
      below(key, 2 * e + 1, COUNTS[dst]),
    ]);
    const turned = pairs.map((pair) => pair.toReversed());
    const mirror = reverse ? [relationOf({ src: dst, name: reverse, dst: src }, turned, name)] : [];
    return [relationOf({ src, name, dst }, pairs, reverse), ...mirror];
  });
  const nodeTypes = Object.entries(COUNTS).map(([name, count]) => ({ name, count, numbers: [], categories: [] }));
  return { nodeTypes, relations };
}

export const BUYS = ["user", "buys", "item"];
export const FOLLOWS = ["user", "follows", "user"];
export const EXCLUDES = ["none", "self", "reverse-id", "reverse-types", "pair"] as const;

/** Every edge of the relation is a positive. */
export function batchingOf(data: GraphData, sampler: SamplerRequest, task: Partial<LinkSampling> = {}): LinkBatching {
  const { relation = BUYS } = task;
  const defaults = { negatives: 1, sharedNegatives: 0, sharedFrom: "catalogue", exclude: "pair" } as const;
  const [stored] = wholeGraph(data).relations.filter(({ name }) => name === relation[1]);
  return {
    task: { kind: "link-prediction", nodeType: relation[0], relation, ...defaults, ...task },
    positives: pairsOf(stored),
    flips: false,
    withheld: [],
    sampler: specFor(sampler),
    layers: 2,
    seed: 1,
  };
}
