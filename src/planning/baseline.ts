import { mapTypes } from "../engine/graph/block.js";
import { perceptron } from "../engine/models/defaults.js";
import { BATCH_SIZE } from "../engine/samplers/sizes.js";
import type { Examples, PerceptronPlan } from "../engine/tasks/definition.js";
import { resolveOptimizer, resolveStop } from "../engine/tasks/schedule-defaults.js";
import { taskOf } from "../engine/tasks/table.js";
import type { TrainSpec } from "../spec/job-spec.js";

const FEW_EXAMPLES = 1000;
const MOST_MEANS_STEPS = 1000;

/** The same job for a small perceptron. Its length never depends on the clock. */
function specFor(plan: PerceptronPlan, spec: TrainSpec, trainCount: number, jobSteps: number): TrainSpec {
  const { task, features, runtime, optimizer } = spec;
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
    task: { ...task, ...(task.spreadResiduals && { spreadResiduals: false }), ...plan.task },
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

/** The `mlp` baseline, which reads no edge, if the task has one. */
export function perceptronSpec(spec: TrainSpec, trainCount: number, jobSteps: number): TrainSpec | undefined {
  const plan = taskOf(spec.task).perceptron(spec);
  return plan && specFor(plan, spec, trainCount, jobSteps);
}

/** The `neighborMeans` baseline, if the examples have one. */
export function meansSpec(job: TrainSpec, { means, trainCount }: Examples, jobSteps: number): TrainSpec | undefined {
  if (!means) return undefined;
  const plan = { dropout: trainCount < FEW_EXAMPLES ? 0.5 : 0.1, fewestSteps: 500 };
  const spec = specFor(plan, job, trainCount, Math.min(jobSteps, MOST_MEANS_STEPS));
  const model = { ...spec.model, direction: job.model.direction };
  if (means === "table") return { ...spec, model };
  const { embedding: _, types, ...features } = job.features;
  return {
    ...spec,
    features: { ...features, degree: true, types: types && mapTypes(types, ({ embedding: _, ...columns }) => columns) },
    // Only a model that reads edges is given counts, sums and summaries. With fanouts of 0, this one is their perceptron.
    model: { ...model, kind: "sage" },
  };
}
