// Scores a part's links as of its start, among the destinations that existed then. Parts that overlap in time, as random
// ones do, are cut into periods, each scored as of its own start.

import type { SplitName } from "../../../spec/defaults/split.js";
import { SPLITS } from "../../../spec/defaults/split.js";
import type { Scores } from "../../../spec/job-result.js";
import { sum } from "../../../spec/sums.js";
import { NO_NODES, rowsUpTo } from "../../graph/block.js";
import type { Pairs } from "../../graph/pairs.js";
import { bySource, turnedRound } from "../../graph/pairs.js";
import { firstLater } from "../../graph/timeline.js";
import { hash, keyOf } from "../../random.js";
import { Lead } from "../../targets/skill.js";
import { dotScorer } from "../ranking/scorer.js";
import type { TimedNetwork } from "../ranking/timed-vectors.js";
import { nodeVectors } from "../ranking/timed-vectors.js";
import { joined } from "./batches.js";
import type { LinkEvaluation } from "./evaluation.js";
import { createLinkEvaluation } from "./evaluation.js";
import type { TimedLinks } from "./timed-links.js";
import { pickPairs } from "./timed-links.js";

const PERIODS = 8;

/** Its evaluation numbers nodes by their places in `sources` and `destinations`, and holds its links as "val". */
interface Period {
  time: number;
  sources: Int32Array;
  destinations: Int32Array;
  /** Its sources before they were sampled. */
  allSources: number;
  coldShare: number;
  evaluation: LinkEvaluation;
}

export class TimedEvaluation {
  /** The share of the part's links that lead to a node that did not exist yet. */
  readonly unofferedShare: number;
  private readonly periods: Period[] = [];

  /** `mostSources` caps them, for a catalogue of that size. Only the latest of the training links are scored. */
  constructor(
    private readonly links: TimedLinks,
    private readonly part: SplitName,
    private readonly sameType: boolean,
    private readonly seed: number,
    mostSources: (destinations: number) => number,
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
      if (kept.length > 0)
        this.periods.push(this.periodOf(pickPairs(all, kept), time, existing, mostSources(existing)));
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

  /** The share of the sources that had no link yet. */
  get coldShare(): number {
    return this.mean(({ coldShare }) => ({ coldShare })).coldShare;
  }

  scores(network: TimedNetwork): Scores {
    return this.mean(({ time, sources, destinations, evaluation }) => {
      const from = nodeVectors(network, network.ends[0], sources, time);
      const to = nodeVectors(network, network.ends[1], destinations, time);
      try {
        return evaluation.scores(dotScorer({ queries: from.queries, catalogue: to.catalogue }), "val");
      } finally {
        from.dispose();
        to.dispose();
      }
    });
  }

  /** Of ranking destinations by their earlier links. `isBeaten` compares it with the latest `scores`. */
  popular(): { scores: Scores; isBeaten: boolean } {
    const lead = new Lead();
    const scores = this.mean(({ evaluation }) => evaluation.popular("val", undefined, lead).scores);
    return { scores, isBeaten: lead.isSignificant };
  }

  /** Over the periods that have each score, by their numbers of sources. */
  private mean(scoresOf: (period: Period) => Scores): Scores {
    const scored = this.periods.map((period) => ({ weight: period.allSources, scores: scoresOf(period) }));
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

  private periodOf(positives: Pairs, time: number, existing: number, most: number): Period {
    const { links, part, seed } = this;
    const { catalogue, sourceKeys } = links;
    const key = keyOf(seed, "evaluated sources");
    const all = Int32Array.from(new Set(positives.sources)).sort(
      (a, b) => hash(key, sourceKeys[a]) - hash(key, sourceKeys[b]) || a - b,
    );
    const sources = all.subarray(0, most);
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
    for (const node of bySource([earlier], sourceKeys.length).partners)
      if (catalogue.places[node] < existing) linkCounts[catalogue.places[node]]++;
    const loops = this.sameType ? [{ sources, destinations: sources }] : [];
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
    return {
      time,
      sources,
      destinations: catalogue.nodes.subarray(0, existing),
      allSources: all.length,
      coldShare: 1 - new Set(split.train.sources).size / sources.length,
      evaluation: createLinkEvaluation(split, sizes, seed, linkCounts),
    };
  }
}

const joinedPairs = (lists: Pairs[]): Pairs => ({
  sources: lists.reduce<Int32Array>((all, { sources }) => joined(all, sources), NO_NODES),
  destinations: lists.reduce<Int32Array>((all, { destinations }) => joined(all, destinations), NO_NODES),
});
