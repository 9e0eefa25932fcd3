// Chooses the model, batches and stopping of a link job whose pairs are read as of their times.

import { findNodeType, findRelation } from "../../../spec/defaults/look-up.js";
import type { TrainRequest } from "../../../spec/job-request.js";
import type { TrainSpec } from "../../../spec/job-spec.js";
import { unworkable } from "../../../spec/problem.js";
import type { DatasetReport } from "../../../spec/report.js";
import { sum } from "../../../spec/sums.js";
import { stateWidth } from "../../models/create.js";
import { refuseMoleculeOptions, resolveModel } from "../../models/defaults.js";
import { batchesPerEpoch, layersOf } from "../../samplers/defaults.js";
import type { Defaults } from "../definition.js";
import type { EdgeFacts } from "../edge-defaults.js";
import { resolveDirection, takesNewDefaults } from "../edge-defaults.js";
import { featureWarnings } from "../feature-defaults.js";
import { MOST_HABITS } from "../ranking/habits.js";
import { HABIT_BYTES, SCORE_BYTES } from "../ranking/sizes.js";
import { NODES_AT_ONCE } from "../ranking/timed-vectors.js";
import { resolveOptimizer, resolveStop } from "../schedule-defaults.js";
import { idleRuntimeOptions, resolveSubgraphFeatures, resolveSubgraphSampler } from "../subgraph/defaults.js";
import { subgraphBytes } from "../subgraph/sizes.js";
import { linkTask } from "./options.js";

const SIZES = { hidden: 64, narrow: 64, heads: 4, attended: 64, dropout: 0 };
const LEARNING_RATE = 0.005;
/** In an epoch, roughly. A batch reads none of its own links, so fewer would leave it an older graph. */
const BATCHES = 32;
const LARGEST_BATCH = 4096;
/** A link in the split, in order of time, among each end's known partners, and in the indexes by either end. */
const LINK_BYTES = 128;

/** A power of four, so that a few more rows seldom change it. */
const batchSizeFor = (links: number): number =>
  Math.min(LARGEST_BATCH, 4 ** Math.max(0, Math.round(Math.log2(links / BATCHES) / 2)));

export function timedLinkDefaults(request: TrainRequest, facts: EdgeFacts): Defaults {
  const { task, split, trainCount, report } = facts;
  if (request.features?.labels)
    throw unworkable("inapplicable-option", "/features/labels", "Links have no targets. Remove features.labels.");
  refuseMoleculeOptions(request.model);
  // Among the links alone, a second hop takes three times as long and ranks no better.
  const { name, reverse } = findRelation(report, task.relation);
  const isAlone = report.relations.every((relation) => relation.name === name || relation.name === reverse);
  const layers = layersOf(request.sampler) ?? (isAlone ? 1 : 2);
  const direction = resolveDirection({ ...request, from: undefined, preset: undefined }, facts);
  const model = resolveModel(
    { ...(direction && { direction }), ...request.model },
    { ...SIZES, layers, deepLayers: layersOf(request.sampler) ?? 2 },
    request.model?.residual ? {} : { skip: true },
  );
  const sampler = resolveSubgraphSampler(request, task, model, facts, batchSizeFor(trainCount));
  const steps = Math.ceil(batchesPerEpoch(sampler, trainCount) / (request.optimizer?.accumulate ?? 1));
  // Validation gives what a pair has in common its weight, which may be none.
  const isOpen = takesNewDefaults(request) && !request.task?.decoder && !request.model?.kind;
  const chosen = {
    task: { ...task, ...(isOpen && { decoder: "neighbors" }) },
    split,
    features: resolveSubgraphFeatures(request, facts, { embeddingWidth: stateWidth(model) }),
    model,
    sampler,
    optimizer: resolveOptimizer(request.optimizer, { learningRate: LEARNING_RATE, weightDecay: 0 }),
    stop: resolveStop(request.stop, steps, { length: 0, patience: 0 }),
  };
  const idle = [...idleRuntimeOptions(request), ...(task.exclude === "pair" ? [] : ["task.exclude"])];
  const warnings = idle.map((option) => `${option} has no effect where links are read as of their times.`);
  return { chosen, warnings: [...featureWarnings(request.features, report, task), ...warnings] };
}

/** As `TaskSizes.wholeBatch`. It keeps the vectors of both ends' nodes, on the host and as tensors. */
export function timedLinkBytes(
  spec: TrainSpec,
  report: DatasetReport,
  links: number,
): { weights: number; step: number; kept: number } {
  const { relation, negatives, sharedNegatives, repeats } = linkTask(spec);
  const width = stateWidth(spec.model);
  const { count } = findRelation(report, relation);
  const [sources, destinations] = [relation[0], relation[2]].map(
    (type) => findNodeType(report, type, "/dataset").count,
  );
  const each = repeats ? Math.min(MOST_HABITS, destinations, Math.ceil(count / sources)) : 0;
  const habits = Math.min(links, sources) * each;
  const seeds = Math.max(NODES_AT_ONCE, links * (1 + negatives) + sharedNegatives + Math.min(habits, destinations));
  const { weights, step, kept } = subgraphBytes(spec, report, seeds, width, true);
  const ends = report.nodeTypes.filter(({ name }) => name === relation[0] || name === relation[2]);
  return {
    weights,
    step: step + SCORE_BYTES * links * (1 + negatives + sharedNegatives + each) + HABIT_BYTES * habits,
    kept: kept + 16 * width * sum(ends.map((nodes) => nodes.count)) + LINK_BYTES * count,
  };
}
