// Splits a relation by pair: every copy of a pair, and within one type its mirror image too, falls in one part.

import { SPLIT_NAMES } from "../../spec/cells.js";
import { isRelation, isSymmetric } from "../../spec/defaults/look-up.js";
import { refuseSplit, SPLITS, type SplitName } from "../../spec/defaults/split.js";
import type { SplitSpec } from "../../spec/job-spec.js";
import { rowsUpTo } from "../graph/block.js";
import { readTimes } from "../graph/columns/times.js";
import { type GraphData, type Relation, SPLIT_CODES } from "../graph/data.js";
import type { Withheld } from "../graph/drawable.js";
import { lowerBound, type Pairs, pairsOf, turnedRound } from "../graph/pairs.js";
import { type StoredRelation, wholeGraph } from "../graph/whole.js";
import { keyOf, shuffled } from "../random.js";
import { viewArray } from "../storage/arrays.js";
import { mostSeen } from "./earlier-parts.js";
import { trainedItems } from "./later-times.js";
import { partAt, partStarts, partsInOrder } from "./order.js";

/** Distinct pairs, without loops. A `symmetric` relation's are listed one way only. */
export interface LinkSplit extends Record<SplitName, Pairs> {
  /** In no part: they carry messages unless they are withheld, and are neither positives nor negatives. */
  unused: Pairs;
  /** Of a split by event. A pair is listed once for each of its times. */
  times?: Record<SplitName, Float64Array>;
  /** One of SPLIT_CODES for each of the relation's edges. */
  parts: Uint8Array;
  symmetric: boolean;
  withheld: Withheld;
}

/** The edges that join the same two nodes. A loop's `groupOf` is −1. */
interface Groups {
  groupOf: Int32Array;
  count: number;
}

const firstEdge = ({ offsets, sources }: StoredRelation, u: number, v: number): number =>
  lowerBound(sources, u, offsets[v], offsets[v + 1]);

/** An edge from u to v or, within one type, from v to u. It is −1 where there is none, or either node is −1. */
export function findPair(relation: StoredRelation, u: number, v: number): number {
  if (u < 0 || v < 0) return -1;
  const find = (source: number, destination: number): number => {
    const edge = firstEdge(relation, source, destination);
    return edge < relation.offsets[destination + 1] && relation.sources[edge] === source ? edge : -1;
  };
  const edge = find(u, v);
  return edge < 0 && relation.src === relation.dst ? find(v, u) : edge;
}

function groupEdges(relation: StoredRelation): Groups {
  const { offsets, sources } = relation;
  const groupOf = new Int32Array(sources.length);
  const oneType = relation.src === relation.dst;
  let count = 0;
  for (let v = 0; v + 1 < offsets.length; v++) {
    for (let e = offsets[v]; e < offsets[v + 1]; e++) {
      const u = sources[e];
      const mirror = oneType && u < v ? firstEdge(relation, v, u) : Infinity;
      if (oneType && u === v) groupOf[e] = -1;
      else if (e > offsets[v] && sources[e - 1] === u) groupOf[e] = groupOf[e - 1];
      else groupOf[e] = mirror < offsets[u + 1] && sources[mirror] === v ? groupOf[mirror] : count++;
    }
  }
  return { groupOf, count };
}

/** A pair whose copies disagree goes to the latest part that any of them names. */
function givenParts({ categories }: Relation, column: string, { groupOf, count }: Groups): Uint8Array {
  const category = categories.find(({ name }) => name === column);
  const named = category?.values.map((cell) => SPLIT_NAMES.get(cell.trim().toLowerCase())) ?? [];
  if (!category || named.includes(undefined)) {
    const found = category ? `"${category.values[named.indexOf(undefined)]}"` : "numbers";
    throw refuseSplit(`The edge column "${column}" holds ${found}. A given split is marked train, val or test.`);
  }
  const parts = new Uint8Array(count);
  viewArray(category.codes, Int32Array).forEach((code, e) => {
    if (groupOf[e] >= 0) parts[groupOf[e]] = Math.max(parts[groupOf[e]], SPLIT_CODES[named[code] ?? "none"]);
  });
  return parts;
}

function earlierOfGroups(earlierParts: Uint8Array, { groupOf, count }: Groups): Uint8Array {
  const parts = new Uint8Array(count);
  earlierParts.forEach((part, e) => {
    if (groupOf[e] >= 0) parts[groupOf[e]] = mostSeen(parts[groupOf[e]], part);
  });
  return parts;
}

export function splitTimes(relation: Relation, column: string): Float64Array {
  const times = readTimes(relation, column);
  if (times) return times;
  throw refuseSplit(`The edge column "${column}" holds no times. Name another, or set split.kind to "random".`);
}

/** +∞ for a pair whose times are all blank. */
function earliestTimes(relation: Relation, column: string, { groupOf, count }: Groups): Float64Array {
  const times = splitTimes(relation, column);
  const earliest = new Float64Array(count).fill(Infinity);
  for (let e = 0; e < times.length; e++) if (times[e] < earliest[groupOf[e]]) earliest[groupOf[e]] = times[e];
  return earliest;
}

function pairsIn(relation: StoredRelation, symmetric: boolean, isIn: (edge: number) => boolean): Pairs {
  const { sources, destinations } = pairsOf(relation);
  const kept = new Int32Array(sources.length);
  let count = 0;
  for (let e = 0; e < sources.length; e++) {
    const repeated = e > 0 && sources[e] === sources[e - 1] && destinations[e] === destinations[e - 1];
    if (!repeated && !(symmetric && sources[e] > destinations[e]) && isIn(e)) kept[count++] = e;
  }
  const edges = kept.subarray(0, count);
  return { sources: edges.map((e) => sources[e]), destinations: edges.map((e) => destinations[e]) };
}

