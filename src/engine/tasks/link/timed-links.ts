// A split's links in order of time, and the edges and nodes that they may read.

import { isRelation } from "../../../spec/defaults/look-up.js";
import type { SplitName } from "../../../spec/defaults/split.js";
import type { TrainSpec } from "../../../spec/job-spec.js";
import { relationKey, rowsUpTo } from "../../graph/block.js";
import { columnNames } from "../../graph/columns/cells.js";
import type { Withheld } from "../../graph/drawable.js";
import type { Pairs } from "../../graph/pairs.js";
import { justAfter } from "../../graph/timeline.js";
import { nodeSet, wholeGraph } from "../../graph/whole.js";
import type { History } from "../../network/subgraph/description.js";
import { EdgeRows } from "../../network/subgraph/edges.js";
import { timeColumns } from "../../network/subgraph/fit.js";
import type { GraphSource } from "../../network/subgraph/source.js";
import { nodeKeys, relationPlaces } from "../../network/subgraph/source.js";
import { hash } from "../../random.js";
import { pick } from "../../ranks/share.js";
import type { LinkSplit } from "../../splits/links.js";
import { ItemHistory } from "../ranking/history.js";
import type { Catalogue, NodeTimes } from "../ranking/timed-nodes.js";
import { birthTimes, catalogueOf, edgeTimesOf, firstEdgeTimes } from "../ranking/timed-nodes.js";
import { linkTask } from "./options.js";
import type { LinkPast } from "./timed-past.js";

export interface TimedPairs extends Pairs {
  times: Float64Array;
}

/** Each part's times rise. A `symmetric` relation's links are listed one way only. */
export interface TimedLinks extends Record<SplitName, TimedPairs> {
  symmetric: boolean;
  /** Whether each part is wholly later than the one before it. Otherwise held-out links are `withheld`. */
  isInOrder: boolean;
  withheld: Withheld;
  /** The relation's rows, and those of them that carry messages and are earlier than `time`. */
  edges: Pairs;
  rowsBefore(time: number): Int32Array;
  /** Those same rows. Ages in it are counted in units of `window`. */
  pastAt(time: number, window: number): LinkPast;
  firstEdges: NodeTimes;
  /** Of the destinations. */
  catalogue: Catalogue;
  sourceKeys: Int32Array;
}

/** By table. The column that a time split names is also the time of any other relation that has it, and no other. */
export function linkTimeColumns({ data }: GraphSource, spec: TrainSpec): History["times"] {
  const times = timeColumns(data, spec);
  const { split } = spec;
  for (const relation of data.relations)
    if (split.kind === "time" && columnNames(relation).includes(split.column))
      times[relationKey(relation)] ??= split.column;
  return times;
}

export const pickPairs = ({ sources, destinations }: Pairs, places: Int32Array): Pairs => ({
  sources: pick(sources, places),
  destinations: pick(destinations, places),
});

export function orderLinks(
  source: GraphSource,
  spec: TrainSpec,
  split: LinkSplit,
  history: Pick<History, "times" | "relations">,
): TimedLinks {
  const { data } = source;
  const { relation } = linkTask(spec);
  const [src, , dst] = relation;
  const r = data.relations.findIndex((stored) => isRelation(stored, relation));
  const edges = new EdgeRows(wholeGraph(data).relations[r]);
  const edgeTimes = edgeTimesOf(data, history, relationPlaces(data, history.relations));
  const made = edgeTimes[r] ?? new Float64Array();
  const sourceKeys = nodeKeys(source, src);
  const destinationKeys = nodeKeys(source, dst);
  const firstTime = (u: number, v: number): number =>
    edges
      .between(u, v)
      .reduce((first, row) => (Number.isNaN(made[row]) ? first : Math.min(first, made[row])), Infinity);

  /** A pair is in the part of its first edge. Its mirror image may come after that part's end, and is then no example. */
  function endOf({ sources, destinations }: Pairs, times: Float64Array): number {
    let end = -Infinity;
    for (const [i, time] of times.entries()) {
      const first = src === dst ? Math.min(time, firstTime(destinations[i], sources[i])) : time;
      if (first < Infinity) end = Math.max(end, first);
    }
    return end;
  }

  function inOrder(part: SplitName): TimedPairs {
    const { sources, destinations } = split[part];
    const times = split.times?.[part] ?? Float64Array.from(sources, (u, i) => firstTime(u, destinations[i]));
    const end = split.times ? Infinity : endOf(split[part], times);
    // Which way round a symmetric link is listed depends on how nodes are numbered.
    const isTurned = (i: number): boolean => split.symmetric && sourceKeys[sources[i]] > sourceKeys[destinations[i]];
    const listed = {
      sources: sources.map((u, i) => (isTurned(i) ? destinations[i] : u)),
      destinations: destinations.map((v, i) => (isTurned(i) ? sources[i] : v)),
    };
    const keys = listed.sources.map((u, i) => hash(sourceKeys[u], destinationKeys[listed.destinations[i]]));
    const order = rowsUpTo(times.length)
      .filter((i) => times[i] <= end)
      .sort((a, b) => times[a] - times[b] || keys[a] - keys[b] || a - b);
    return { ...pickPairs(listed, order), times: Float64Array.from(order, (i) => times[i]) };
  }

  const train = inOrder("train");
  const val = inOrder("val");
  const test = inOrder("test");
  const used = [train.times, val.times, test.times].filter(({ length }) => length > 0);
  const isInOrder = used.every((times, i) => i === 0 || times[0] > (used[i - 1].at(-1) ?? 0));
  const withheld = isInOrder ? [] : split.withheld;
  const firstEdges = firstEdgeTimes(data, edgeTimes, withheld);
  const births = birthTimes(nodeSet(data, dst), history.times[dst], firstEdges[dst]);
  const catalogue = catalogueOf(births, (node) => source.idOf(dst, node));
  const rowsBefore = (time: number): Int32Array =>
    rowsUpTo(edges.count).filter((row) => made[row] < time && !withheld[r]?.[row]);
  const sizes = { sources: sourceKeys.length, destinations: destinationKeys.length, sameType: src === dst };
  const readable = rowsBefore(Infinity);
  const { sources: entities, destinations: items } = pickPairs(edges.pairs, readable);
  const past = new ItemHistory(
    { entities, items, times: new Float64Array(readable.length).map((_, i) => justAfter(made[readable[i]])) },
    { entities: sizes.sources, items: sizes.destinations },
  );
  return {
    train,
    val,
    test,
    symmetric: split.symmetric,
    isInOrder,
    withheld,
    edges: edges.pairs,
    rowsBefore,
    pastAt: (time, window) => ({ history: past, time, window, sizes, order: catalogue }),
    firstEdges,
    catalogue,
    sourceKeys,
  };
}
