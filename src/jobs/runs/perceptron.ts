// The baseline that says whether the graph helps: the job's examples again, with a model that reads no edge.

import type { Examples } from "../../engine/tasks/definition.js";
import { fit } from "../../engine/training/fit.js";
import { perceptronSpec } from "../../planning/baseline.js";
import type { Scores } from "../../spec/job-result.js";
import type { TrainSpec } from "../../spec/job-spec.js";

/** `jobSteps` are those that the job took. */
export async function perceptronBaseline(
  job: TrainSpec,
  examples: Examples,
  jobSteps: number,
  signal: AbortSignal,
): Promise<{ scores?: Scores; warning?: string }> {
  const spec = perceptronSpec(job, examples.trainCount, jobSteps);
  if (!spec) return {};
  if (job.runtime.partitioned)
    return { warning: 'A partitioned job has no "mlp" baseline, since no rank holds all the features.' };
  try {
    const { result } = await fit(examples, spec, { signal, edgeless: true, emit() {}, progress() {} });
    const { metrics, steps = 0 } = result;
    return { scores: { ...(metrics.test ?? metrics.val ?? metrics.train), steps } };
  } catch (error) {
    // The model is trained, and must not be lost over its baseline.
    signal.throwIfAborted();
    return { warning: `There is no "mlp" baseline: ${(error as Error).message}` };
  }
}
