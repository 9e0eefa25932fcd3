// Chooses the model, batches and stopping of a link job. They follow one recipe that beats most-popular on varied graphs.

import { findRelation } from "../../../spec/defaults/look-up.js";
import { timeColumnOf } from "../../../spec/defaults/split.js";
import type { TrainRequest } from "../../../spec/job-request.js";
import { unworkable } from "../../../spec/problem.js";
import type { DatasetReport } from "../../../spec/report.js";
import type { SamplerRequest } from "../../../spec/requests/sampler.js";
import { readsEdges, stateWidth } from "../../models/create.js";
import { refuseMoleculeOptions, resolveModel } from "../../models/defaults.js";
import {
  batchesPerEpoch,
  checkDrawsLinks,
  depthsOf,
  drawsEdges,
  FANOUT,
  resolveSampler,
} from "../../samplers/defaults.js";
import { readsWholeGraph } from "../../samplers/kinds.js";
import { BATCH_SIZE, isSmall } from "../../samplers/sizes.js";
import type { Defaults } from "../definition.js";
import { type EdgeFacts, withEdgeChoices } from "../edge-defaults.js";
import { featureWarnings, resolveFeatures } from "../feature-defaults.js";
import { resolveOptimizer, resolveStop } from "../schedule-defaults.js";
import { isTimed, withTime } from "../subgraph/defaults.js";
import { withOneTypeDefaults } from "./one-type-defaults.js";
import type { LinkSpec } from "./options.js";
import { resolveLinkSplit, resolveLinkTask } from "./options.js";
import { timedLinkDefaults } from "./timed-defaults.js";
import { wantsRepeats, withTimedOptions } from "./timed-options.js";
import { withTwoTypeDefaults } from "./two-type-defaults.js";

const SIZES = { hidden: 64, narrow: 64, heads: 4, attended: 64, dropout: 0 };
/** A batch that reads every edge allows the longer step. */
const LEARNING_RATE = { whole: 0.01, sampled: 0.005 };
/** On a small graph. A batch's own links are hidden from it, so fewer batches would leave it too little to read. */
const BATCHES = 8;
/** In steps, which are 40 and 5 epochs of such a graph. */
const LENGTH = 320;
const PATIENCE = 40;

function withBatches(
  request: SamplerRequest = {},
  pairs: number,
  layers: number,
  report: DatasetReport,
): SamplerRequest {
  checkDrawsLinks(request);
  const batchSize = Math.ceil(pairs / BATCHES);
  if (readsWholeGraph(request)) return { batchSize, ...request };
  // Every edge, as under `full`, but only of the nodes that a batch reaches.
  if (isSmall(report) && !drawsEdges(request))
    return { kind: "neighbor", fanouts: Array<number>(layers).fill(-1), batchSize, ...request };
  // Naming fanouts keeps a deep model from being given the gas sampler.
  const reach = request.kind || request.budgets ? {} : { fanouts: Array<number>(layers).fill(FANOUT) };
  return { batchSize: Math.min(batchSize, BATCH_SIZE), ...reach, ...request };
}

export const DEGREE_OBSTACLE = "would count held-out links";

function refuseGroupsWithTimes({ negativeGroups = 1 }: LinkSpec): void {
  if (negativeGroups === 1) return;
  const detail =
    'task.negativeGroups does not apply to links that are read as of their times. Remove it, or set task.asOf to "end".';
  throw unworkable("inapplicable-option", "/task/negativeGroups", detail);
}

export function linkDefaults(request: TrainRequest, resolved: LinkSpec, report: DatasetReport, seed: number): Defaults {
  const relation = findRelation(report, resolved.relation);
  const { split, trainCount } = resolveLinkSplit(request.split, relation, seed, {
    byTime: !request.preset,
    repeats: wantsRepeats(request, relation),
  });
  const task = withTimedOptions(request, withTime(request, resolved, timeColumnOf(relation, split)), relation, split);
  if (isTimed(task)) {
    refuseGroupsWithTimes(task);
    return timedLinkDefaults(request, { report, task, split, trainCount });
  }
  const filled =
    relation.src === relation.dst
      ? withOneTypeDefaults(request, { report, task, split, trainCount })
      : withTwoTypeDefaults(request, { report, relation, trainCount });
  const settled = filled === request ? task : { ...task, ...resolveLinkTask(filled.task ?? {}, report) };
  return untimedDefaults(filled, { report, task: settled, split, trainCount });
}

function untimedDefaults(
  request: TrainRequest,
  { report, task, split, trainCount }: EdgeFacts & { task: LinkSpec },
): Defaults {
  const facts = { trainCount, report };
  refuseMoleculeOptions(request.model);
  // A skip includes the residual, so it would hide a request for that alone.
  const wishes = request.model?.residual ? {} : { skip: true };
  const model = resolveModel(request.model, { ...SIZES, ...depthsOf(request.sampler) }, wishes);
  const { layers } = model;
  const batches = withBatches(request.sampler, trainCount, layers, report);
  const sampler = resolveSampler(batches, { ...facts, layers, edgeless: !readsEdges(model) });
  const steps = Math.ceil(batchesPerEpoch(sampler, trainCount) / (request.optimizer?.accumulate ?? 1));
  const chosen = {
    task,
    split,
    features: resolveFeatures(request.features, report, task, {
      embeddingWidth: stateWidth(model),
      degreeObstacle: DEGREE_OBSTACLE,
    }),
    model,
    sampler,
    optimizer: resolveOptimizer(request.optimizer, {
      learningRate:
        LEARNING_RATE[readsWholeGraph(sampler) || sampler.fanouts?.every((fanout) => fanout < 0) ? "whole" : "sampled"],
      weightDecay: 0,
    }),
    stop: resolveStop(request.stop, steps, { length: LENGTH, patience: PATIENCE }),
  };
  const warnings = featureWarnings(request.features, report, task);
  if (task.exclude === "none" || task.exclude === "self") {
    warnings.push(
      `With task.exclude "${task.exclude}", a batch may read the links that it is to predict, and learn little else.`,
    );
  }
  return { chosen: withEdgeChoices(request, chosen, { ...facts, task }), warnings };
}
