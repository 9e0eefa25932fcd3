// Predicting the edges of one relation.

import { SPLITS, type SplitName } from "../../../spec/defaults/split.js";
import type { Scores, SplitScores } from "../../../spec/job-result.js";
import type { TrainSpec } from "../../../spec/job-spec.js";
import { bySource, turnedRound } from "../../graph/pairs.js";
import { nodeSet } from "../../graph/whole.js";
import { forward } from "../../models/forward.js";
import { packModel } from "../../network/model-file.js";
import type { Ranks } from "../../ranks/ranks.js";
import { gatherValues } from "../../ranks/ranks.js";
import { replicaOf } from "../../ranks/share.js";
import type { LinkSplit } from "../../splits/links.js";
import { readableLinks } from "../../splits/links.js";
import type { Baselines } from "../../targets/skill.js";
import { trivialBaselineWarning } from "../../targets/skill.js";
import { backend } from "../../tensor/active.js";
import type { TaskSetting } from "../definition.js";
import { drawingAhead } from "../drawing.js";
import type { EncodedInputs } from "../networks.js";
import { cacheWarnings, shardResult } from "../networks.js";
import { mostSources } from "../ranking/sizes.js";
import type { LinkVectors } from "../ranking/vectors.js";
import type { TaskWithModel } from "../task.js";
import { edgesOnly, noValidationWarnings } from "../task.js";
import { type LinkValidation, linkAblation } from "./ablation.js";
import { linkBatches, linksOf } from "./batches.js";
import { createLinkEvaluation } from "./evaluation.js";
import { isolatedAsNew } from "./isolated.js";
import { knownLinks } from "./known-links.js";
import { createLinkLoss } from "./loss.js";
import { neighborScorer } from "./neighbor-weights.js";
import { createLinkNetwork, exactVectors, gatherVectors } from "./network.js";
import { linkTask } from "./options.js";
import { type PairStatistics, pairStatistics, statisticsFor } from "./pair-statistics.js";
import { coldSourceWarnings, neighborsBaselineWarnings, nullScoreWarnings } from "./warnings.js";

