// The baselines that are trained on the job's examples: `mlp` says whether the graph helps, and `neighborMeans` whether
// learned messages do.

import type { Examples } from "../../engine/tasks/definition.js";
import { fit } from "../../engine/training/fit.js";
import { meansSpec, perceptronSpec } from "../../planning/baseline.js";
import type { Scores } from "../../spec/job-result.js";
import type { TrainSpec } from "../../spec/job-spec.js";
import { withoutPaths } from "../../spec/without-paths.js";

const missing = (name: string, reason: string): string => `There is no "${name}" baseline: ${reason}`;

/** `jobSteps` are those that the job took. The scores are by baseline. */
export async function perceptronBaselines(
  job: TrainSpec,
  examples: Examples,
  jobSteps: number,
  signal: AbortSignal,
): Promise<{ scores: Record<string, Scores>; warning?: string }> {
  const baselines = [
    { name: "mlp", spec: perceptronSpec(job, examples.trainCount, jobSteps), options: { edgeless: true } },
    { name: "neighborMeans", spec: meansSpec(job, examples, jobSteps), options: { readsMeans: true } },
  ];
  const scores: Record<string, Scores> = {};
  if (job.runtime.partitioned) {
    const names = baselines.flatMap(({ name, spec }) => (spec ? `"${name}"` : [])).join(" or ");
    const warning = `A partitioned job has no ${names} baseline, since no rank holds all the features.`;
    return { scores, ...(names && { warning }) };
  }
  const faults = examples.meansObstacle ? [missing("neighborMeans", examples.meansObstacle)] : [];
  for (const { name, spec, options } of baselines) {
    if (!spec) continue;
    try {
      const { result } = await fit(examples, spec, { ...options, signal, emit() {}, progress() {} });
      const { metrics, steps = 0 } = result;
      scores[name] = { ...(metrics.test ?? metrics.val ?? metrics.train), steps };
    } catch (error) {
      // The model is trained, and must not be lost over its baseline.
      signal.throwIfAborted();
      faults.push(missing(name, withoutPaths((error as Error).message)));
    }
  }
  return { scores, warning: faults.join(" ") || undefined };
}
