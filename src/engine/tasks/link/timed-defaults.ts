// Chooses the model, batches and stopping of a link job whose pairs are read as of their times.

import { findRelation } from "../../../spec/defaults/look-up.js";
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
import { resolveDirection } from "../edge-defaults.js";
import { featureWarnings } from "../feature-defaults.js";
import { SCORE_BYTES } from "../ranking/sizes.js";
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
/** A link in the split, in order of time, and among each end's known partners. */
const LINK_BYTES = 64;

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
  const chosen = {
    task,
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
  const { relation, negatives, sharedNegatives } = linkTask(spec);
  const width = stateWidth(spec.model);
  const seeds = Math.max(NODES_AT_ONCE, links * (1 + negatives) + sharedNegatives);
  const { weights, step, kept } = subgraphBytes(spec, report, seeds, width, true);
  const ends = report.nodeTypes.filter(({ name }) => name === relation[0] || name === relation[2]);
  return {
    weights,
    step: step + SCORE_BYTES * links * (1 + negatives + sharedNegatives),
    kept: kept + 16 * width * sum(ends.map(({ count }) => count)) + LINK_BYTES * findRelation(report, relation).count,
  };
}
