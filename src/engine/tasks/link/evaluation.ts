// A link model's scores. Each evaluated source ranks its links among a few negatives, and the whole catalogue.

import type { Scores } from "../../../spec/job-result.js";
import { bySource, lowerBound, type Pairs, type Partners, partnersOf, turnedRound } from "../../graph/pairs.js";
import { keyOf, shuffled } from "../../random.js";
import { Lead } from "../../targets/skill.js";
import { softPlus } from "../../tensor/scalar.js";
import { dispose } from "../../tensor/tensor.js";
import { type ClosePairs, closePairScorer } from "../ranking/close-pairs.js";
import { dotScorer, type LinkScorer } from "../ranking/scorer.js";
import type { LinkVectors } from "../ranking/vectors.js";
import { type LinkSizes, withoutLoops } from "./known-links.js";
import { EvaluationNegatives } from "./negatives.js";
import { countLinks, popularVectors } from "./popular.js";

const HITS_AT = 10;
const RECALL_AT = 20;
const SOURCES_AT_ONCE = 2048;

type Part = "train" | "val" | "test";
type Listed = Part | "unused";

/** The parts whose links are left out when a part's are ranked. */
const EARLIER: Record<Part, Listed[]> = {
  train: ["unused"],
  val: ["unused", "train"],
  test: ["unused", "train", "val"],
};

export interface BaselineScores {
  scores: Scores;
  /** The model's, over this baseline. */
  lead: Lead;
}

/** The place of the error in a `lead` that tells most about a metric: that of the lists, or of the ranks among negatives. */
export const errorFor = (metric: string): number => Number(metric === "recall_20" || metric === "ndcg_20");

/** A score with nothing to be measured on is NaN. `most` caps the sources, to a fixed sample. */
export interface LinkEvaluation {
  /** Of a positive, at most. */
  negatives: number;
  /** Those that have links in the part. */
  sources(part: Part): number;
  /** The share of those that have no link in training. */
  coldShare(part: Part): number;
  scores(scorer: LinkScorer, part: Part, most?: number): Scores;
  /** It is compared with the part's latest `scores`, of the same sources, which adds to `lead`. `closeTo` adds to the counts. */
  popular(part: Part, most?: number, lead?: Lead, closeTo?: ClosePairs): BaselineScores;
  /** The same, of ranking by the bonuses of `closeTo` alone. It goes by this evaluation's numbers of nodes. */
  baseline(closeTo: ClosePairs, part: Part, most?: number, lead?: Lead): BaselineScores;
}

/** The chance that a positive outscores a negative, ties counting half. */
function pooledAuc(positives: number[], negatives: number[]): number {
  const high = Float32Array.from(positives).sort();
  const low = Float32Array.from(negatives).sort();
  if (Number.isNaN(high.at(-1)) || Number.isNaN(low.at(-1))) return Number.NaN;
  let wins = 0;
  let under = 0;
  let upTo = 0;
  for (const score of high) {
    while (under < low.length && low[under] < score) under++;
    while (upTo < low.length && low[upTo] <= score) upTo++;
    wins += (under + upTo) / 2;
  }
  return wins / (high.length * low.length);
}

class Tally {
  private readonly positives: number[] = [];
  /** One for each positive that has any. */
  private readonly negatives: number[] = [];
  /** For each source: what its positives' mean reciprocal rank and its list's NDCG fall short of 1. */
  readonly errors: number[][] = [];
  /** Whether any positive could have missed the first places. Otherwise every model gets the same score. */
  private readonly couldMiss = { hits: false, list: false };
  private readonly sums = { reciprocal: 0, hits: 0, loss: 0, sources: 0, recall: 0, ndcg: 0 };

  /** The scores of a source's positives and negatives. A NaN, on either side, counts against the positive. */
  addPositives(positives: Float32Array, others: Float32Array): void {
    const { sums } = this;
    const count = others.length;
    let highest = Number.NEGATIVE_INFINITY;
    let total = 0;
    const before = sums.reciprocal;
    this.couldMiss.hits ||= count >= HITS_AT;
    for (let i = 0; i < count; i++) highest = Math.max(highest, others[i]);
    for (let i = 0; i < count; i++) total += Math.exp(others[i] - highest);
    for (let p = 0; p < positives.length; p++) {
      const own = positives[p];
      this.positives.push(own);
      if (count === 0) continue;
      let beaten = 0;
      for (let i = 0; i < count; i++) beaten += Number(others[i] < own) + Number(others[i] <= own);
      const rank = 1 + count - beaten / 2;
      this.negatives.push(others[p % count]);
      sums.reciprocal += 1 / rank;
      sums.hits += Number(rank <= HITS_AT);
      sums.loss += softPlus(highest + Math.log(total) - own);
    }
    this.errors.push([1 - (sums.reciprocal - before) / positives.length]);
  }

  /** For the sources in the order of `addPositives`. `wanted` rises, and `candidates` counts the items that were ranked. */
  addList(top: Int32Array, wanted: Int32Array, candidates: number): void {
    this.couldMiss.list ||= candidates > RECALL_AT;
    let found = 0;
    let gain = 0;
    let ideal = 0;
    for (let place = 0; place < RECALL_AT; place++) {
      const worth = 1 / Math.log2(place + 2);
      if (place < wanted.length) ideal += worth;
      if (place >= top.length || wanted[lowerBound(wanted, top[place])] !== top[place]) continue;
      found++;
      gain += worth;
    }
    this.errors[this.sums.sources++].push(1 - gain / ideal);
    this.sums.recall += found / wanted.length;
    this.sums.ndcg += gain / ideal;
  }

