// The tables of migrations/, as rows. JSON columns are `json`: `jsonb` would reorder keys and refuse "\u0000" in an id.
import { EntitySchema, type EntitySchemaColumnOptions } from "typeorm";
import type { Dataset, ImportProgress } from "../spec/dataset-reply.js";
import type { Job, JobStatus } from "../spec/job-reply.js";
import type { CheckpointInfo, JobResult, Progress } from "../spec/job-result.js";
import type { JobSpec, RuntimeSpec, TrainSpec } from "../spec/job-spec.js";
import type { Model } from "../spec/model-reply.js";
import type { ProblemBody } from "../spec/problem.js";
import type { DatasetReport } from "../spec/report.js";

export interface ResourceRow {
  id: string;
  project: string;
  /** Rises with creation, and orders lists and queues. A bigint, so it arrives as text. */
  ordinal: string;
  createdAt: Date;
}

export interface VersionedRow extends ResourceRow {
  name: string;
  version: number;
}

export type VersionName = Pick<VersionedRow, "id" | "name" | "version">;

/** Something that a request creates. */
export interface KeyedRow extends ResourceRow {
  idempotencyKey: string | null;
  /** A digest of the request that came with the key. */
  fingerprint: string | null;
}

/** Something that a worker then works on. */
export interface WorkRow extends KeyedRow {
  attempt: number;
  crashes: number;
  /** Set exactly while an attempt holds the row. */
  leaseUntil: Date | null;
  warnings: string[];
  error: ProblemBody | null;
}

export interface DatasetRow extends VersionedRow, WorkRow, Pick<Dataset, "status" | "kind" | "counts"> {
  /** What to import. Only the importer reads it. */
  source: object;
  report: DatasetReport | null;
  progress: ImportProgress | null;
}

export interface Checkpoint {
  /** Relative to the job's folder. */
  file: string;
  info: CheckpointInfo;
}

export interface JobRow extends WorkRow {
  status: JobStatus;
  spec: JobSpec;
  datasetId: string;
  /** The model that an inference job reads, or that a train job starts from. */
  modelId: string | null;
  /** The model that a train job started from. It may since have been deleted. */
  parent: VersionName | null;
  /** The job from whose last checkpoint this one started. It may since have been deleted. */
  resumedFrom: string | null;
  /** Copies of the spec's, by which workers pick jobs. */
  backend: RuntimeSpec["backend"];
  device: number | null;
  ranks: number;
  priority: number;
  /** The estimate for one of its processes. */
  memoryBytes: number;
  worker: Job["worker"];
  /** Of its last attempt, or of the job that it goes on from. */
  lastBackend: Exclude<RuntimeSpec["backend"], "auto"> | null;
  cancelRequested: boolean;
  lastSeq: number;
  progress: Progress | null;
  checkpoint: Checkpoint | null;
  result: JobResult | null;
  startedAt: Date | null;
  endedAt: Date | null;
}

export interface ModelRow extends VersionedRow, KeyedRow, Pick<Model, "classes" | "metrics"> {
  spec: TrainSpec;
  /** An imported model may have none. */
  datasetId: string | null;
  /** Null exactly if it was imported. */
  jobId: string | null;
  /** The job that its own job took further. */
  resumedFrom: string | null;
  /** The model that its training started from. */
  parent: VersionName | null;
  bytes: number;
}

type Column = EntitySchemaColumnOptions;
const required = (type: Column["type"], name?: string): Column => ({ type, name });
const optional = (type: Column["type"], name?: string): Column => ({ type, name, nullable: true });

const resource = {
  id: { type: "text", primary: true } satisfies Column,
  project: required("text"),
  ordinal: { type: "bigint", insert: false, update: false } satisfies Column,
  createdAt: required("timestamptz", "created_at"),
};

const versioned = { name: required("text"), version: required("integer") };

const keyed = { idempotencyKey: optional("text", "idempotency_key"), fingerprint: optional("text") };

const work = {
  ...keyed,
  status: required("text"),
  attempt: required("integer"),
  crashes: required("integer"),
  leaseUntil: optional("timestamptz", "lease_until"),
  warnings: required("json"),
  error: optional("json"),
};

export const DatasetEntity = new EntitySchema<DatasetRow>({
  name: "datasets",
  columns: {
    ...resource,
    ...versioned,
    ...work,
    source: required("json"),
    kind: optional("text"),
    counts: optional("json"),
    report: optional("json"),
    progress: optional("json"),
  },
});

export const JobEntity = new EntitySchema<JobRow>({
  name: "jobs",
  columns: {
    ...resource,
    ...work,
    spec: required("json"),
    datasetId: required("text", "dataset_id"),
    modelId: optional("text", "model_id"),
    parent: optional("json"),
    resumedFrom: optional("text", "resumed_from"),
    backend: required("text"),
    device: optional("integer"),
    ranks: required("integer"),
    priority: required("integer"),
    memoryBytes: required("double precision", "memory_bytes"),
    worker: optional("json"),
    lastBackend: optional("text", "last_backend"),
    cancelRequested: required("boolean", "cancel_requested"),
    lastSeq: required("integer", "last_seq"),
    progress: optional("json"),
    checkpoint: optional("json"),
    result: optional("json"),
    startedAt: optional("timestamptz", "started_at"),
    endedAt: optional("timestamptz", "ended_at"),
  },
});

export const ModelEntity = new EntitySchema<ModelRow>({
  name: "models",
  columns: {
    ...resource,
    ...versioned,
    spec: required("json"),
    classes: required("json"),
    metrics: required("json"),
    ...keyed,
    datasetId: optional("text", "dataset_id"),
    jobId: optional("text", "job_id"),
    resumedFrom: optional("text", "resumed_from"),
    parent: optional("json"),
    bytes: { type: "bigint", transformer: { from: Number, to: (bytes: number) => bytes } },
  },
});