export function createLinkTask(
  spec: TrainSpec,
  { dataset: { graph: data }, scratchFolder, shard }: TaskSetting,
  ranks: Ranks,
  split: LinkSplit,
  { encoded, ...inputs }: EncodedInputs,
): TaskWithModel {
  const task = linkTask(spec);
  const { sampler, seed } = spec;
  const [src, , dst] = task.relation;
  const sizes = { sources: nodeSet(data, src).count, destinations: nodeSet(data, dst).count, sameType: src === dst };
  const { train, unused, symmetric, withheld } = split;
  const network = createLinkNetwork(data, { spec, ...inputs }, scratchFolder, { withheld, shard, encoded });
  const held = shardResult({ ranks, shard }, network);
  const { model, input, decode, neighbors } = network;
  const known = [train, unused];
  const linkedTo = bySource([...known.map(turnedRound), ...(symmetric ? known : [])], sizes.destinations);
  const loss = createLinkLoss(task, linkedTo, sizes.sources);
  // Seeded by the split where it has a seed, so that models on one split meet the same negatives.
  const evaluation = createLinkEvaluation(split, sizes, "seed" in spec.split ? spec.split.seed : 0);
  const most = (name: SplitName): number => mostSources(name, sizes.destinations, train.sources.length);
  const isUsed = (name: SplitName): boolean => split[name].sources.length > 0;

  // Without non-links, no score can tell one epoch from another.
  const canValidate = isUsed("val") && evaluation.negatives > 0;
  let ofKnown: PairStatistics | undefined;
  const statistics: PairStatistics = (statistic) => {
    ofKnown ??= pairStatistics(knownLinks([readableLinks(data, task.relation, split)], sizes));
    return ofKnown(statistic);
  };
  let final: SplitScores = {};

  const resetIsolated = spec.preset ? undefined : isolatedAsNew(network, task.relation, train);

  /** Rank 0 ranks the catalogue, and the others get nothing. */
  function withVectors<Result>(use: (vectors: LinkVectors) => Result): Result | undefined {
    resetIsolated?.();
    const vectors = shard ? gatherVectors(network, shard) : ranks.rank === 0 && exactVectors(network);
    if (!vectors) return undefined;
    try {
      return use(vectors);
    } finally {
      vectors.dispose();
    }
  }

  const scoresOf = (vectors: LinkVectors, name: SplitName, weight = neighbors?.chosen): Scores =>
    evaluation.scores(neighborScorer(vectors, statistics, weight), name, most(name));
  const evaluate = (names: SplitName[]): SplitScores =>
    withVectors((vectors) => Object.fromEntries(names.map((name) => [name, scoresOf(vectors, name)]))) ?? {};

  const batching = {
    task,
    positives: train,
    flips: symmetric,
    ...network.edges,
    sampler,
    layers: spec.model.layers,
    seed,
    replica: replicaOf(ranks),
  };
  return {
    params: network.params,
    itemCount: train.sources.length,
    ranksOnly: task.loss === "contrastive",
    sample: linkBatches(data, batching, backend().device, shard),
    ...drawingAhead(
      { data: edgesOnly(data), maker: { file: "link/batches.js", name: "linkBatches" }, batching },
      input,
      shard,
    ),
    targets: (batch) => loss.targets(linksOf(batch)),
    fetch: ({ blocks }) => input.fetch(blocks[0]),
    outputs: (batch, rows, dropoutKey) =>
      loss.logits(decode(forward(model, batch.blocks, rows, dropoutKey).outputs), linksOf(batch)),
    validate: () => (canValidate ? gatherValues(ranks, evaluate(["val"]).val)[0] : undefined),
    repeatChoices: ({ neighborWeight }) => neighbors?.repeat(neighborWeight),
    calibrate: () =>
      neighbors?.settle(
        canValidate
          ? () => withVectors((vectors) => neighbors.choose(task.metric, (weight) => scoresOf(vectors, "val", weight)))
          : undefined,
      ),
    finalScores() {
      final = evaluate(SPLITS.filter(isUsed));
      return final;
    },
    ablation(work) {
      const validation: LinkValidation = {
        sources: Math.min(most("val"), evaluation.sources("val")),
        destinations: sizes.destinations,
        scores: (vectors, sources, readsLinks) =>
          evaluation.scores(
            neighborScorer(vectors, statistics, readsLinks ? neighbors?.chosen : undefined),
            "val",
            sources,
          ),
      };
      return canValidate ? linkAblation(network, data, validation, work) : undefined;
    },
    baselines(): Baselines {
      if (!isUsed("test")) return { scores: {}, warnings: [] };
      const popular = evaluation.popular("test", most("test"));
      const inCommon = evaluation.baseline(statistics(statisticsFor(sizes.sameType)[0]), "test", most("test"));
      return {
        scores: { popular: popular.scores, neighbors: inCommon.scores },
        warnings: [
          ...(popular.lead.isSignificant ? [] : [trivialBaselineWarning("popular", "test")]),
          ...neighborsBaselineWarnings(task, final.test, inCommon),
        ],
      };
    },
    warnings: () => [
      ...noValidationWarnings(split.val.sources.length, "links"),
      ...cacheWarnings(network),
      ...coldSourceWarnings(evaluation),
    ],
    pack: (weights) => packModel(network.description, weights),
    scoreWarnings: (scores) => nullScoreWarnings(scores.test ?? scores.val ?? scores.train),
    details: () => ({
      evaluationNegatives: evaluation.negatives,
      ...(most("test") < evaluation.sources("test") && { evaluatedSources: most("test") }),
      ...(neighbors && { neighborWeight: neighbors.chosen }),
      ...held,
    }),
    dispose: () => network.dispose(),
  };
}
