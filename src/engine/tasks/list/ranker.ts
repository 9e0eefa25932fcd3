// A list model's answers at one time. Scores and predictions both come from here.

import { rowsUpTo } from "../../graph/block.js";
import { bySource } from "../../graph/pairs.js";
import { justAfter } from "../../graph/timeline.js";
import type { Forward } from "../../models/forward.js";
import type { Query, SubgraphBatch } from "../../network/subgraph/inputs.js";
import type { EmbeddingRow } from "../../network/subgraph/network.js";
import { denseRows } from "../../ops/rows.js";
import { kernels } from "../../tensor/active.js";
import type { Tensor } from "../../tensor/tensor.js";
import { tensor, tidy } from "../../tensor/tensor.js";
import { closePairScorer } from "../ranking/close-pairs.js";
import type { Habits } from "../ranking/habits.js";
import { habitsOf } from "../ranking/habits.js";
import type { ListRules } from "../ranking/lists.js";
import { dotScorer, type LinkScorer, scorePairs } from "../ranking/scorer.js";
import type { TimedNetwork } from "../ranking/timed-vectors.js";
import { nodeOutputs } from "../ranking/timed-vectors.js";
import { allowedAmong } from "../ranking/top-k.js";
import type { LinkVectors } from "../ranking/vectors.js";
import type { ListHead } from "./head.js";
import { candidatesOf, logitsOf, lossTargets } from "./loss.js";
import type { Snapshot } from "./snapshot.js";

const ENTITIES_AT_ONCE = 512;

export interface ListNetwork {
  /** The types of the entities and of the items. */
  ends: string[];
  head: ListHead;
  /** It reads no entity's earlier items. */
  hidesHabits?: boolean;
  /** Runs a query of one time without a gradient. */
  infer<T>(query: Query, read: (forward: Forward, batch: SubgraphBatch) => T, shown: EmbeddingRow): T;
}

export interface Listing {
  /** Best first. Each `item` is a node. */
  top: { item: number; score: number }[];
  query: Float32Array;
}

/** A model of two ends reads only strictly earlier edges, and a forecast reads those of its own time too. */
export const readingTime = ({ time }: Snapshot): number => justAfter(time);

/** An item's embedding is read from its first row on. So training also teaches the model about new items. */
export const embeddingsIn =
  ({ history, time }: Snapshot, itemType: string): EmbeddingRow =>
  (type, node) =>
    type !== itemType || history.firstTime(node) <= time ? node : -1;

export class Ranker {
  /** Of all the snapshot's items, of which there must be one. */
  readonly catalogue: Tensor;

  constructor(
    private readonly network: ListNetwork,
    readonly snapshot: Snapshot,
  ) {
    const { items } = snapshot;
    this.catalogue = tidy(() => network.head.catalogue(this.outputsOf(1, items), items, snapshot));
  }

  lists(entities: Int32Array, rules: ListRules): Listing[] {
    return this.inPieces(entities, (piece, vectors, habits) => this.rank(piece, vectors, habits, rules)).flat();
  }

  /** With the sum of the entities' losses. `key` draws the items that they are set against. */
  judge(entities: Int32Array, rules: ListRules, key: number, meanLength: number): { lists: Listing[]; loss: number } {
    let loss = 0;
    const lists = this.inPieces(entities, (piece, vectors, habits) => {
      const candidates = candidatesOf(this.snapshot, piece, habits, key);
      const logits = logitsOf(this.network.head, vectors, candidates);
      loss += piece.length * kernels().loss(logits, lossTargets(candidates, meanLength)).summary.dataSync()[0];
      return this.rank(piece, vectors, habits, rules);
    });
    return { lists: lists.flat(), loss };
  }

  dispose(): void {
    this.catalogue.dispose();
  }

  private outputsOf(end: number, nodes: Int32Array): Tensor {
    const { network, snapshot } = this;
    const { ends, head } = network;
    const width = head.outputWidths[end];
    const shown = embeddingsIn(snapshot, ends[1]);
    const infer: TimedNetwork["infer"] = (query, read) => network.infer(query, read, shown);
    return tensor(nodeOutputs({ ends, width, infer }, ends[end], nodes, readingTime(snapshot)), [nodes.length, width]);
  }

  private inPieces<T>(entities: Int32Array, use: (piece: Int32Array, vectors: LinkVectors, habits: Habits) => T): T[] {
    const { network, snapshot, catalogue } = this;
    const results: T[] = [];
    for (let from = 0; from < entities.length; from += ENTITIES_AT_ONCE) {
      const piece = entities.subarray(from, from + ENTITIES_AT_ONCE);
      const habits = habitsOf(snapshot, network.hidesHabits ? piece.map(() => -1) : piece);
      tidy(() => {
        const queries = network.head.queries(this.outputsOf(0, piece), catalogue, habits);
        results.push(use(piece, { queries, catalogue }, habits));
      });
    }
    return results;
  }

  private rank(entities: Int32Array, vectors: LinkVectors, habits: Habits, rules: ListRules): Listing[] {
    const { k, includesKnown } = rules;
    const { snapshot } = this;
    const withheld = Array.from(entities, (entity) => [
      ...(includesKnown ? [] : snapshot.known(entity)),
      ...snapshot.selfOf(entity),
    ]);
    const pairs = {
      sources: Int32Array.from(withheld.flatMap((places, i) => places.map(() => i))),
      destinations: Int32Array.from(withheld.flat()),
    };
    const known = bySource([pairs], entities.length);
    const allowed = allowedAmong(snapshot.items, rules.allowed);
    const scorer = includesKnown ? this.withHabits(vectors, habits) : dotScorer(vectors);
    const lists = scorer.top(rowsUpTo(entities.length), { k, known, sameType: false, allowed });
    return denseRows(vectors.queries, entities.length).map((query, i) => {
      const { rows, scores } = lists[i];
      return { top: Array.from(rows, (place, at) => ({ item: snapshot.items[place], score: scores[at] })), query };
    });
  }

  /** An entity's habits are its close pairs. */
  private withHabits(vectors: LinkVectors, habits: Habits): LinkScorer {
    const { repeatScores } = this.network.head;
    if (!repeatScores || habits.sources.length === 0) return dotScorer(vectors);
    const products = scorePairs(vectors, habits);
    const bonuses = Float64Array.from(repeatScores(vectors, habits).dataSync(), (score, i) => score - products[i]);
    const { offsets, destinations } = habits;
    return closePairScorer(vectors, (i) => ({
      items: destinations.subarray(offsets[i], offsets[i + 1]),
      bonuses: bonuses.subarray(offsets[i], offsets[i + 1]),
    }));
  }
}
