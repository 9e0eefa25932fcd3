// Scores a part's links as of its start, among the destinations that existed then. Parts that overlap in time, as random
// ones do, are cut into periods, each scored as of its own start.

import type { SplitName } from "../../../spec/defaults/split.js";
import { SPLITS } from "../../../spec/defaults/split.js";
import type { NeighborWeight, Scores } from "../../../spec/job-result.js";
import { sum } from "../../../spec/sums.js";
import { NO_NODES, rowsUpTo } from "../../graph/block.js";
import type { Pairs } from "../../graph/pairs.js";
import { bySource, lowerBound, type Partners, partnersOf, turnedRound } from "../../graph/pairs.js";
import { firstLater } from "../../graph/timeline.js";
import { hash, keyOf } from "../../random.js";
import { Lead } from "../../targets/skill.js";
import type { ClosePairs } from "../ranking/close-pairs.js";
import { ItemHistory } from "../ranking/history.js";
import type { NodeVectors } from "../ranking/timed-vectors.js";
import { joined } from "./batches.js";
import type { BaselineScores, LinkEvaluation } from "./evaluation.js";
import { createLinkEvaluation } from "./evaluation.js";
import { ItemSums } from "./item-sums.js";
import { pairStatistics, statisticsFor } from "./pair-statistics.js";
import type { TimedLinkNetwork } from "./timed-head.js";
import { vectorsAt } from "./timed-head.js";
import type { TimedLinks } from "./timed-links.js";
import { pickPairs } from "./timed-links.js";
import type { LinkPast } from "./timed-past.js";
import { linksKnownIn, partnersIn } from "./timed-past.js";
import type { TimedScorers } from "./timed-scorer.js";
import { renumbered, timedScorers } from "./timed-scorer.js";

const PERIODS = 8;
/** The scores that new links and repeated ones also get apart. */
const APART = ["recall_20", "ndcg_20"];

/** Its evaluations number nodes by their places in `sources` and `destinations`, and hold their links as "val". */
interface Period {
  past: LinkPast;
  sources: Int32Array;
  destinations: Int32Array;
  rowOf(destination: number): number;
  /** Its sources before they were sampled. */
  allSources: number;
  coldShare: number;
  /** By place: what `popular` ranks by. */
  linkCounts: Int32Array;
  evaluation: LinkEvaluation;
  /** With repeats: of the links to new partners, ranked without the earlier ones, and of the links to those. */
  apart?: Record<"new" | "repeated", LinkEvaluation>;
}

export interface EvaluationSettings {
  seed: number;
  repeats: boolean;
  /** The unit of the ages that the model reads. */
  window: number;
  /** It caps the sources, for a catalogue of that size. */
  mostSources(destinations: number): number;
}

/** `scoresOf` all of a period's links, and of the new and the repeated ones under their own names. */
function withScoresApart({ evaluation, apart }: Period, scoresOf: (evaluation: LinkEvaluation) => Scores): Scores {
  const scores = scoresOf(evaluation);
  for (const [kind, ofKind] of Object.entries(apart ?? {})) {
    const all = scoresOf(ofKind);
    for (const name of APART) scores[`${kind}_${name}`] = all[name];
  }
  return scores;
}

/** What puts a source's earlier partners before all popular ones, the most frequent first. */
function frequencyBonuses({ past, sources, rowOf, linkCounts }: Period): ClosePairs {
  const step = 1 + linkCounts.reduce((most, count) => Math.max(most, count), 0);
  const sums = new ItemSums(past.sizes.destinations);
  const ofNode: ClosePairs = (source) => {
    sums.addToEach(partnersIn(past, source), step);
    return sums.take();
  };
  return renumbered(ofNode, sources, rowOf);
}

export class TimedEvaluation {
  /** The share of the part's links that lead to a node that did not exist yet. */
  readonly unofferedShare: number;
  private readonly periods: Period[] = [];

  /** Only the latest of the training links are scored. */
  constructor(
    private readonly links: TimedLinks,
    private readonly part: SplitName,
    private readonly settings: EvaluationSettings,
  ) {
    const { times } = links[part];
    const count = part !== "train" && links.isInOrder ? 1 : PERIODS;
    const starts = Array.from({ length: count + 1 }, (_, p) => Math.floor((p * times.length) / count));
    const { births, places } = links.catalogue;
    let listed = 0;
    let offered = 0;
    for (let p = part === "train" ? count - 1 : 0; p < count; p++) {
      const items = rowsUpTo(starts[p + 1] - starts[p]).map((i) => starts[p] + i);
      if (items.length === 0) continue;
      const time = times[starts[p]];
      const existing = firstLater(births, time, 0, births.length);
      const all = this.bothWays([pickPairs(links[part], items)]);
      const kept = rowsUpTo(all.sources.length).filter((i) => places[all.destinations[i]] < existing);
      listed += all.sources.length;
      offered += kept.length;
      if (kept.length > 0) this.periods.push(this.periodOf(pickPairs(all, kept), time, existing));
    }
    this.unofferedShare = 1 - offered / listed;
  }

