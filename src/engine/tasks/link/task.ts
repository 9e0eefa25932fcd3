// Predicting the edges of one relation.

import { SPLITS, type SplitName } from "../../../spec/defaults/split.js";
import type { JobResult, SplitScores } from "../../../spec/job-result.js";
import type { TrainSpec } from "../../../spec/job-spec.js";
import { fitEncoders } from "../../features/encoder.js";
import type { GraphData } from "../../graph/data.js";
import { drawableGraph } from "../../graph/drawable.js";
import { bySource, turnedRound } from "../../graph/pairs.js";
import { nodeSet } from "../../graph/whole.js";
import { forward } from "../../models/forward.js";
import type { ModelDescription } from "../../network/network.js";
import { ALONE, gatherValues } from "../../ranks/ranks.js";
import { replicaOf } from "../../ranks/share.js";
import type { ProcessGroup } from "../../samplers/shard.js";
import type { Inheritance } from "../../splits/earlier-parts.js";
import { type LinkSplit, splitLinks } from "../../splits/links.js";
import { linkTask } from "../../targets/defaults.js";
import { trivialBaselineWarning } from "../../targets/skill.js";
import { backend } from "../../tensor/active.js";
import { drawingAhead } from "../drawing.js";
import type { Baselines } from "../task.js";
import { edgesOnly, linksOf, type Task } from "../task.js";
import { linkBatches } from "./batches.js";
import { createLinkEvaluation } from "./evaluation.js";
import { createLinkLoss } from "./loss.js";
import { createLinkNetwork, exactVectors, gatherVectors, type LinkNetwork } from "./network.js";
import { coldSourceWarnings, nullScoreWarnings } from "./warnings.js";

/** Each evaluated source meets every destination, so a sample of sources keeps a part to about this many scores. */
const SCORES = { train: 1e6, val: 3e6, test: 4e9 };
const FEWEST_SOURCES = { train: 200, val: 600, test: 2000 };

export interface LinkTask extends Task {
  network: LinkNetwork;
  split: LinkSplit;
  /** What a result holds beside the model's scores. */
  context(): Pick<JobResult, "evaluationNegatives" | "evaluatedSources">;
  /** After the final scores. */
  baselines(): Baselines;
  /** What the split tells of the scores to come. */
  warnings: string[];
  dispose(): void;
}

export function createLinkTask(
  data: GraphData,
  spec: TrainSpec,
  scratchFolder: string,
  { ranks, shard }: ProcessGroup = { ranks: ALONE },
  { origin, earlierParts }: Inheritance<ModelDescription> = {},
): LinkTask {
  const [task, { sampler, seed }] = [linkTask(spec), spec];
  const [src, , dst] = task.relation;
  const sizes = { sources: nodeSet(data, src).count, destinations: nodeSet(data, dst).count, sameType: src === dst };
  const split = splitLinks(data, task.relation, spec.split, earlierParts);
  const { train, unused, symmetric, withheld } = split;
  const description = { spec, encoders: origin?.encoders ?? fitEncoders(data, spec), relations: origin?.relations };
  const graph = shard?.graphOf(data, {}, seed, { withheld }) ?? drawableGraph(data, {}, seed, { withheld });
  const network = createLinkNetwork(data, description, scratchFolder, graph, shard);
  const { model, input, decode } = network;
  const known = [train, unused];
  const linkedTo = bySource([...known.map(turnedRound), ...(symmetric ? known : [])], sizes.destinations);
  const loss = createLinkLoss(task, linkedTo, sizes.sources);
  // Seeded by the split where it has a seed, so that models on one split meet the same negatives.
  const evaluation = createLinkEvaluation(split, sizes, "seed" in spec.split ? spec.split.seed : 0);
  const most = (name: SplitName): number =>
    Math.max(FEWEST_SOURCES[name], Math.floor(SCORES[name] / sizes.destinations));
  const isUsed = (name: SplitName): boolean => split[name].sources.length > 0;

  /** Rank 0 ranks the catalogue, and the others get nothing. */
  function evaluate(names: SplitName[]): SplitScores {
    const vectors = shard ? gatherVectors(network, shard) : ranks.rank === 0 && exactVectors(network);
    if (!vectors) return {};
    try {
      const scored = names.map((name) => [name, evaluation.scores(vectors, name, most(name))]);
      return Object.fromEntries(scored);
    } finally {
      vectors.dispose();
    }
  }

  const batching = {
    task,
    positives: train,
    flips: symmetric,
    withheld,
    sampler,
    layers: spec.model.layers,
    seed,
    replica: replicaOf(ranks),
  };
  return {
    network,
    split,
    itemCount: train.sources.length,
    ranksOnly: task.loss === "contrastive",
    sample: linkBatches(data, batching, backend().device, shard),
    ...drawingAhead({ data: edgesOnly(data), batching }, input, shard),
    targets: (batch) => loss.targets(linksOf(batch)),
    fetch: ({ blocks }) => input.fetch(blocks[0]),
    outputs: (batch, rows, dropoutKey) =>
      loss.logits(decode(forward(model, batch.blocks, rows, dropoutKey).outputs), linksOf(batch)),
    // Without non-links, no score can tell one epoch from another.
    validate: () =>
      isUsed("val") && evaluation.negatives > 0 ? gatherValues(ranks, evaluate(["val"]).val)[0] : undefined,
    finalScores: () => evaluate(SPLITS.filter(isUsed)),
    baselines(): Baselines {
      if (!isUsed("test")) return { scores: {}, warnings: [] };
      const { scores, isBeaten } = evaluation.popular("test", most("test"));
      return { scores: { popular: scores }, warnings: isBeaten ? [] : [trivialBaselineWarning("popular", "test")] };
    },
    warnings: coldSourceWarnings(evaluation),
    scoreWarnings: (scores) => nullScoreWarnings(scores.test ?? scores.val ?? scores.train),
    context: () => ({
      evaluationNegatives: evaluation.negatives,
      ...(most("test") < evaluation.sources("test") && { evaluatedSources: most("test") }),
    }),
    dispose: () => network.dispose(),
  };
}
