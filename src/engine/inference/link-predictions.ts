// A link model's answers on one graph, from the vectors of one exact pass.
import { type Tensor, tidy } from "@tensorflow/tfjs-core";
import { bySource, type Pairs, type Partners, pairsOf, turnedRound } from "../graph/pairs.js";
import type { StoredRelation } from "../graph/whole.js";
import { pairScores } from "../ops/pairs.js";
import { readRows, rowWidth } from "../ops/rows.js";
import type { LinkVectors } from "../tasks/link/decoder.js";
import { dotScorer, type Ranked, topItems } from "./ranking.js";

const PAIRS_AT_ONCE = 8192;

/** One end of the relation, whose nodes are offered those of the other. */
export interface LinkEnd {
  type: string;
  count: number;
  partnerType: string;
  partnerCount: number;
  embeddingWidth: number;
  /** Of its known links. */
  bytes: number;
  top(rows: Int32Array, k: number): Ranked[];
  embeddings(rows: Int32Array): Float32Array[];
}

function linkEnd([type, partnerType]: string[], vectors: LinkVectors, links: Pairs, embeddings: Tensor): LinkEnd {
  const [count, width] = [vectors.queries.shape[0], rowWidth(embeddings)];
  const known: Partners = bySource([links], count);
  const scorer = dotScorer(vectors);
  return {
    type,
    count,
    partnerType,
    partnerCount: scorer.items,
    embeddingWidth: width,
    bytes: known.offsets.byteLength + known.partners.buffer.byteLength,
    top: (rows, k) => topItems(scorer, rows, { k, known, sameType: type === partnerType }),
    embeddings(rows) {
      const values = readRows(embeddings, rows);
      return Array.from(rows, (_, i) => values.subarray(i * width, (i + 1) * width));
    },
  };
}

/** The sources' end, and then the destinations' if their type is another. Every edge of `relation` is known. */
export function linkEnds(
  { queries, catalogue, embeddings }: LinkVectors & { embeddings: Record<string, Tensor> },
  relation: StoredRelation,
): LinkEnd[] {
  const [{ src, dst }, links] = [relation, pairsOf(relation)];
  const sources = linkEnd([src, dst], { queries, catalogue }, links, embeddings[src]);
  if (src === dst) return [sources];
  return [
    sources,
    linkEnd([dst, src], { queries: catalogue, catalogue: queries }, turnedRound(links), embeddings[dst]),
  ];
}

export function scorePairs({ queries, catalogue }: LinkVectors, { sources, destinations }: Pairs): Float32Array {
  const scores = new Float32Array(sources.length);
  for (let from = 0; from < scores.length; from += PAIRS_AT_ONCE) {
    const to = from + PAIRS_AT_ONCE;
    const pairs = { sources: sources.subarray(from, to), destinations: destinations.subarray(from, to) };
    tidy(() => scores.set(pairScores(queries, catalogue, pairs).dataSync(), from));
  }
  return scores;
}