/** In every relation between the two types, since any of them may give a pair away. */
function withholdPairs(relation: StoredRelation, target: StoredRelation, held: Pairs[]): Uint8Array | undefined {
  const lists = [
    ...(relation.src === target.src && relation.dst === target.dst ? held : []),
    ...(relation.src === target.dst && relation.dst === target.src ? held.map(turnedRound) : []),
  ];
  if (lists.length === 0) return undefined;
  const hidden = sharedBytes(relation.sources.length);
  for (const { sources, destinations } of lists) {
    for (let i = 0; i < sources.length; i++) {
      const end = relation.offsets[destinations[i] + 1];
      for (let e = firstEdge(relation, sources[i], destinations[i]); e < end && relation.sources[e] === sources[i]; e++)
        hidden[e] = 1;
    }
  }
  return hidden;
}

/** Sampler threads read these without a copy. */
const sharedBytes = (length: number): Uint8Array => new Uint8Array(new SharedArrayBuffer(length));

/** Whatever relation an edge is in, it says too much if it was made after training's last, or may have been. */
function withholdLater(relation: Relation, column: string, from: number, hidden?: Uint8Array): Uint8Array | undefined {
  const times = readTimes(relation, column);
  if (!times) return hidden;
  const marks = hidden ?? sharedBytes(times.length);
  for (let e = 0; e < times.length; e++) if (!(times[e] < from)) marks[e] = 1;
  return marks;
}

/** For each edge: the most that was `seen` of its pair and, by `column`, the pair's first time. */
export function byPair(
  stored: Relation,
  edges: StoredRelation,
  seen: Uint8Array,
  column?: string,
): { seen: Uint8Array; times?: Float64Array } {
  const groups = groupEdges(edges);
  const ofPairs = earlierOfGroups(seen, groups);
  const firsts = column === undefined ? undefined : earliestTimes(stored, column, groups);
  return {
    seen: Uint8Array.from(groups.groupOf, (group) => ofPairs[group] ?? SPLIT_CODES.none),
    times: firsts && Float64Array.from(groups.groupOf, (group) => firsts[group] ?? Number.NaN),
  };
}

/** All but a given split build on the edges' `earlierParts`. */
export function splitLinks(
  data: GraphData,
  triple: string[],
  spec: SplitSpec,
  earlierParts?: Uint8Array,
  trainsOnAll = false,
): LinkSplit {
  const { relations } = wholeGraph(data);
  const r = data.relations.findIndex((relation) => isRelation(relation, triple));
  const stored = data.relations[r];
  const target = relations[r];
  const groups = groupEdges(target);
  const symmetric = isSymmetric(stored);
  let parts: Uint8Array = new Uint8Array();
  let future: number = Infinity;
  if (spec.kind === "given") parts = givenParts(stored, spec.column ?? "split", groups);
  else if (spec.kind === "random")
    parts = partsInOrder(
      shuffled(rowsUpTo(groups.count), keyOf(spec.seed, "split")),
      spec,
      earlierParts && earlierOfGroups(earlierParts, groups),
    );
  else if (spec.kind === "time") {
    const times = earliestTimes(stored, spec.column, groups);
    const starts = partStarts(
      times.filter((time) => time < Infinity),
      spec,
      trainedItems(times, earlierParts && earlierOfGroups(earlierParts, groups)),
    );
    [parts, future] = [
      Uint8Array.from(times, (time) => (time < Infinity ? partAt(time, starts) : SPLIT_CODES.none)),
      Math.min(starts.val, starts.test),
    ];
  }
  if (trainsOnAll) parts = parts.map((part) => (part === SPLIT_CODES.none ? part : SPLIT_CODES.train));
  const [train, val, test, unused] = [...SPLITS, "none" as const].map((name) =>
    pairsIn(target, symmetric, (e) => groups.groupOf[e] >= 0 && parts[groups.groupOf[e]] === SPLIT_CODES[name]),
  );
  if (train.sources.length === 0) {
    throw refuseSplit('The split leaves no pair to train on. Give training more, or set split.kind to "random".');
  }
  const withheld = relations.map((relation, i) => {
    const hidden = withholdPairs(relation, target, [val, test]);
    if (spec.kind !== "time" || trainsOnAll) return hidden;
    // Relations may call their times differently.
    const column = spec.column === stored.time ? data.relations[i].time : undefined;
    return withholdLater(data.relations[i], column ?? spec.column, future, hidden);
  });
  const edgeParts = new Uint8Array(groups.groupOf.length);
  for (let e = 0; e < edgeParts.length; e++) if (groups.groupOf[e] >= 0) edgeParts[e] = parts[groups.groupOf[e]];
  return { train, val, test, unused, parts: edgeParts, symmetric, withheld };
}

/** The rows of a split's relation that carry messages: never a held-out link, nor one that may be later than training. */
export function readableLinks(data: GraphData, triple: string[], { withheld }: LinkSplit): Pairs {
  const r = data.relations.findIndex((relation) => isRelation(relation, triple));
  const { sources, destinations } = pairsOf(wholeGraph(data).relations[r]);
  const isRead = (_: number, e: number): boolean => !withheld[r]?.[e];
  return { sources: sources.filter(isRead), destinations: destinations.filter(isRead) };
}
