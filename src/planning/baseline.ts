import { perceptron } from "../engine/models/defaults.js";
import { BATCH_SIZE } from "../engine/samplers/sizes.js";
import { resolveOptimizer, resolveStop } from "../engine/tasks/schedule-defaults.js";
import { taskOf } from "../engine/tasks/table.js";
import type { TrainSpec } from "../spec/job-spec.js";

/** The same job for a small perceptron, which reads no edge, if the task has one. Its length never depends on the clock. */
export function perceptronSpec(spec: TrainSpec, trainCount: number, jobSteps: number): TrainSpec | undefined {
  const { task, features, runtime, optimizer } = spec;
  const plan = taskOf(task).perceptron(spec);
  if (!plan) return undefined;
  const sampler = plan.sampler ?? {
    kind: "neighbor",
    fanouts: [0, 0],
    batchSize: BATCH_SIZE,
    dropLast: false,
    order: spec.sampler.order,
  };
  const steps = Math.max(jobSteps, plan.fewestSteps);
  const stop = resolveStop({ steps }, Math.ceil(trainCount / sampler.batchSize), { length: steps, patience: 30 });
  return {
    ...spec,
    task: { ...task, ...(task.spreadResiduals && { spreadResiduals: false }) },
    features: { ...features, degree: false, ...(features.labels && { labels: false }) },
    model: { ...perceptron(plan.dropout), pooling: spec.model.pooling },
    sampler,
    optimizer: resolveOptimizer(
      {},
      { learningRate: 0.01, weightDecay: optimizer.kind === "adam" ? optimizer.weightDecay : 0 },
    ),
    stop,
    checkpoint: { keep: "best", everySeconds: Number.POSITIVE_INFINITY },
    runtime: { backend: runtime.backend, precision: runtime.precision, samplerWorkers: 0 },
  };
}
