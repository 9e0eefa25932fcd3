// What a profile job samples of a relation's links.

import { findRelation, isRelation } from "../../../spec/defaults/look-up.js";
import type { ProfileSpec } from "../../../spec/job-spec.js";
import { edgeTotal } from "../../../spec/sums.js";
import { pairsOf } from "../../graph/pairs.js";
import { wholeGraph } from "../../graph/whole.js";
import { replicaOf } from "../../ranks/share.js";
import { checkDrawsLinks } from "../../samplers/defaults.js";
import { splitLinks } from "../../splits/links.js";
import { referenceOf } from "../batch-check.js";
import type { GraphWithIds } from "../dataset.js";
import type { Profiled, ProfileSetting, TaskSampling } from "../definition.js";
import { linkFault, pairSet } from "./batch-check.js";
import type { Links } from "./batches.js";
import { linkBatches, linksOf } from "./batches.js";
import { linkSplitTable } from "./examples.js";
import type { LinkSampling } from "./options.js";
import { resolveLinkSampling, resolveLinkSplit } from "./options.js";

/** A batch may have millions of negatives, so they are named one at a time. */
function* lazily(nodes: Int32Array, name: (node: number, i: number) => unknown): Generator<unknown> {
  for (const [i, node] of nodes.entries()) yield name(node, i);
}

/** Positives and negatives are [src, dst]. Shared negatives, where there are any, are destinations alone. */
function listsOf(links: Links, [src, , dst]: string[], dataset: GraphWithIds): Record<string, Iterable<unknown>> {
  const { sources, destinations, negatives, shared } = links;
  const from = dataset.ids(src);
  const to = dataset.ids(dst);
  const each = negatives.length / sources.length;
  return {
    positives: lazily(destinations, (v, i) => [from.idOf(sources[i]), to.idOf(v)]),
    negatives: lazily(negatives, (v, i) => [from.idOf(sources[Math.floor(i / each)]), to.idOf(v)]),
    ...(shared.length > 0 && { sharedNegatives: lazily(shared, (v) => to.idOf(v)) }),
  };
}

/** Without a split, every stored edge of the relation is a positive. */
function openProfile(spec: ProfileSpec, { dataset, group, layers, device }: ProfileSetting): Profiled {
  const { sampler, seed } = spec;
  const { graph } = dataset;
  const { ranks, shard } = group;
  const task = spec.task as LinkSampling;
  const r = graph.relations.findIndex((relation) => isRelation(relation, task.relation));
  const split = spec.split && splitLinks(graph, task.relation, spec.split);
  const { train: positives = pairsOf(wholeGraph(graph).relations[r]), symmetric = false, withheld = [] } = split ?? {};
  const batching = {
    task,
    positives,
    flips: symmetric,
    withheld,
    sampler,
    layers,
    seed,
    replica: replicaOf(ranks),
  };
  return {
    itemCount: positives.sources.length,
    sample: linkBatches(graph, batching, device, shard),
    localItems: (batch) => shard?.localCount(task.relation[2], linksOf(batch).ids.destinations) ?? batch.items.length,
    checker() {
      const isHeldOut = pairSet(split ? [split.val, split.test] : []);
      const reference = {
        ...referenceOf(spec, dataset, withheld),
        task,
        reverse: graph.relations[r].reverse,
        isHeldOut,
      };
      return (batch, blocks) => linkFault(linksOf(batch), blocks, reference);
    },
    listsOf: (batch) => listsOf(linksOf(batch).ids, task.relation, dataset),
    splitTable: split && (() => linkSplitTable(split, dataset, task.relation)),
  };
}

export const LINK_SAMPLING: TaskSampling = {
  seeds: ({ negatives, sharedNegatives, negativeGroups = 1 }: LinkSampling, links) =>
    links * (2 + negatives) + sharedNegatives * negativeGroups,
  resolveProfile({ task: request = {}, split, sampler = {} }, report, seed) {
    checkDrawsLinks(sampler);
    const task = resolveLinkSampling(request, report);
    const unscored = ["decoder", "loss", "temperature", "repeats", "recency"].filter((name) => request[name]);
    return {
      task,
      ...(split && { split: resolveLinkSplit(split, findRelation(report, task.relation), seed).split }),
      warnings: unscored.map((name) => `A profile scores nothing, so task.${name} has no effect.`),
    };
  },
  profileSize({ task, split }, report) {
    const relation = findRelation(report, task.relation);
    const count = split ? resolveLinkSplit(split, relation, 0).trainCount : relation.count;
    // The positives' two ends and their order, twice; a split also marks every edge, and copies those that remain.
    return { count, bytes: 16 * count + (split ? 5 * edgeTotal(report) : 0) };
  },
  openProfile,
};
