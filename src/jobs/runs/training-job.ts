import type { TensorFile } from "../../engine/storage/safetensors.js";
import type { TrainSpec } from "../../spec/job-spec.js";
import type { RunContext } from "./context.js";
import type { Prepared } from "./prepare.js";
import type { RunHost, RunPlace } from "./run-host.js";

/** What the stages of one attempt at a train job share. */
export interface TrainingJob {
  spec: TrainSpec;
  context: RunContext;
  prepared: Prepared;
  /** When the attempt did, by `now`. */
  began: number;
  /** The one to go on from. */
  checkpoint?: TensorFile;
  hostFor(place: RunPlace): RunHost;
}

/** The share of a job's progress that comes before its refit. */
export const heldOutShare = ({ refit }: TrainSpec): number => (refit ? 0.5 : 1);
