// The job that trains a model further on newer data. It repeats the model's settings, so that they hold from day to day.

import { createHash } from "node:crypto";
import type { Job, Model } from "../../client/index.js";
import type { TrainRequest } from "../../spec/job-request.js";
import type { Session } from "../connection.js";
import { followTraining } from "../follow-training.js";
import { note } from "../terminal.js";

export type Changes = Omit<TrainRequest, "dataset">;

/** The data has outgrown the stored weights: it has a class or an element that they lack, or has lost nodes that they hold. */
const OUTGROWN = ["new-class", "new-element", "target-mismatch", "embeddings-mismatch"];
const SECTIONS = ["task", "features", "model", "sampler", "optimizer", "stop", "checkpoint", "runtime"] as const;

/** A split whose held-out parts follow the data as it grows. Marked rows, dates and counts would stay behind. */
export function rollingSplit({ split = {}, task }: Model["spec"]): TrainRequest["split"] {
  const { kind: stored = "given", column, seed, train, val, test } = split;
  const kind = task?.asOf === "own" ? "time" : stored === "given" ? "random" : stored;
  if (kind !== stored) return { kind };
  if (val?.fraction && test?.fraction && train?.count === undefined) return split;
  return { kind, column, seed, ...(train?.from !== undefined && { train }) };
}

/** Without `from`, it trains new weights in the same way. */
export function retrainingRequest(model: Model, dataset: string, changes: Changes): TrainRequest {
  const { spec } = model;
  const { seed, preset, ensemble, baselines, importance, logEvery } = spec;
  return {
    seed,
    preset,
    ensemble,
    baselines,
    importance,
    logEvery,
    split: rollingSplit(spec),
    ...changes,
    ...Object.fromEntries(SECTIONS.map((section) => [section, { ...spec[section], ...changes[section] }])),
    dataset,
    name: model.name,
    from: model.id,
    compare: model.id,
    refit: true,
  };
}

const isOutgrown = ({ error }: Job): boolean => OUTGROWN.includes(error?.code ?? "");

/** The same request finds its earlier job again, and resumes it if it was cut short. */
async function runOnce(session: Session, request: TrainRequest): Promise<Job> {
  const { client, signal } = session;
  const idempotencyKey = `update-job-${createHash("sha256").update(JSON.stringify(request)).digest("hex")}`;
  signal.throwIfAborted();
  // Without the signal: a job whose id never arrived could not be cancelled.
  const { id } = await client.createJob(request, { idempotencyKey });
  const job = await client.getJob(id);
  if (job.status === "succeeded" || isOutgrown(job)) return job;
  const isCutShort = job.status === "cancelled" || job.status === "failed";
  return followTraining(session, isCutShort ? await client.resumeJob(id) : job);
}

/** Resolves to the job once it has ended. */
export async function retrain(session: Session, model: Model, dataset: string, changes: Changes): Promise<Job> {
  const request = retrainingRequest(model, dataset, changes);
  const job = await runOnce(session, request);
  if (!isOutgrown(job)) return job;
  note(`The stored weights do not fit this data (${job.error?.code}), so new ones are trained with the same settings.`);
  return runOnce(session, { ...request, from: undefined });
}
