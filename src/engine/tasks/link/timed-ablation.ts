// A timed link model, scored without some of its columns and relations.

import { relationKey } from "../../graph/block.js";
import type { IndexedGraph } from "../../network/subgraph/graph.js";
import { uploadedTable } from "../../network/subgraph/mirrors.js";
import type { Ablation, Work } from "../ablation.js";
import { networkWithout } from "../ranking/timed-vectors.js";
import { subgraphAblation } from "../subgraph/ablation.js";
import type { LinkSpec } from "./options.js";
import type { PairStatistics } from "./pair-statistics.js";
import type { TimedEvaluation } from "./timed-evaluation.js";
import type { TimedLinkNetwork } from "./timed-head.js";
import type { LinkPast } from "./timed-past.js";

/** Ranking the catalogue for a source costs about as much as so many seeds. */
const SOURCE_COST = 8;

export interface LinkValidation {
  network: TimedLinkNetwork;
  val: TimedEvaluation;
  /** Another evaluation of the same part, with at most so many sources in each period. */
  sampleOf(most: number): TimedEvaluation;
}

export function timedLinkAblation(
  graph: IndexedGraph,
  task: LinkSpec,
  work: Work,
  { network, val, sampleOf }: LinkValidation,
): Ablation {
  const [src, name, dst] = task.relation;
  const predicted = uploadedTable(graph.history, relationKey({ src, name, dst }));
  // What pairs have in common is the same in every pass that has the links.
  const statistics = new WeakMap<LinkPast, PairStatistics>();
  function statisticsAt(past: LinkPast): PairStatistics {
    const found = statistics.get(past) ?? network.head.statisticsAt(past);
    statistics.set(past, found);
    return found;
  }
  const remembering = { ...network, head: { ...network.head, statisticsAt } };
  return subgraphAblation(graph, task, work, {
    seeds: SOURCE_COST * val.seeds.sources + val.seeds.destinations,
    fixedSeeds: val.seeds.destinations,
    seedsEach: SOURCE_COST,
    sample(most) {
      const some = sampleOf(Math.ceil(most / val.periodCount));
      return {
        examples: some.seeds.sources,
        scores(without) {
          const occluded = networkWithout(remembering, without);
          return without.relations?.includes(predicted) ? some.scoresWithoutLinks(occluded) : some.scores(occluded);
        },
      };
    },
  });
}
