// What a parent and its children say to each other. It travels as JSON, so NaN and infinities arrive as null.

import type { NodeTimes } from "../../datasets/store/open.js";
import type { PreviewSource } from "../../datasets/upload/preview.js";
import type { GpuInfo } from "../../engine/native/cuda-binding.js";
import type { SelfTestFailure } from "../../engine/profiling/self-test.js";
import type { ImportProgress } from "../../spec/dataset-reply.js";
import type { CheckpointInfo, Progress, RunEvent } from "../../spec/job-result.js";
import type { JobSpec } from "../../spec/job-spec.js";
import type { Question } from "../../spec/prediction.js";
import type { ProblemBody } from "../../spec/problem.js";
import type { RunContext, RunOutcome, Share } from "../runs/context.js";

/** How one piece of work in a child ended. */
export type ChildResult<Value> =
  { kind: "done"; value: Value } | { kind: "failed"; error: ProblemBody } | { kind: "stopped" };

export type JobFiles = Omit<
  RunContext,
  "ranks" | "signal" | "share" | "emit" | "progress" | "markUnsaved" | "recordCheckpoint"
>;

/** Which of a job's ranks a process is. `external` is as in MpiStatus. */
export interface RankAssignment {
  rank: number;
  external: boolean;
}

export interface JobStart {
  kind: "start";
  spec: JobSpec;
  files: JobFiles;
  assignment?: RankAssignment;
}

export type JobCommand = JobStart | { kind: "stop" } | { kind: "recorded" } | { kind: "share"; share: Share };

export type TimedRunEvent = RunEvent & { time: string };

/** A `checkpoint` is answered by `recorded`. */
export type JobReport =
  | { kind: "news"; events: TimedRunEvent[]; progress?: Progress }
  | { kind: "unsaved" }
  | { kind: "checkpoint"; file: string; info: CheckpointInfo };

export type JobMessage = JobReport | ChildResult<RunOutcome>;

export interface ImportCommand {
  /** A DatasetSource, whose paths are relative to `uploadFolder`, or to `importDir` if it is `local`. */
  source: object;
  mirror?: string;
  importDir?: string;
  /** The datasets that it may be a new version of, in the order in which to try them. */
  namesakes: { id: string; folder: string }[];
  uploadFolder: string;
  folder: string;
  scratchFolder: string;
}

export interface PreviewCommand {
  source: PreviewSource;
  scratchFolder: string;
}

export interface MergeCommand {
  /** The dataset's, which the child only reads. */
  folder: string;
  workFolder: string;
}

export type ImportMessage<Value> = { kind: "progress"; progress: ImportProgress } | ChildResult<Value>;

export type ProbeCommand = { kind: "gpus" } | { kind: "self-test"; device: number } | { kind: "tensorflow" };

export interface ProbeAnswers {
  gpus: GpuInfo[];
  "self-test": { failure?: SelfTestFailure };
  tensorflow: { gpus: number };
}

export type ProbeMessage =
  | { kind: "starting"; kernel: string }
  | { kind: "answer"; value: ProbeAnswers[ProbeCommand["kind"]] }
  | { kind: "error"; message: string };

/** Asks for a copy of the predictions in a job's output folder. The answer repeats `call`. */
export interface ConvertCommand {
  call: number;
  folder: string;
  format: "parquet" | "npy";
}
export type ConvertAnswer = ChildResult<void> & { call: number };

export interface PredictorFiles {
  modelFile: string;
  /** A model of molecules can do without. */
  datasetFolder?: string;
  nodeTimes?: NodeTimes;
  /** That of the dataset that the model was trained on, whose ids its learned embeddings go by. */
  trainedFolder?: string;
  /** Keep every layer, so that questions may add to the graph or ask for explanations. */
  growing?: boolean;
  scratchFolder: string;
}

/** The items in one engine call, or as many as take a moment. Only "timed" questions may share a call. */
export type Slicing = number | "timed";

/** Some of a question's answers, in order. */
export interface Piece {
  /** An array, which may be empty. */
  json: string;
  items: number;
  isLast: boolean;
  /** How long the rest will take to compute, once the pace is known. */
  remainingMs?: number;
}

/** `key` names one model loaded on one dataset, and `cursor` one long question, whose first `from` items are skipped. */
export type PredictorCall =
  | { kind: "load"; key: string; files: PredictorFiles }
  | { kind: "answer"; key: string; question: Question; slicing: Slicing }
  | { kind: "open"; key: string; cursor: number; question: Question; slicing: Slicing; from: number }
  | { kind: "next"; key: string; cursor: number }
  | { kind: "close"; key: string; cursor: number }
  | { kind: "unload"; key: string }
  | { kind: "inspect"; file: string };

export type PredictorCommand = PredictorCall & { call: number };
export type PredictorAnswer = ChildResult<unknown> & { call: number };
