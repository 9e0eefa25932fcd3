// Splits a relation whose links recur. What is dealt out is an event: a pair at one time, however many rows say so.

import { isRelation, isSymmetric } from "../../spec/defaults/look-up.js";
import { refuseSplit, type SplitName } from "../../spec/defaults/split.js";
import type { SplitSpec } from "../../spec/job-spec.js";
import { NO_NODES } from "../graph/block.js";
import { type GraphData, SPLIT_CODES } from "../graph/data.js";
import { type Pairs, pairsOf } from "../graph/pairs.js";
import { wholeGraph } from "../graph/whole.js";
import { trainedItems } from "./later-times.js";
import { type LinkSplit, splitTimes } from "./links.js";
import { partAt, partStarts } from "./order.js";

/** The first edge of each event, among those that `isListed`. A pair's edges are stored together. */
function firstEdges(
  { sources, destinations }: Pairs,
  times: Float64Array,
  isListed: (edge: number) => boolean,
): Int32Array {
  const edges = new Int32Array(times.length);
  const instants = new Set<number>();
  let count = 0;
  for (let e = 0; e < times.length; e++) {
    if (sources[e] !== sources[e - 1] || destinations[e] !== destinations[e - 1]) instants.clear();
    if (!isListed(e) || instants.has(times[e])) continue;
    instants.add(times[e]);
    edges[count++] = e;
  }
  return edges.subarray(0, count);
}

/** Nothing is withheld, since such links are always read as of their times. */
export function splitLinkEvents(
  data: GraphData,
  triple: string[],
  spec: SplitSpec & { kind: "time" },
  trainsOnAll = false,
  earlierParts?: Uint8Array,
): LinkSplit {
  const r = data.relations.findIndex((relation) => isRelation(relation, triple));
  const stored = data.relations[r];
  const symmetric = isSymmetric(stored);
  const pairs = pairsOf(wholeGraph(data).relations[r]);
  const { sources, destinations } = pairs;
  const times = splitTimes(stored, spec.column);
  const isEvent = (e: number): boolean =>
    Number.isFinite(times[e]) && !(stored.src === stored.dst && sources[e] === destinations[e]);
  const events = firstEdges(pairs, times, (e) => isEvent(e) && !(symmetric && sources[e] > destinations[e]));
  const timesOf = (edges: Int32Array): Float64Array => new Float64Array(edges.length).map((_, i) => times[edges[i]]);
  const starts = partStarts(timesOf(events), spec, trainedItems(times, earlierParts));
  const partOf = (e: number): number => (trainsOnAll ? SPLIT_CODES.train : partAt(times[e], starts));
  const parts = new Uint8Array(times.length).map((_, e) => (isEvent(e) ? partOf(e) : SPLIT_CODES.none));

  const eventsIn = (name: SplitName): Int32Array => events.filter((e) => parts[e] === SPLIT_CODES[name]);
  const train = eventsIn("train");
  const val = eventsIn("val");
  const test = eventsIn("test");
  if (train.length === 0)
    throw refuseSplit("The split leaves no link to train on. Give training more, or hold out later times.");
  const endsOf = (edges: Int32Array): Pairs => ({
    sources: edges.map((e) => sources[e]),
    destinations: edges.map((e) => destinations[e]),
  });
  return {
    train: endsOf(train),
    val: endsOf(val),
    test: endsOf(test),
    unused: endsOf(NO_NODES),
    times: { train: timesOf(train), val: timesOf(val), test: timesOf(test) },
    parts,
    symmetric,
    withheld: [],
  };
}

/**
 * For each of some edges with `times`, the edge of the same event among `others`, or −1. `firsts` has the first edge of
 * its pair there.
 */
export function matchEvents(
  firsts: Int32Array,
  times: Float64Array,
  others: Pairs,
  otherTimes: Float64Array,
): Int32Array {
  const { sources, destinations } = others;
  const edgeAt = new Map<number, number>();
  return firsts.map((first, i) => {
    if (first < 0) return -1;
    if (first !== firsts[i - 1]) {
      edgeAt.clear();
      for (let e = first; sources[e] === sources[first] && destinations[e] === destinations[first]; e++)
        edgeAt.set(otherTimes[e], e);
    }
    return edgeAt.get(times[i]) ?? -1;
  });
}
