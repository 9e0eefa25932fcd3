import type { Examples } from "../../engine/tasks/definition.js";
import { now } from "../../engine/training/tallies.js";
import { defaultTrial } from "../../planning/search/trial-spec.js";
import type { TrainSpec } from "../../spec/job-spec.js";
import { perceptronBaselines } from "../runs/perceptron.js";
import type { TrainedBaselines } from "./history.js";

/** Those that the job would have trained without a search. `steps` are its first trial's. */
export async function scoreBaselines(
  job: TrainSpec,
  examples: Examples,
  steps: number,
  signal: AbortSignal,
): Promise<TrainedBaselines> {
  const began = now();
  const { scores, warning } = await perceptronBaselines(defaultTrial(job), examples, steps, signal);
  return { scores, warnings: warning ? [warning] : [], seconds: now() - began };
}
