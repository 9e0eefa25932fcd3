// One attempt at one job: lay out its folders, run its process, and record how that ended.
import { createWriteStream } from "node:fs";
import fs from "node:fs/promises";
import path from "node:path";
import { pipeline } from "node:stream/promises";
import type { JobRow } from "../db/entities.js";
import type { CheckpointInfo } from "../spec/job-result.js";
import { Problem } from "../spec/problem.js";
import { namesIn, remove, sync, syncFolder } from "./data-folder.js";
import type { AllottedJob } from "./hardware/dispatcher.js";
import type { AttemptSignals } from "./lane.js";
import { Child } from "./processes/child.js";
import type { JobFiles, JobMessage, JobOrder, Verdict } from "./processes/messages.js";
import { RankGroup } from "./ranks/group.js";
import { Recorder } from "./recorder.js";
import type { RunOutcome } from "./runs/context.js";
import type { Workplace } from "./workplace.js";

/** `how` is a sentence. */
type Ending = Verdict<RunOutcome> | { kind: "crashed"; how: string };

async function layOut({ database, data }: Workplace, job: JobRow): Promise<JobFiles> {
  const files: JobFiles = {
    datasetFolder: data.dataset(job.datasetId),
    outputFolder: data.output(job),
    scratchFolder: data.scratch(job.id, job.attempt),
    checkpointFile: job.checkpoint ? path.join(data.job(job.id), job.checkpoint.file) : undefined,
  };
  await remove(data.scratch(job.id));
  await fs.mkdir(files.scratchFolder, { recursive: true });
  await fs.mkdir(files.outputFolder, { recursive: true });
  await sync(data.job(job.id), path.dirname(data.job(job.id)));
  if (job.modelId && !job.checkpoint) {
    const model = await database.models.get(job.project, job.modelId);
    files.modelFile = path.join(files.scratchFolder, `${model.id}.safetensors`);
    files.trainedFolder = model.datasetId ? data.dataset(model.datasetId) : undefined;
    await pipeline(database.models.weights(model), createWriteStream(files.modelFile));
  }
  return files;
}

/** Removes earlier attempts' folders, but for the one that holds the checkpoint. */
async function removeSuperseded(jobFolder: string, { attempt, checkpoint }: JobRow): Promise<void> {
  for (const name of await namesIn(jobFolder)) {
    const needed = checkpoint?.file.startsWith(`${name}${path.sep}`);
    if (Number(name) < attempt && !needed) await remove(path.join(jobFolder, name));
  }
}

/** Resolves when the process is gone and its news is stored. Keeps `job.checkpoint` current. */
async function runProcess(place: Workplace, job: JobRow, files: JobFiles, signals: AttemptSignals): Promise<Ending> {
  const { database, data, entries, log } = place;
  const jobFolder = data.job(job.id);
  const lastMetrics = await database.events.lastMetrics(job.id);
  const recorder = new Recorder(database.jobQueue, job, lastMetrics, signals.kill, () => child.kill(), log);
  let verdict: Verdict<RunOutcome> | undefined;

  async function recordCheckpoint(file: string, info: CheckpointInfo): Promise<void> {
    const checkpoint = { file: path.relative(jobFolder, path.resolve(files.outputFolder, file)), info };
    if (!(await recorder.flush(checkpoint))) return;
    const before = job.checkpoint?.file;
    job.checkpoint = checkpoint;
    if (before && before !== checkpoint.file) await remove(path.join(jobFolder, before)).catch((err) => log.warn(err));
    child.send({ kind: "recorded" });
  }

  function hear(message: JobMessage): void {
    if (message.kind === "news") recorder.add(message.events, message.progress);
    else if (message.kind === "checkpoint") void recordCheckpoint(message.file, message.info);
    else {
      verdict = message;
      child.kill();
    }
  }

  const alone = (job.spec.runtime?.ranks ?? 1) === 1;
  const child = alone ? new Child<JobOrder, JobMessage>(entries.job, log, hear) : new RankGroup(entries.job, log, hear);
  signals.stop.addEventListener("abort", () => child.send({ kind: "stop" }));
  signals.kill.addEventListener("abort", () => child.kill());
  if (signals.stop.aborted || signals.kill.aborted) child.kill();
  else child.send({ kind: "start", spec: job.spec, files });

  const how = alone ? `Its process ${await child.ended}.` : await child.ended;
  // Ending the job without its last events would leave a hole in its history.
  if (!(await recorder.flush()))
    return { kind: "crashed", how: "Its process was ended, as its events could not be stored." };
  return verdict ?? (signals.stop.aborted || signals.kill.aborted ? { kind: "stopped" } : { kind: "crashed", how });
}

export async function attemptJob(place: Workplace, job: AllottedJob, signals: AttemptSignals): Promise<void> {
  const { database, data, log } = place;
  const { jobQueue, models } = database;
  const { allotment } = job;
  if (allotment instanceof Problem) {
    await jobQueue.fail(job, allotment.toJSON());
    return;
  }
  log.info(`${job.id} started, attempt ${job.attempt}`);
  try {
    const files = { ...(await layOut(place, job)), hardware: allotment };
    const ending = await runProcess(place, job, files, signals);
    await removeSuperseded(data.job(job.id), job);
    if (ending.kind === "done") {
      const { result, model, warnings } = ending.value;
      await syncFolder(files.outputFolder);
      await jobQueue.succeed(job, result, model && (await models.stage(job, model)), warnings);
    } else if (ending.kind === "failed") await jobQueue.fail(job, ending.error);
    else await jobQueue.release(job, ending.kind === "crashed" ? ending.how : undefined);
    log.info(`${job.id} ${ending.kind}`);
  } finally {
    await remove(data.scratch(job.id, job.attempt));
    // Refused, as it should be, if a later attempt has its folder there.
    await fs.rmdir(data.scratch(job.id)).catch(() => {});
  }
}