  get isEmpty(): boolean {
    return this.periods.length === 0;
  }

  /** Of a positive, at most. */
  get negatives(): number {
    return Math.max(0, ...this.periods.map(({ evaluation }) => evaluation.negatives));
  }

  /** How many sources are scored, if they are a sample. */
  get sampledSources(): number | undefined {
    const isSampled = this.periods.some(({ sources, allSources }) => sources.length < allSources);
    return isSampled ? sum(this.periods.map(({ sources }) => sources.length)) : undefined;
  }

  /** How many sources and destinations a call of `scores` finds the vectors of. */
  get seeds(): { sources: number; destinations: number } {
    return {
      sources: sum(this.periods.map(({ sources }) => sources.length)),
      destinations: sum(this.periods.map(({ destinations }) => destinations.length)),
    };
  }

  get periodCount(): number {
    return this.periods.length;
  }

  /** The share of the sources that had no link yet. */
  get coldShare(): number {
    return this.mean(({ coldShare }) => ({ coldShare })).coldShare;
  }

  /** With repeats, `inFull` adds the scores of new and of repeated links. */
  scores(network: TimedLinkNetwork, inFull = false): Scores {
    return this.mean((period) =>
      this.withScorers(network, [period], ([scorerFor]) => {
        const scorer = scorerFor();
        const scoresOf = (evaluation: LinkEvaluation): Scores => evaluation.scores(scorer, "val");
        return inFull ? withScoresApart(period, scoresOf) : scoresOf(period.evaluation);
      }),
    );
  }

  /** The scores of a model whose head finds no earlier link: no habit, no trend and nothing in common. */
  scoresWithoutLinks(network: TimedLinkNetwork): Scores {
    return this.mean((period) => {
      const { sources: entities, destinations: items } = period.past.sizes;
      const history = new ItemHistory(
        { entities: NO_NODES, items: NO_NODES, times: new Float64Array() },
        { entities, items },
      );
      const blank = { ...period, past: { ...period.past, history } };
      return this.withScorers(network, [blank], ([scorerFor]) => period.evaluation.scores(scorerFor(), "val"));
    });
  }

  /** Gives `use` the scores under any weight of the `neighbors` decoder, from the same vectors. */
  weighing(network: TimedLinkNetwork, use: (scoresUnder: (weight: NeighborWeight) => Scores) => void): void {
    this.withScorers(network, this.periods, (scorers) =>
      use((weight) => this.mean(({ evaluation }, p) => evaluation.scores(scorers[p](weight), "val"))),
    );
  }

  /** The rankings that need no training, each from the links before the period. Leads are those of the latest `scores`. */
  baselines(): Record<string, BaselineScores> {
    type Ranking = (evaluation: LinkEvaluation, lead?: Lead) => BaselineScores;
    const scored = (rankingIn: (period: Period) => Ranking): BaselineScores => {
      const lead = new Lead();
      const scores = this.mean((period) => {
        const rank = rankingIn(period);
        return withScoresApart(period, (some) => rank(some, some === period.evaluation ? lead : undefined).scores);
      });
      return { scores, lead };
    };
    const popular =
      (closeTo?: ClosePairs): Ranking =>
      (evaluation, lead) =>
        evaluation.popular("val", undefined, lead, closeTo);
    const neighbors = ({ past, sources, rowOf }: Period): Ranking => {
      const [statistic] = statisticsFor(past.sizes.sameType);
      const closeTo = renumbered(pairStatistics(linksKnownIn(past))(statistic), sources, rowOf);
      return (evaluation, lead) => evaluation.baseline(closeTo, "val", undefined, lead);
    };
    return {
      popular: scored(() => popular()),
      ...(this.settings.repeats && { frequent: scored((period) => popular(frequencyBonuses(period))) }),
      neighbors: scored(neighbors),
    };
  }

  private withScorers<Result>(
    network: TimedLinkNetwork,
    periods: Period[],
    use: (scorers: TimedScorers[]) => Result,
  ): Result {
    const held: NodeVectors[] = [];
    const scorersOf = ({ past, sources, destinations, rowOf }: Period): TimedScorers => {
      const from = held[held.push(vectorsAt(network, past, network.ends[0], sources)) - 1];
      const to = held[held.push(vectorsAt(network, past, network.ends[1], destinations)) - 1];
      return timedScorers(network.head, past, network.head.statisticsAt(past), {
        asked: { nodes: sources, vectors: from.queries, rows: rowsUpTo(sources.length) },
        offered: { vectors: to.catalogue, rowOf },
      });
    };
    try {
      return use(periods.map(scorersOf));
    } finally {
      for (const vectors of held) vectors.dispose();
    }
  }

