import type { TrainSpec } from "../job-spec.js";

export const hasMembers = ({ ensemble = 1 }: Pick<TrainSpec, "ensemble">): boolean => ensemble > 1;

/** Whether the job trains more than once, its baselines aside. */
export const hasSeveralRuns = (spec: TrainSpec): boolean =>
  hasMembers(spec) || spec.refit === true || spec.search !== undefined;
