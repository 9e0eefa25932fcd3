import Type, { type Static } from "#typebox";
import { InferenceRequest, ProfileRequest, TrainRequest } from "./job-request.js";
import { CheckpointInfo, JobResult, Progress, type RunEvent, Scores, Trial } from "./job-result.js";
import { ProblemBody } from "./problem-reply.js";
import { Nullable, Timestamp } from "./schema.js";
import { WorkerName } from "./system-reply.js";

const { Optional } = Type;

export const JobStatus = Type.Enum(["queued", "running", "succeeded", "failed", "cancelled"], { type: "string" });
export type JobStatus = Static<typeof JobStatus>;

export const hasEnded = (status: JobStatus): boolean => status !== "queued" && status !== "running";

const example = {
  id: "job_9d41c07be2a6485f13aa",
  type: "train",
  status: "running",
  dataset: { id: "ds_5f0c1e9a7b3d42688c1d", name: "cora", version: 1 },
  target: "label",
  spec: { type: "train", dataset: "ds_5f0c1e9a7b3d42688c1d", name: "cora", seed: 0 },
  progress: { epoch: 12, step: 12, fraction: 0.06 },
  checkpoint: { epoch: 10, step: 10, best: { epoch: 9, step: 9 } },
  resumedFrom: null,
  attempts: 1,
  worker: { id: "wrk_3b7e90c1d2a45f6e8a10", host: "node-7", pid: 4120 },
  warnings: [],
  error: null,
  result: null,
  createdAt: "2025-03-01T09:31:00.000Z",
  startedAt: "2025-03-01T09:31:00.020Z",
  endedAt: null,
  runSeconds: 1.25,
};

const Spec = Type.Union([TrainRequest, InferenceRequest, ProfileRequest], {
  description: "The request, with every default filled in",
});

export const Job = Type.Object(
  {
    id: Type.String(),
    type: Type.Enum(["train", "inference", "profile"], { type: "string" }),
    status: JobStatus,
    dataset: Nullable(
      Type.Object(
        { id: Type.String(), name: Type.String(), version: Type.Integer() },
        { description: "The version that the job reads; null once it has been deleted" },
      ),
    ),
    target: Nullable(Type.String({ description: "What the job or its model predicts, in a few words for people" })),
    spec: Spec,
    progress: Nullable(Progress),
    checkpoint: Nullable(CheckpointInfo),
    resumedFrom: Nullable(Type.String({ description: "The job that succeeded, and that this one takes further" })),
    attempts: Type.Integer({ description: "Times that a worker has started the job" }),
    worker: Nullable(Type.Object(WorkerName.properties, { description: "The one that runs it, or ran it last" })),
    warnings: Type.Array(Type.String()),
    error: Nullable(ProblemBody),
    result: Nullable(JobResult),
    createdAt: Timestamp,
    startedAt: Nullable(Timestamp),
    endedAt: Nullable(Timestamp),
    runSeconds: Type.Number({
      description: "How long its attempts have run, without the time spent queued, cancelled or failed",
    }),
  },
  { title: "Job", description: "A job as it stands", examples: [example] },
);
export type Job = Static<typeof Job>;

export const Estimate = Type.Object({
  peakMemoryBytes: Type.Integer({ description: "Of the job's process, less mapped files" }),
  stepsPerEpoch: Type.Integer({ description: "At the first batch size; 0 for an inference job" }),
});
export type Estimate = Static<typeof Estimate>;

export const DryRun = Type.Object(
  { spec: Spec, estimate: Estimate, warnings: Type.Array(Type.String()) },
  { title: "DryRun", description: "What a job would run, and what it would take" },
);
export type DryRun = Static<typeof DryRun>;

export const JobEvent = Type.Object(
  {
    seq: Type.Integer({ description: "Counts from 1 without gaps" }),
    time: Timestamp,
    type: Type.Enum(["status", "step", "epoch", "trial", "log"], { type: "string" }),
    status: Optional(JobStatus),
    epoch: Optional(Type.Integer()),
    step: Optional(Type.Integer()),
    metrics: Optional(Scores),
    trial: Optional(Trial),
    level: Optional(Type.Enum(["info", "warning"], { type: "string" })),
    message: Optional(Type.String()),
  },
  {
    title: "JobEvent",
    examples: [
      { seq: 7, time: "2025-03-01T09:31:01.000Z", type: "step", epoch: 1, step: 5, metrics: { train_loss: 1.9 } },
    ],
  },
);
export type JobEvent = Static<typeof JobEvent>;

/** An event before it is given its place in the job's sequence. */
export type TimedEvent = { time: string } & (RunEvent | { type: "status"; status: JobStatus; message?: string });
