// A batch's links as logits for the binary cross-entropy kernel, which both losses end in.

import { bySource, type Pairs, type Partners, partnersOf } from "../../graph/pairs.js";
import { add } from "../../ops/arithmetic.js";
import { linearSum } from "../../ops/linear-sum.js";
import { logSums, pairScores, pickRows } from "../../ops/pairs.js";
import { concat, pointwise, reshape } from "../../ops/pointwise.js";
import type { LossTargets } from "../../tensor/kernels.js";
import type { Tensor } from "../../tensor/tensor.js";
import type { LinkVectors } from "../ranking/vectors.js";
import type { BatchLinks, Links } from "./batches.js";
import { groupedNegatives } from "./negative-groups.js";
import type { LinkSpec } from "./options.js";

/** Positives of one source share their scores against the shared negatives, so those are computed for distinct sources. */
interface Sharing {
  /** Each distinct source's row, and each positive's place among them. */
  rows: Int32Array;
  places: Int32Array;
  /** For each distinct source, the shared negatives that are no negatives for it. */
  masked: Partners;
}

/** Further negatives, which the caller scores: `width` for each of some sources, less the `masked` ones. */
export interface Rivals extends Omit<Sharing, "rows"> {
  width: number;
}

export interface RivalScores extends Rivals {
  /** [sources, width] */
  scores: Tensor;
  /** [positives, 1]: what the caller adds to the positives' dot products. */
  bonuses: Tensor;
}

export interface LinkLoss {
  targets(links: BatchLinks, rivals?: Rivals): LossTargets;
  logits(vectors: LinkVectors, links: BatchLinks, rivals?: RivalScores): Tensor;
}

function negativePairs({ sources, negatives }: Links): Pairs {
  const each = negatives.length / sources.length;
  return { sources: negatives.map((_, i) => sources[Math.floor(i / each)]), destinations: negatives };
}

/** `linkedTo` lists each destination's sources in training; `sourceCount` is the number of nodes of that type. */
export function createLinkLoss(task: LinkSpec, linkedTo: Partners, sourceCount: number): LinkLoss {
  const oneType = task.relation[0] === task.relation[2];
  const placeOf = new Int32Array(sourceCount).fill(-1);
  const inGroups = (task.negativeGroups ?? 1) > 1 && groupedNegatives(task, linkedTo, sourceCount);

  function sharingOf({ ids, rows }: BatchLinks): Sharing {
    const places = new Int32Array(ids.sources.length);
    const distinct = [] as number[];
    ids.sources.forEach((u, i) => {
      if (placeOf[u] < 0) placeOf[u] = distinct.push(rows.sources[i]) - 1;
      places[i] = placeOf[u];
    });
    const maskedRows: number[] = [];
    const maskedColumns: number[] = [];
    const mask = (u: number, column: number): void => {
      if (placeOf[u] < 0) return;
      maskedRows.push(placeOf[u]);
      maskedColumns.push(column);
    };
    ids.shared.forEach((v, column) => {
      for (let e = linkedTo.offsets[v]; e < linkedTo.offsets[v + 1]; e++) mask(linkedTo.partners[e], column);
      if (oneType) mask(v, column);
    });
    for (const u of ids.sources) placeOf[u] = -1;
    const pairs = { sources: Int32Array.from(maskedRows), destinations: Int32Array.from(maskedColumns) };
    return { rows: Int32Array.from(distinct), places, masked: bySource([pairs], distinct.length) };
  }

  /** From [sources, columns] to a row for each positive: those scores, or their log-sum. */
  const forPositives = (scores: Tensor, { places, masked }: Omit<Sharing, "rows">): Tensor =>
    pickRows(task.loss === "bce" ? scores : logSums(scores, masked), places);

  /** [positives, columns] pieces: each positive's own negatives, then the shared ones or their log-sum. */
  function negativeScores({ queries, catalogue }: LinkVectors, links: BatchLinks): Tensor[] {
    const { sources, negatives, shared } = links.rows;
    const pieces: Tensor[] = [];
    if (negatives.length > 0) {
      const scores = pairScores(queries, catalogue, negativePairs(links.rows));
      pieces.push(reshape(scores, [sources.length, task.negatives]));
    }
    if (shared.length === 0) return pieces;
    if (inGroups) return [...pieces, inGroups({ queries, catalogue }, links)];
    const sharing = sharingOf(links);
    const { rows } = sharing;
    const scores = linearSum([
      [{ weight: pickRows(catalogue, shared) }, { rows: pickRows(queries, rows), count: rows.length }],
    ]);
    return [...pieces, forPositives(scores, sharing)];
  }

  return {
    targets(links, rivals) {
      const { length } = links.ids.sources;
      const kind = "binary-cross-entropy";
      if (task.loss !== "bce") return { kind, values: new Float32Array(length).fill(1), share: 1 / length };
      const firstShared = 1 + task.negatives;
      const firstRival = firstShared + links.ids.shared.length;
      const width = firstRival + (rivals?.width ?? 0);
      const values = new Float32Array(length * width);
      const leaveOut = ({ places, masked }: Omit<Sharing, "rows">, first: number): void => {
        for (let i = 0; i < length; i++)
          for (const column of partnersOf(masked, places[i])) values[i * width + first + column] = Number.NaN;
      };
      for (let i = 0; i < length; i++) values[i * width] = 1;
      if (firstRival > firstShared) leaveOut(sharingOf(links), firstShared);
      if (rivals) leaveOut(rivals, firstRival);
      return { kind, values, share: 1 / (length * firstRival) };
    },

    logits(vectors, links, rivals) {
      const products = pairScores(vectors.queries, vectors.catalogue, links.rows);
      const positives = rivals ? add(products, rivals.bonuses) : products;
      const negatives = [...negativeScores(vectors, links), ...(rivals ? [forPositives(rivals.scores, rivals)] : [])];
      if (task.loss === "bce") return concat([positives, ...negatives]);
      // −ln softmax(positive) is the binary cross-entropy of positive − ln Σ exp(negatives).
      const against = task.negatives > 0 || rivals ? logSums(concat(negatives)) : negatives[0];
      const count = positives.shape[0];
      return linearSum([positives, pointwise(against, count, { scale: -1 })].map((rows) => [{}, { rows, count }]));
    },
  };
}
