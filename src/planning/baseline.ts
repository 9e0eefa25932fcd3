import { perceptron } from "../engine/models/defaults.js";
import { BATCH_SIZE } from "../engine/samplers/sizes.js";
import { isGraphTask, isLinkTask } from "../engine/targets/defaults.js";
import { resolveOptimizer, resolveStop } from "../engine/tasks/schedule-defaults.js";
import type { TrainSpec } from "../spec/job-spec.js";

const MOLECULE_BATCH = 64;
/** Enough for a perceptron to level off, however short the job was. Its length never depends on the clock. */
const FEWEST_STEPS = { columns: 500, links: 200 };

/**
 * The same job for a small perceptron, which reads no edge. Nothing where the items have no features, so that the graph is
 * all that there is to learn from. A link task's embeddings still learn from the links that they are trained on.
 */
export function perceptronSpec(spec: TrainSpec, trainCount: number, jobSteps: number): TrainSpec | undefined {
  const { task, features, runtime, optimizer } = spec;
  const [molecules, links] = [isGraphTask(task), isLinkTask(task)];
  if (!molecules && !links && features.columns.length === 0) return undefined;
  const shared = { batchSize: molecules ? MOLECULE_BATCH : BATCH_SIZE, dropLast: false };
  const steps = Math.max(jobSteps, links ? FEWEST_STEPS.links : FEWEST_STEPS.columns);
  const stop = resolveStop({ steps }, Math.ceil(trainCount / shared.batchSize), { length: steps, patience: 30 });
  return {
    ...spec,
    features: { ...features, degree: false },
    model: { ...perceptron(molecules || links ? 0 : 0.5), pooling: spec.model.pooling },
    sampler: molecules ? { kind: "full", ...shared } : { kind: "neighbor", fanouts: [0, 0], ...shared },
    optimizer: resolveOptimizer(
      {},
      { learningRate: 0.01, weightDecay: optimizer.kind === "adam" ? optimizer.weightDecay : 0 },
    ),
    stop,
    checkpoint: { keep: "best", everySeconds: Number.POSITIVE_INFINITY },
    runtime: { backend: runtime.backend, precision: runtime.precision, samplerWorkers: 0 },
  };
}
