// Chooses every setting that a train request leaves out, from the dataset's report alone.
import { randomInt } from "node:crypto";
import type { TrainRequest } from "../job-request.js";
import type { OptimizerSpec, StopSpec, TrainSpec } from "../job-spec.js";
import { unworkable } from "../problem.js";
import { featureWarnings, resolveFeatures } from "./features.js";
import { gasWarnings } from "./gas.js";
import { resolveModel } from "./model.js";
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
  stop: StopSpec,
): OptimizerSpec {
  if (request.schedule === "cosine" && stop.epochs === undefined && stop.steps === undefined) {
    const detail = "A cosine schedule needs to know the run's length. Give stop.epochs or stop.steps.";
    throw unworkable("endless-schedule", "/optimizer/schedule", detail);
  }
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

export function resolveTrainSpec(
  request: TrainRequest,
  dataset: DatasetFacts,
): { spec: TrainSpec; warnings: string[] } {
  const seed = request.seed ?? randomInt(2 ** 31);
  const nodes = findNodeType(dataset.report, request.task?.nodeType, "/task/nodeType");
  const task = resolveTask(request.task, nodes);
  const labelled = labelledCount(task, nodes);
  const { split, trainCount } = resolveSplit(request.split, nodes, labelled, seed);
  const multiLabel = isMultiLabel(task, nodes);
  const facts = { trainCount, report: dataset.report };
  const model = resolveModel(request.model, { ...facts, sampler: request.sampler });
  const sampler = resolveSampler(request.sampler, { ...facts, model: model.kind, layers: model.layers });
  const steps = Math.ceil(batchesPerEpoch(sampler, trainCount) / (request.optimizer?.accumulate ?? 1));
  const stop = resolveStop(request.stop, steps, multiLabel);
  const spec: TrainSpec = {
    ...request,
    type: "train",
    dataset: dataset.id,
    name: request.name ?? dataset.name,
    seed,
    task,
    split,
    features: resolveFeatures(request.features, nodes, task),
    model,
    sampler,
    optimizer: resolveOptimizer(request.optimizer, trainCount, multiLabel, stop),
    stop,
    checkpoint: { keep: "best", everySeconds: 30, ...request.checkpoint },
    runtime: resolveRuntime(request.runtime),
  };
  return {
    spec,
    warnings: [...featureWarnings(request.features, nodes, task), ...gasWarnings(request.sampler, sampler)],
  };
}