  scores(): Scores {
    const { reciprocal, hits, loss, sources, recall, ndcg } = this.sums;
    const ranked = this.negatives.length;
    return {
      auc: pooledAuc(this.positives, this.negatives),
      mrr: reciprocal / ranked,
      hits_10: this.couldMiss.hits ? hits / ranked : Number.NaN,
      recall_20: this.couldMiss.list ? recall / sources : Number.NaN,
      ndcg_20: ranked > 0 ? ndcg / sources : Number.NaN,
      // A positive without negatives takes the whole softmax.
      loss: ranked === 0 && this.positives.length > 0 ? 0 : loss / ranked,
    };
  }
}

function linkedSources({ offsets }: Partners): Int32Array {
  const sources: number[] = [];
  for (let u = 0; u + 1 < offsets.length; u++) if (offsets[u + 1] > offsets[u]) sources.push(u);
  return Int32Array.from(sources);
}

/** Each source with its positives and then its negatives. Those of sources[i] begin at starts[i]. */
function comparedPairs(
  sources: Int32Array,
  positives: Partners,
  negatives: EvaluationNegatives,
): { pairs: Pairs; starts: Int32Array } {
  const starts = new Int32Array(sources.length + 1);
  for (const [i, source] of sources.entries())
    starts[i + 1] = starts[i] + partnersOf(positives, source).length + negatives.countFor(source);
  const count = starts[sources.length];
  const pairs = { sources: new Int32Array(count), destinations: new Int32Array(count) };
  for (const [i, source] of sources.entries()) {
    const wanted = partnersOf(positives, source);
    pairs.sources.fill(source, starts[i], starts[i + 1]);
    pairs.destinations.set(wanted, starts[i]);
    pairs.destinations.set(negatives.of(source), starts[i] + wanted.length);
  }
  return { pairs, starts };
}

/** `linkCounts` are what `popular` ranks by, where the split holds only some sources' links. */
export function createLinkEvaluation(
  split: Record<Listed, Pairs> & { symmetric: boolean },
  sizes: LinkSizes,
  seed: number,
  linkCounts?: Int32Array,
): LinkEvaluation {
  const grouped = new Map<string, Partners>();
  function linksOf(...parts: Listed[]): Partners {
    const kept = grouped.get(parts.join());
    if (kept) return kept;
    // A node is never offered itself, so a loop cannot be found.
    const lists = parts.map((part) => (sizes.sameType ? withoutLoops(split[part]) : split[part]));
    const links = bySource(split.symmetric ? [...lists, ...lists.map(turnedRound)] : lists, sizes.sources);
    grouped.set(parts.join(), links);
    return links;
  }
  const everyLink = linksOf("unused", "train", "val", "test");
  const negatives = new EvaluationNegatives(everyLink, sizes, keyOf(seed, "evaluation negatives"));

  function evaluate(scorer: LinkScorer, part: Part, most = Number.POSITIVE_INFINITY): Tally {
    const positives = linksOf(part);
    const rules = { k: RECALL_AT, known: linksOf(...EARLIER[part]), sameType: sizes.sameType };
    const all = linkedSources(positives);
    const sources = all.length > most ? shuffled(all, keyOf(seed, "evaluated sources")).subarray(0, most) : all;
    const tally = new Tally();
    for (let from = 0; from < sources.length; from += SOURCES_AT_ONCE) {
      const chunk = sources.subarray(from, from + SOURCES_AT_ONCE);
      const { pairs, starts } = comparedPairs(chunk, positives, negatives);
      const scores = scorer.scores(pairs);
      for (const [i, { rows }] of scorer.top(chunk, rules).entries()) {
        const wanted = partnersOf(positives, chunk[i]);
        const middle = starts[i] + wanted.length;
        tally.addPositives(scores.subarray(starts[i], middle), scores.subarray(middle, starts[i + 1]));
        const excluded = partnersOf(rules.known, chunk[i]).length + Number(sizes.sameType);
        tally.addList(rows, wanted, sizes.destinations - excluded);
      }
    }
    return tally;
  }

  const latestErrors: Partial<Record<Part, number[][]>> = {};

  /** Under the vectors that `scorerOf` is given, each item scores its count. Such scores are no logits, and have no loss. */
  function compare(
    counts: Int32Array,
    scorerOf: (vectors: LinkVectors) => LinkScorer,
    part: Part,
    most?: number,
    lead = new Lead(),
  ): BaselineScores {
    const vectors = popularVectors(counts, sizes.sources);
    const tally = evaluate(scorerOf(vectors), part, most);
    dispose([vectors.queries, vectors.catalogue]);
    const { loss: _, ...scores } = tally.scores();
    for (const [i, errors] of latestErrors[part]?.entries() ?? []) lead.add(errors, tally.errors[i]);
    return { scores, lead };
  }

  return {
    negatives: linkedSources(everyLink).reduce((most, source) => Math.max(most, negatives.countFor(source)), 0),
    sources: (part) => linkedSources(linksOf(part)).length,
    coldShare(part) {
      const sources = linkedSources(linksOf(part));
      const known = linksOf("unused", "train");
      return sources.filter((source) => partnersOf(known, source).length === 0).length / sources.length;
    },
    scores(scorer, part, most) {
      const tally = evaluate(scorer, part, most);
      latestErrors[part] = tally.errors;
      return tally.scores();
    },
    popular(part, most, lead, closeTo) {
      const counts = linkCounts ?? countLinks(linksOf("train"), sizes.destinations);
      return compare(counts, closeTo ? (vectors) => closePairScorer(vectors, closeTo) : dotScorer, part, most, lead);
    },
    baseline: (closeTo, part, most, lead) =>
      compare(new Int32Array(sizes.destinations), (zeros) => closePairScorer(zeros, closeTo), part, most, lead),
  };
}
