// A link task's batches. This runs in sampler threads too, so its arguments are plain data.

import { mapTypes, type NodeIds, type RelationName, rowsUpTo } from "../../graph/block.js";
import type { GraphData } from "../../graph/data.js";
import { messageRelations } from "../../graph/direction.js";
import { type Pairs, turnedRound } from "../../graph/pairs.js";
import { type Graph, nodeSet } from "../../graph/whole.js";
import { below, hash, keyOf, shuffled } from "../../random.js";
import { pick, type Replica, shareOf } from "../../ranks/share.js";
import { Numbering } from "../../samplers/block-builder.js";
import type { Excluded } from "../../samplers/exclusion.js";
import { readsWholeGraph } from "../../samplers/kinds.js";
import type { Sampling } from "../../samplers/sampling.js";
import { openSampler, sampledGraph } from "../../samplers/sampling.js";
import type { Shard } from "../../samplers/shard.js";
import type { Device } from "../../tensor/device.js";
import { epochOrder } from "../epoch-order.js";
import { seededBatches } from "../seeded-batches.js";
import type { Batch, BatchRequest, BatchSource } from "../task.js";
import type { LinkSampling } from "./options.js";

/** Positive i has the negatives i·k to i·k + k − 1, which are destinations for its source; all have the `shared` ones, or their group's run of them. */
export interface Links extends Pairs {
  negatives: Int32Array;
  shared: Int32Array;
}

/** By global id, and by row among the last block's destinations of each end's type. */
export interface BatchLinks {
  ids: Links;
  rows: Links;
  /** All the ranks' positives. */
  hidden: Pairs;
}

export interface LinkBatch extends Batch {
  links: BatchLinks;
}

export const linksOf = (batch: Batch): BatchLinks => (batch as LinkBatch).links;

export interface LinkBatching extends Sampling {
  task: LinkSampling;
  /** A batch's items index these. */
  positives: Pairs;
  /** The relation is symmetric and each pair is listed once, so an epoch turns half of them round. */
  flips: boolean;
  /** Among several ranks. */
  replica?: Replica;
}

/** Negatives that number this share of the catalogue are worth shuffling it for. */
const COVERED_SHARE = 0.25;

/** `count` of the catalogue's nodes in random order. None comes again until all have come. */
function inTurn(catalogue: number, count: number, key: number): Int32Array {
  const order = shuffled(rowsUpTo(catalogue), key);
  return rowsUpTo(count).map((i) => order[i % catalogue]);
}

/** A batch's positives and negatives, by global id. */
function linkDraw(
  data: GraphData,
  { task, positives, flips, seed }: LinkBatching,
): (request: BatchRequest) => { items: Int32Array; ids: Links } {
  const catalogue = nodeSet(data, task.relation[2]).count;
  const itemsOf = epochOrder(rowsUpTo(positives.sources.length), seed);
  return (request) => {
    const items = itemsOf(request);
    const { epoch, index } = request;
    const sources = new Int32Array(items.length);
    const destinations = new Int32Array(items.length);
    const flipKey = keyOf(seed, "flips", epoch);
    for (let i = 0; i < items.length; i++) {
      const u = positives.sources[items[i]];
      const v = positives.destinations[items[i]];
      const turned = flips && hash(flipKey, items[i]) < 0;
      sources[i] = turned ? v : u;
      destinations[i] = turned ? u : v;
    }
    const draw = (purpose: string, count: number, pool?: Int32Array): Int32Array => {
      const key = keyOf(seed, purpose, index);
      const drawn = new Int32Array(count);
      for (let i = 0; i < count; i++) drawn[i] = pool ? pool[below(key, i, pool.length)] : below(key, i, catalogue);
      return drawn;
    };
    const negatives = draw("negatives", items.length * task.negatives);
    const count = task.sharedNegatives * (task.negativeGroups ?? 1);
    const covers = task.negativeGroups && task.sharedFrom === "catalogue" && count >= COVERED_SHARE * catalogue;
    const shared = covers
      ? inTurn(catalogue, count, keyOf(seed, "shared", index))
      : draw("shared", count, task.sharedFrom === "batch" ? destinations : undefined);
    return { items, ids: { sources, destinations, negatives, shared } };
  };
}

