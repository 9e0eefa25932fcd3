// One attempt at one job: lay out its folders, run its process, and record how that ended.

import { createWriteStream } from "node:fs";
import fs from "node:fs/promises";
import path from "node:path";
import { pipeline } from "node:stream/promises";
import { nodeTimesIn } from "../../datasets/store/open.js";
import type { JobRow, ModelRow } from "../../db/entities.js";
import { isAwayOrFull, persist } from "../../db/outage.js";
import { diskFull, isDiskFull } from "../../spec/disk-full.js";
import type { CheckpointInfo } from "../../spec/job-result.js";
import { Problem } from "../../spec/problem.js";
import { withoutPaths } from "../../spec/without-paths.js";
import type { WorkerContext } from "../context.js";
import { Child } from "../processes/child.js";
import type { ChildResult, JobCommand, JobFiles, JobMessage } from "../processes/messages.js";
import { RankGroup } from "../processes/ranks/group.js";
import type { Hardware, RunOutcome, Share, StoredModelFiles } from "../runs/context.js";
import { remove, sync, syncFolder } from "../upkeep/data-folder.js";
import { makeScratch, tidyCaches, tidyJob, tidyScratch } from "../upkeep/leftovers.js";
import type { AllocatedJob } from "./dispatcher.js";
import { EventWriter } from "./event-writer.js";
import type { AttemptSignals } from "./queue-consumer.js";

export interface JobSignals extends AttemptSignals {
  share(): Share;
}

/** How often a search is told its share, and so how long another job may have to work beside its trials. */
const SHARE_MS = 250;

const isSearch = ({ spec }: JobRow): boolean => spec.type === "train" && spec.search !== undefined;

/** `how` is a sentence for the user on why the process died. */
type Ending = ChildResult<RunOutcome> | { kind: "crashed"; how: string };

async function layOut({ database, data }: WorkerContext, job: JobRow, signal: AbortSignal): Promise<JobFiles> {
  const { report } = await database.datasets.get(job.project, job.datasetId);
  const files: JobFiles = {
    datasetFolder: data.dataset(job.datasetId),
    nodeTimes: nodeTimesIn(report),
    report: (isSearch(job) && report) || undefined,
    outputFolder: data.output(job),
    scratchFolder: data.scratch(job.id, job.attempt),
    checkpointFile: job.checkpoint ? path.join(data.job(job.id), job.checkpoint.file) : undefined,
  };
  const leaseState = { attempt: job.attempt, checkpoint: job.checkpoint, held: true, ended: false };
  await tidyJob(data, job.id, leaseState);
  await tidyScratch(data, job.id, leaseState);
  await makeScratch(files.scratchFolder);
  await fs.mkdir(files.outputFolder, { recursive: true });
  await sync(data.job(job.id), path.dirname(data.job(job.id)));
  async function copyOut(model: ModelRow, name: string): Promise<StoredModelFiles> {
    const modelFile = path.join(files.scratchFolder, `${name}.safetensors`);
    await pipeline(database.models.weights(model), createWriteStream(modelFile), { signal });
    return { modelFile, trainedFolder: model.datasetId ? data.dataset(model.datasetId) : undefined };
  }
  if (job.modelId && !job.checkpoint)
    Object.assign(files, await copyOut(await database.models.get(job.project, job.modelId), job.modelId));
  if (job.spec.type === "train" && job.spec.compare) {
    // Nothing keeps this model from being deleted, and the job then does without.
    const model = await database.models.read(job.project, job.spec.compare).catch((error) => {
      if (!(error instanceof Problem && error.status === 404)) throw error;
    });
    if (model) files.compared = await copyOut(model, "compared");
  }
  return files;
}

