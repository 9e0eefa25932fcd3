// What a run, inside its own process, is given by the worker and hands back to it.

import type { NodeTimes } from "../../datasets/store/open.js";
import type { Ranks } from "../../engine/ranks/ranks.js";
import type { BackendName } from "../../engine/tensor/availability.js";
import type { CheckpointInfo, JobResult, Progress, RunEvent } from "../../spec/job-result.js";
import type { TrainSpec } from "../../spec/job-spec.js";
import type { DatasetReport } from "../../spec/report.js";

export interface Hardware {
  name: BackendName;
  /** The GPU's number. */
  device?: number;
  /** For a job whose ranks all run on this machine's GPUs: rank i has `devices[i]`. */
  devices?: number[];
  /** What each of the job's processes may use. Ranks on other machines are bound only by those. */
  memoryBytes?: number;
}

/** What a job can use of its worker, without taking from the other jobs that run there. */
export interface Share {
  cores: number;
  memoryBytes: number;
}

export type StoredModelFiles = { modelFile: string; trainedFolder?: string };

export interface RunContext {
  datasetFolder: string;
  nodeTimes?: NodeTimes;
  /** For a search, which plans its own trials. */
  report?: DatasetReport;
  /** This attempt's own folder, which exists and is empty. What is left in it is kept with the job. */
  outputFolder: string;
  /** For temporary files; the worker removes it when the process ends. */
  scratchFolder: string;
  /** Of a rank: where all the job's processes find the arrays that are spliced from a dataset's segments. */
  spliceFolder?: string;
  /** What the worker set aside for it; by default what the spec names, with `auto` on the CPU. */
  hardware?: Hardware;
  /** Of a job with several. Only rank 0's events, progress, checkpoints and outcome are heard. */
  ranks?: Ranks;
  /** For an inference job, or a train job with `from` and no checkpoint: a copy of the model's safetensors file. */
  modelFile?: string;
  /** With `modelFile`: the folder of that model's own dataset, if it has one. */
  trainedFolder?: string;
  /** For a train job with `compare`: the same two of that model, unless it has been deleted. */
  compared?: StoredModelFiles;
  /** The job's last recorded checkpoint, to go on from. */
  checkpointFile?: string;
  /** Once aborted, the run saves a checkpoint if it has one to save, and throws the signal's reason. */
  signal: AbortSignal;
  /** For a search: the latest that the worker has told. By default the whole machine. */
  share?(): Share | undefined;
  emit(event: RunEvent): void;
  /** Called after every step. */
  progress(progress: Progress): void;
  /** Says that a stop should wait for the next checkpoint. At any other time, the worker ends the process at once. */
  markUnsaved?(): void;
  /** Resolves once `file`, already synced in `outputFolder`, and all earlier events are recorded for the job. */
  recordCheckpoint(file: string, info: CheckpointInfo): Promise<void>;
}

export interface RunOutcome {
  result: JobResult;
  /** What the run found, to add to the job's own. */
  warnings?: string[];
  /** From a train job: the safetensors file to publish, in `scratchFolder`, and its spec where that is not the job's. */
  model?: { file: string; classes: string[]; spec?: TrainSpec };
}

/** Names, in `outputFolder`, of the files that the API serves. */
export const SPLIT_FILE = "split.csv";
export const OUTPUT_FORMATS = ["jsonl", "csv", "parquet", "npy"] as const;
export const outputFile = (format: (typeof OUTPUT_FORMATS)[number]): string => `output.${format}`;

/** A run's own part of its outcome; `runJob` adds the backend and the memory figures. */
export interface RunProduct extends Pick<RunOutcome, "model" | "warnings"> {
  result: Omit<JobResult, "backend" | "peakMemoryBytes" | "peakTensorBytes">;
}
