// Chooses every setting that a train request leaves out, from the dataset's report alone.
import { randomInt } from "node:crypto";
import type { TrainRequest } from "../job-request.js";
import type { OptimizerSpec, StopSpec, TrainSpec } from "../job-spec.js";
import { unworkable } from "../problem.js";
import type { DatasetReport } from "../report.js";
import { featureWarnings, resolveFeatures } from "./features.js";
import { gasWarnings } from "./gas.js";
import { checkSkip, resolveModel } from "./model.js";
import { type Defaults, moleculeDefaults } from "./molecules.js";
import { resolveRuntime } from "./runtime.js";
import { batchesPerEpoch, resolveSampler } from "./sampler.js";
import { resolveSplit } from "./split.js";
import { type DatasetFacts, findNodeType, isMultiLabel, labelledCount, resolveTask } from "./task.js";

/** Below this many, a model overfits without weight decay. */
const FEW_NODES = 5000;

/** Short epochs get more of them, and more patience: what counts is the number of steps. */
function resolveStop(request: TrainRequest["stop"] = {}, stepsPerEpoch: number, multiLabel: boolean): StopSpec {
  const epochsFor = (steps: number, least: number): number => Math.max(least, Math.ceil(steps / stepsPerEpoch));
  const limited = [request.epochs, request.steps, request.seconds].some((limit) => limit !== undefined);
  // Micro-F1 stays flat for long stretches, until outputs cross their threshold.
  const patience = epochsFor(multiLabel ? 100 : 50, 3);
  return { ...(!limited && { epochs: epochsFor(1000, 30) }), patience, ...request };
}

function resolveOptimizer(
  request: TrainRequest["optimizer"] = {},
  trainCount: number,
  multiLabel: boolean,
): OptimizerSpec {
  // A loss that is averaged over many labels has gradients too small to stand up to decay.
  const weightDecay = request.weightDecay ?? (trainCount < FEW_NODES && !multiLabel ? 5e-4 : 0);
  return {
    kind: "adam",
    learningRate: request.kind === "sgd" ? 0.3 : trainCount < FEW_NODES ? 0.01 : 0.003,
    weightDecay,
    otherWeightDecay: weightDecay,
    clipGradNorm: null,
    schedule: "constant",
    accumulate: 1,
    ...request,
  };
}

function checkSchedule({ optimizer, stop }: TrainSpec): void {
  if (optimizer.schedule === "cosine" && stop.epochs === undefined && stop.steps === undefined) {
    const detail = "A cosine schedule needs to know the run's length. Give stop.epochs or stop.steps.";
    throw unworkable("endless-schedule", "/optimizer/schedule", detail);
  }
}

function nodeDefaults(request: TrainRequest, report: DatasetReport, seed: number): Defaults {
  const nodes = findNodeType(report, request.task?.nodeType, "/task/nodeType");
  const task = resolveTask(request.task, nodes);
  const labelled = labelledCount(task, nodes);
  const { split, trainCount } = resolveSplit(request.split, nodes, labelled, seed);
  const multiLabel = isMultiLabel(task, nodes);
  const facts = { trainCount, report };
  const model = resolveModel(request.model, { ...facts, sampler: request.sampler });
  const sampler = resolveSampler(request.sampler, { ...facts, model: model.kind, layers: model.layers });
  const steps = Math.ceil(batchesPerEpoch(sampler, trainCount) / (request.optimizer?.accumulate ?? 1));
  const stop = resolveStop(request.stop, steps, multiLabel);
  const chosen = {
    task,
    split,
    features: resolveFeatures(request.features, report, task),
    model,
    sampler,
    optimizer: resolveOptimizer(request.optimizer, trainCount, multiLabel),
    stop,
  };
  return {
    chosen,
    warnings: [...featureWarnings(request.features, report, task), ...gasWarnings(request.sampler, sampler)],
  };
}

export function resolveTrainSpec(
  request: TrainRequest,
  dataset: DatasetFacts,
): { spec: TrainSpec; warnings: string[] } {
  const seed = request.seed ?? randomInt(2 ** 31);
  const { molecules } = dataset.report;
  const { chosen, warnings } = molecules
    ? moleculeDefaults(request, dataset.report, molecules, seed)
    : nodeDefaults(request, dataset.report, seed);
  const spec: TrainSpec = {
    ...request,
    type: "train",
    dataset: dataset.id,
    name: request.name ?? dataset.name,
    seed,
    ...chosen,
    checkpoint: { keep: "best", everySeconds: 30, ...request.checkpoint },
    runtime: resolveRuntime(request.runtime),
  };
  checkSchedule(spec);
  checkSkip(request.model, spec.model.kind);
  if (spec.runtime.precomputeBases && spec.model.kind !== "se3-transformer") {
    warnings.push(`runtime.precomputeBases has no effect on the "${spec.model.kind}" model, which has no bases.`);
  }
  return { spec, warnings };
}