/** Resolves when the process is gone and its events are stored. Keeps `job.checkpoint` current. */
async function runProcess(context: WorkerContext, job: JobRow, files: JobFiles, signals: JobSignals): Promise<Ending> {
  const { database, data, entries, log } = context;
  const jobFolder = data.job(job.id);
  const lastMetrics = await persist(() => database.events.lastMetrics(job.id), signals.kill);
  const eventWriter = new EventWriter(database.jobQueue, job, lastMetrics, signals.kill, () => child.kill(), log);
  let result: ChildResult<RunOutcome> | undefined;
  let hasUnsaved = false;

  async function recordCheckpoint(file: string, info: CheckpointInfo): Promise<void> {
    const checkpoint = { file: path.relative(jobFolder, path.resolve(files.outputFolder, file)), info };
    if (!(await eventWriter.flush(checkpoint))) return;
    const before = job.checkpoint?.file;
    job.checkpoint = checkpoint;
    if (before && before !== checkpoint.file) await remove(path.join(jobFolder, before)).catch((err) => log.warn(err));
    child.send({ kind: "recorded" });
  }

  /** Most phases cannot hear a stop, METIS for one. So a process is waited for only while it has something to save. */
  function endIfStopped(): void {
    if (!signals.stop.aborted || hasUnsaved) return;
    result ??= { kind: "stopped" };
    child.kill();
  }

  function hear(message: JobMessage): void {
    // Steps that it took while it was being ended are in no checkpoint.
    if (result) return;
    if (message.kind === "news") eventWriter.add(message.events, message.progress);
    else if (message.kind === "unsaved") hasUnsaved = true;
    else if (message.kind === "checkpoint") {
      void recordCheckpoint(message.file, message.info);
      hasUnsaved = false;
      endIfStopped();
    } else {
      result = message;
      child.kill();
    }
  }

  const alone = (job.spec.runtime?.ranks ?? 1) === 1;
  const child = alone
    ? new Child<JobCommand, JobMessage>(entries.job, log, hear)
    : new RankGroup(entries.job, log, hear);
  signals.stop.addEventListener("abort", () => (hasUnsaved ? child.send({ kind: "stop" }) : endIfStopped()));
  signals.kill.addEventListener("abort", () => child.kill());
  if (isSearch(job)) {
    const tell = (): void => child.send({ kind: "share", share: signals.share() });
    tell();
    const timer = setInterval(tell, SHARE_MS);
    void child.ended.then(() => clearInterval(timer));
  }
  if (signals.stop.aborted || signals.kill.aborted) child.kill();
  else child.send({ kind: "start", spec: job.spec, files });

  const how = alone ? `Its process ${await child.ended}.` : await child.ended;
  // Ending the job without its last events would leave a hole in its history.
  if (!(await eventWriter.flush())) {
    if (isDiskFull(eventWriter.failure)) throw eventWriter.failure;
    return { kind: "crashed", how: "Its process was ended, as its events could not be stored." };
  }
  // A write to a mapped file has no other way to fail.
  if (!result && how.includes("SIGBUS") && (await fs.statfs(data.root)).bavail === 0) throw diskFull();
  return result ?? (signals.stop.aborted || signals.kill.aborted ? { kind: "stopped" } : { kind: "crashed", how });
}

/** Runs the job and, if it is done, ends its lease. Until the model is stored, an outage only delays that. */
async function runAndPublish(
  context: WorkerContext,
  job: JobRow,
  hardware: Hardware,
  signals: JobSignals,
): Promise<Ending> {
  const { jobQueue, models } = context.database;
  const files = { ...(await persist(() => layOut(context, job, signals.stop), signals.kill)), hardware };
  const ending = await runProcess(context, job, files, signals);
  await tidyJob(context.data, job.id, { attempt: job.attempt, checkpoint: job.checkpoint, held: true, ended: false });
  if (ending.kind !== "done") return ending;
  const { result, model, warnings } = ending.value;
  await syncFolder(files.outputFolder);
  // A worker that is only shutting down goes on to store the model.
  const unwanted = AbortSignal.any([signals.cancel, signals.kill]);
  const publish = async (): Promise<boolean> =>
    jobQueue.succeed(job, result, model && (await models.stage(job, model, unwanted)), warnings);
  return (await persist(publish, signals.kill)) ? ending : { kind: "stopped" };
}

/** If the database is away, a sweep does this later. */
async function clearUp({ database, data }: WorkerContext, { id, datasetId }: JobRow, ending: Ending): Promise<void> {
  if (ending.kind !== "done") await tidyCaches(data, datasetId);
  const leaseState = await database.jobQueue.leaseState(id);
  if (!leaseState) return void (await Promise.all([remove(data.job(id)), remove(data.scratch(id))]));
  await tidyJob(data, id, leaseState);
  await tidyScratch(data, id, leaseState);
}

export async function attemptJob(context: WorkerContext, job: AllocatedJob, signals: JobSignals): Promise<void> {
  const { database, log } = context;
  const { id, allocation } = job;
  const noRoom = diskFull(`POST /v1/jobs/${id}/resume to go on`).toJSON();
  log.info(`${id} started, attempt ${job.attempt}`);
  const ending: Ending =
    allocation instanceof Problem
      ? { kind: "failed", error: allocation.toJSON() }
      : await runAndPublish(context, job, allocation, signals).catch((err): Ending => {
          if (err?.name === "AbortError") return { kind: "stopped" };
          if (isDiskFull(err)) return { kind: "failed", error: noRoom };
          if (err instanceof Problem) return { kind: "failed", error: err.toJSON() };
          log.error({ err }, `The attempt at ${id} broke down`);
          return { kind: "crashed", how: `Its worker could not carry on: ${withoutPaths(err)}` };
        });

  const error = ending.kind === "failed" && (ending.error.code === noRoom.code ? noRoom : ending.error);
  const crash = ending.kind === "crashed" ? ending.how : undefined;
  const conclude = (): Promise<unknown> =>
    error ? database.jobQueue.fail(job, error) : database.jobQueue.release(job, crash);
  log.info(`${id} ${ending.kind}${error ? `: ${error.code}` : ""}`);
  if (ending.kind !== "done") await persist(conclude, signals.kill, isAwayOrFull);
  await clearUp(context, job, ending).catch((cause) => log.warn(`The files of ${id} could not be tidied: ${cause}`));
}
