// The binary cross-entropy of whether each item is in an entity's next window. An entity's habits and its new items are
// all scored, and a shared sample stands for the rest of the catalogue.

import { rowsUpTo } from "../../graph/block.js";
import type { Pairs } from "../../graph/pairs.js";
import { linearSum } from "../../ops/linear-sum.js";
import { pairScores, pickRows } from "../../ops/pairs.js";
import { concat, reshape } from "../../ops/pointwise.js";
import { allRows } from "../../ops/rows.js";
import { below } from "../../random.js";
import type { LossTargets } from "../../tensor/kernels.js";
import type { Tensor } from "../../tensor/tensor.js";
import type { Habits } from "../ranking/habits.js";
import type { LinkVectors } from "../ranking/vectors.js";
import type { ListHead } from "./head.js";
import { plus } from "./head.js";
import type { Snapshot } from "./snapshot.js";

export const SHARED_ITEMS = 512;

/** What some entities are scored on. Items are numbered by their places in a snapshot, until they are `renumbered`. */
export interface Candidates {
  habits: Habits;
  /** The items of each entity's next window that are not among its habits. */
  fresh: Pairs;
  shared: Int32Array;
  /** ln(catalogue / sample). Added to the logits of the pairs that are not habits, it undoes the sampling. */
  correction: number;
  /** For the habits if the task has repeats, then `fresh`, then [entities, shared]. NaN is in no loss. */
  targets: Float32Array;
}

/** `key` draws the shared items. */
export function candidatesOf(snapshot: Snapshot, entities: Int32Array, habits: Habits, key: number): Candidates {
  const { repeats } = snapshot.data;
  const { length } = snapshot.items;
  const shared =
    length <= SHARED_ITEMS ? rowsUpTo(length) : new Int32Array(SHARED_ITEMS).map((_, i) => below(key, i, length));
  const ofHabits: number[] = [];
  const sources: number[] = [];
  const destinations: number[] = [];
  const ofShared = new Float32Array(entities.length * shared.length);
  const columns = new Map<number, number[]>();
  for (const [column, place] of shared.entries()) if (!columns.get(place)?.push(column)) columns.set(place, [column]);
  for (const [i, entity] of entities.entries()) {
    const wanted = new Set(snapshot.placesOf(snapshot.wanted(entity)));
    const usual = repeats
      ? habits.destinations.subarray(habits.offsets[i], habits.offsets[i + 1])
      : snapshot.known(entity);
    for (const place of [...usual, ...wanted, ...snapshot.selfOf(entity)])
      for (const column of columns.get(place) ?? []) ofShared[i * shared.length + column] = Number.NaN;
    for (const place of repeats ? usual : []) ofHabits.push(Number(wanted.delete(place)));
    for (const place of wanted) {
      sources.push(i);
      destinations.push(place);
    }
  }
  const targets = new Float32Array(ofHabits.length + sources.length + ofShared.length).fill(1);
  targets.set(ofHabits);
  targets.set(ofShared, ofHabits.length + sources.length);
  const fresh = { sources: Int32Array.from(sources), destinations: Int32Array.from(destinations) };
  return { habits, fresh, shared, correction: Math.log(length / shared.length), targets };
}

/** The same, with only the items in use numbered, from 0. `places` are theirs. */
export function renumbered(candidates: Candidates): Candidates & { places: Int32Array } {
  const { habits, fresh, shared } = candidates;
  const rows = new Map<number, number>();
  const rowOf = (place: number): number => rows.get(place) ?? rows.set(place, rows.size).size - 1;
  return {
    ...candidates,
    shared: shared.map(rowOf),
    habits: { ...habits, destinations: habits.destinations.map(rowOf) },
    fresh: { ...fresh, destinations: fresh.destinations.map(rowOf) },
    places: Int32Array.from(rows.keys()),
  };
}

/** The loss is given for each item of a list of the `meanLength`. */
export const lossTargets = ({ habits, targets }: Candidates, meanLength: number): LossTargets => ({
  kind: "binary-cross-entropy",
  values: targets,
  share: 1 / ((habits.offsets.length - 1) * meanLength),
});

/** [1, targets] */
export function logitsOf(head: ListHead, vectors: LinkVectors, candidates: Candidates): Tensor {
  const { queries, catalogue } = vectors;
  const { habits, fresh, shared, correction } = candidates;
  const pieces = [
    ...(head.repeatScores && habits.sources.length > 0 ? [head.repeatScores(vectors, habits)] : []),
    ...(fresh.sources.length > 0 ? [plus(pairScores(queries, catalogue, fresh), correction)] : []),
    plus(linearSum([[{ weight: pickRows(catalogue, shared) }, allRows(queries)]]), correction),
  ];
  return concat(pieces.map((piece) => reshape(piece, [1, piece.size])));
}