/** The positives at `places`, with their `each` negatives. */
export function someLinks(
  { sources, destinations, negatives, shared }: Links,
  places: Int32Array,
  each: number,
): Links {
  return {
    sources: pick(sources, places),
    destinations: pick(destinations, places),
    negatives: new Int32Array(places.length * each).map(
      (_, i) => negatives[places[Math.floor(i / each)] * each + (i % each)],
    ),
    shared: places.length > 0 ? shared : places,
  };
}

export function joined(first: Int32Array, second: Int32Array): Int32Array {
  const both = new Int32Array(first.length + second.length);
  both.set(first);
  both.set(second, first.length);
  return both;
}

function bothLists(first?: Pairs, second?: Pairs): Pairs | undefined {
  if (!first || !second) return first ?? second;
  return {
    sources: joined(first.sources, second.sources),
    destinations: joined(first.destinations, second.destinations),
  };
}

/** What `task.exclude` hides from a batch with these positives. A hidden edge's turned copy is hidden with it. */
function exclusionsOf({ relations }: GraphData, { task, messages }: LinkBatching, pairs: Pairs): Excluded {
  const { relation, exclude } = task;
  const [src, name, dst] = relation;
  const leadsOn = (other: RelationName): boolean => other.src === src && other.dst === dst;
  const reverse = relations.find((other) => leadsOn(other) && other.name === name)?.reverse;
  const mirror = exclude === "reverse-id" && src === dst ? name : exclude === "reverse-types" ? reverse : undefined;
  return (messages ?? messageRelations(relations)).map(({ stored, forward, backward }) => {
    const other = relations[stored];
    const forth = leadsOn(other) && (exclude === "pair" || (exclude !== "none" && other.name === name));
    const back = other.src === dst && other.dst === src && (exclude === "pair" || other.name === mirror);
    return bothLists(
      (forward && forth) || (backward && back) ? pairs : undefined,
      (forward && back) || (backward && forth) ? turnedRound(pairs) : undefined,
    );
  });
}

/** Some links' ends as seeds, and their rows among the last block's destinations. */
function linkSeeds(graph: Graph, batching: LinkBatching): (ids: Links) => { rows: Links; seeds: NodeIds } {
  // The whole graph's rows are the ids.
  if (readsWholeGraph(batching.sampler)) return (ids) => ({ rows: ids, seeds: {} });
  const [src, , dst] = batching.task.relation;
  const numberings = mapTypes(
    graph.nodes,
    ({ sources }, type) => new Numbering([src, dst].includes(type) ? sources : 0),
  );
  const rowsOf = (type: string, nodes: Int32Array): Int32Array => {
    const rows = new Int32Array(nodes.length);
    numberings[type].renumber(nodes, rows);
    return rows;
  };
  return (ids) => {
    const rows = {
      sources: rowsOf(src, ids.sources),
      destinations: rowsOf(dst, ids.destinations),
      negatives: rowsOf(dst, ids.negatives),
      shared: rowsOf(dst, ids.shared),
    };
    return { rows, seeds: mapTypes(numberings, (numbering) => numbering.finish()) };
  };
}

/** Of `data` it reads the relations and each node type's name and count. */
export function linkBatches(
  data: GraphData,
  batching: LinkBatching,
  device?: Device,
  shard?: Shard,
): BatchSource<LinkBatch> {
  const { task, replica } = batching;
  const draw = linkDraw(data, batching);
  const graph = sampledGraph(data, batching, shard);
  const seedsOf = linkSeeds(graph, batching);
  return seededBatches(openSampler(graph, batching, device, shard), (request) => {
    const whole = draw(request);
    const places =
      replica && shareOf(whole.ids.destinations, replica, request.index, shard?.book.owners[task.relation[2]]);
    const ids = places ? someLinks(whole.ids, places, task.negatives) : whole.ids;
    const { rows, seeds } = seedsOf(ids);
    const hidden = { sources: whole.ids.sources, destinations: whole.ids.destinations };
    const batch = { items: places ? pick(whole.items, places) : whole.items, links: { ids, rows, hidden } };
    return { batch, seeds, excluded: exclusionsOf(data, batching, whole.ids) };
  });
}