  /** Over the periods that have each score, by their numbers of sources. */
  private mean(scoresOf: (period: Period, place: number) => Scores): Scores {
    const scored = this.periods.map((period, p) => ({ weight: period.allSources, scores: scoresOf(period, p) }));
    const meanOf = (name: string): number => {
      const known = scored.filter(({ scores }) => !Number.isNaN(scores[name]));
      const total = sum(known.map(({ weight }) => weight));
      return total > 0 ? sum(known.map(({ weight, scores }) => (weight / total) * scores[name])) : Number.NaN;
    };
    return Object.fromEntries(Object.keys(scored[0]?.scores ?? {}).map((name) => [name, meanOf(name)]));
  }

  private bothWays(lists: Pairs[]): Pairs {
    return joinedPairs(this.links.symmetric ? [...lists, ...lists.map(turnedRound)] : lists);
  }

  private periodOf(positives: Pairs, time: number, existing: number): Period {
    const { links, part } = this;
    const { seed, repeats, window, mostSources } = this.settings;
    const past = links.pastAt(time, window);
    const { catalogue, sourceKeys } = links;
    const key = keyOf(seed, "evaluated sources");
    const all = Int32Array.from(new Set(positives.sources)).sort(
      (a, b) => hash(key, sourceKeys[a]) - hash(key, sourceKeys[b]) || a - b,
    );
    const sources = all.subarray(0, mostSources(existing));
    const sourcePlaces = new Int32Array(sourceKeys.length).fill(-1);
    for (const [place, node] of sources.entries()) sourcePlaces[node] = place;
    const placed = (pairs: Pairs): Pairs => {
      const isKept = (i: number): boolean =>
        sourcePlaces[pairs.sources[i]] >= 0 && catalogue.places[pairs.destinations[i]] < existing;
      const kept = pickPairs(pairs, rowsUpTo(pairs.sources.length).filter(isKept));
      return {
        sources: kept.sources.map((node) => sourcePlaces[node]),
        destinations: kept.destinations.map((node) => catalogue.places[node]),
      };
    };

    const earlier = pickPairs(links.edges, links.rowsBefore(time));
    const linkCounts = new Int32Array(existing);
    for (const node of repeats ? earlier.destinations : bySource([earlier], sourceKeys.length).partners)
      if (catalogue.places[node] < existing) linkCounts[catalogue.places[node]]++;
    const loops = past.sizes.sameType ? [{ sources, destinations: sources }] : [];
    // Where parts overlap, the links of the earlier parts are not ranked, and no part's links are negatives.
    const others = (names: SplitName[]): Pairs =>
      this.bothWays(links.isInOrder ? [] : names.map((name) => links[name]));
    const split = {
      train: placed(earlier),
      unused: placed(joinedPairs([...loops, others(SPLITS.slice(0, SPLITS.indexOf(part)))])),
      val: placed(positives),
      test: placed(others([...SPLITS])),
      symmetric: false,
    };
    const sizes = { sources: sources.length, destinations: existing, sameType: false };
    const evaluationOf = (lists: Partial<typeof split>): LinkEvaluation =>
      createLinkEvaluation({ ...split, ...lists }, sizes, seed, linkCounts);
    const period = {
      past,
      sources,
      destinations: catalogue.nodes.subarray(0, existing),
      rowOf: (node: number) => (catalogue.places[node] < existing ? catalogue.places[node] : -1),
      allSources: all.length,
      coldShare: 1 - new Set(split.train.sources).size / sources.length,
      linkCounts,
    };
    if (!repeats) return { ...period, evaluation: evaluationOf({}) };
    const train = joinedPairs([]);
    const { fresh, repeated } = byNovelty(split.val, bySource([split.train], sources.length));
    return {
      ...period,
      evaluation: evaluationOf({ train }),
      apart: { new: evaluationOf({ val: fresh }), repeated: evaluationOf({ train, val: repeated }) },
    };
  }
}

function byNovelty(links: Pairs, earlier: Partners): { fresh: Pairs; repeated: Pairs } {
  const isRepeat = (i: number): boolean => {
    const partners = partnersOf(earlier, links.sources[i]);
    return partners[lowerBound(partners, links.destinations[i])] === links.destinations[i];
  };
  const all = rowsUpTo(links.sources.length);
  return {
    fresh: pickPairs(
      links,
      all.filter((i) => !isRepeat(i)),
    ),
    repeated: pickPairs(links, all.filter(isRepeat)),
  };
}

const joinedPairs = (lists: Pairs[]): Pairs => ({
  sources: lists.reduce<Int32Array>((all, { sources }) => joined(all, sources), NO_NODES),
  destinations: lists.reduce<Int32Array>((all, { destinations }) => joined(all, destinations), NO_NODES),
});
