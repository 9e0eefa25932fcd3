import type { OptimizerSpec, StopSpec } from "../../spec/job-spec.js";

const FINAL_SHARE = 0.1;

/** After `done` whole epochs and steps. A cosine follows whichever limit is nearer, so under `epochs` it moves once an epoch. */
export function learningRateAt(
  { learningRate, schedule }: OptimizerSpec,
  stop: StopSpec,
  done: { epochs: number; steps: number },
): number {
  if (schedule === "constant") return learningRate;
  const progress = Math.max(done.epochs / (stop.epochs ?? Infinity), done.steps / (stop.steps ?? Infinity));
  return learningRate * (FINAL_SHARE + ((1 - FINAL_SHARE) * (1 + Math.cos(Math.PI * progress))) / 2);
}
