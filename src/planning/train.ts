// Chooses every setting that a train request leaves out, from the dataset's report alone.

import { randomInt } from "node:crypto";
import { isGeometric, readsEdges } from "../engine/models/create.js";
import { refuseMoleculeOptions, resolveModel } from "../engine/models/defaults.js";
import type { Sizes } from "../engine/models/kind.js";
import { batchesPerEpoch, depthsOf, resolveSampler, samplerWarnings } from "../engine/samplers/defaults.js";
import { impliedSampler } from "../engine/samplers/options.js";
import { asksForLinks, checkCodes, isMultiLabel, labelledCount, resolveTask } from "../engine/targets/defaults.js";
import { featureWarnings, resolveFeatures } from "../engine/tasks/feature-defaults.js";
import { type Defaults, moleculeDefaults } from "../engine/tasks/graph/defaults.js";
import { linkDefaults } from "../engine/tasks/link/defaults.js";
import { resolveOptimizer, resolveStop } from "../engine/tasks/schedule-defaults.js";
import type { DatasetFacts } from "../spec/defaults/look-up.js";
import { findNodeType } from "../spec/defaults/look-up.js";
import { resolveRuntime } from "../spec/defaults/runtime.js";
import { resolveSplit } from "../spec/defaults/split.js";
import type { TrainRequest } from "../spec/job-request.js";
import type { TrainSpec } from "../spec/job-spec.js";
import { unworkable } from "../spec/problem.js";
import type { DatasetReport } from "../spec/report.js";
import { checkRanks, isDistributed, runsOnRanks } from "./ranks.js";

/** Below this many, a model overfits without weight decay. */
const FEW_NODES = 5000;
/** From this many training nodes, an epoch has steps enough for a wider model. */
const MANY_NODES = 50_000;

function checkSchedule({ optimizer, stop }: TrainSpec): void {
  if (optimizer.schedule === "cosine" && stop.epochs === undefined && stop.steps === undefined) {
    const detail = "A cosine schedule needs to know the run's length. Give stop.epochs or stop.steps.";
    throw unworkable("endless-schedule", "/optimizer/schedule", detail);
  }
}

function sizesFor(trainCount: number): Omit<Sizes, "layers" | "deepLayers"> {
  const many = trainCount >= MANY_NODES;
  const hidden = many ? 256 : 128;
  return { hidden, narrow: many ? hidden : 64, heads: 8, attended: hidden, dropout: 0.5 };
}

function nodeDefaults(request: TrainRequest, report: DatasetReport, seed: number): Defaults {
  const nodes = findNodeType(report, request.task?.nodeType, "/task/nodeType");
  const task = resolveTask(request.task, nodes, "node", !request.preset);
  const labelled = labelledCount(task, nodes);
  const { split, trainCount } = resolveSplit(request.split, nodes, labelled, seed);
  if (!request.from) checkCodes(task, nodes);
  const multiLabel = isMultiLabel(task, nodes);
  const facts = { trainCount, report };
  refuseMoleculeOptions(request.model);
  const model = resolveModel(request.model, { ...sizesFor(trainCount), ...depthsOf(request.sampler) });
  const sampler = resolveSampler(request.sampler, { ...facts, edgeless: !readsEdges(model), layers: model.layers });
  const steps = Math.ceil(batchesPerEpoch(sampler, trainCount) / (request.optimizer?.accumulate ?? 1));
  // Micro-F1 stays flat for long stretches, until outputs cross their threshold.
  const stop = resolveStop(request.stop, steps, { length: 1000, patience: multiLabel ? 100 : 50 });
  const few = trainCount < FEW_NODES;
  // A loss that is averaged over many labels has gradients too small to stand up to decay.
  const usual = { learningRate: few ? 0.01 : 0.003, weightDecay: few && !multiLabel ? 5e-4 : 0 };
  const chosen = {
    task,
    split,
    features: resolveFeatures(request.features, report, task, {
      splitBy: "column" in split ? split.column : undefined,
      adapts: !request.preset && readsEdges(model),
    }),
    model,
    sampler,
    optimizer: resolveOptimizer(request.optimizer, usual),
    stop,
  };
  return {
    chosen,
    warnings: [...featureWarnings(request.features, report, task), ...samplerWarnings(request.sampler, sampler)],
  };
}

export function resolveTrainSpec(
  request: TrainRequest,
  dataset: DatasetFacts,
): { spec: TrainSpec; warnings: string[] } {
  const seed = request.seed ?? randomInt(2 ** 31);
  const { molecules } = dataset.report;
  const choose = (own: TrainRequest): Defaults =>
    molecules
      ? moleculeDefaults(own, dataset.report, molecules, seed)
      : (asksForLinks(request.task) ? linkDefaults : nodeDefaults)(own, dataset.report, seed);
  const alone = choose(request);
  // A deep model's usual sampler needs one process.
  const unshared = !molecules && isDistributed(request.runtime) && !runsOnRanks(alone.chosen.sampler);
  const open = !impliedSampler(request.sampler) && !request.sampler?.budgets;
  const { chosen, warnings } =
    unshared && open ? choose({ ...request, sampler: { ...request.sampler, kind: "neighbor" } }) : alone;
  const spec: TrainSpec = {
    ...request,
    type: "train",
    dataset: dataset.id,
    name: request.name ?? dataset.name,
    seed,
    baselines: request.baselines ?? true,
    ...chosen,
    checkpoint: { keep: "best", everySeconds: 30, ...request.checkpoint },
    runtime: resolveRuntime(request.runtime),
  };
  checkSchedule(spec);
  warnings.push(...checkRanks(spec.runtime, spec.sampler, dataset.report));
  if (spec.runtime.precomputeBases && !isGeometric(spec.model)) {
    warnings.push(`runtime.precomputeBases has no effect on the "${spec.model.kind}" model, which has no bases.`);
  }
  return { spec, warnings };
}
