// Going on with a job that has ended: under its own id if it was cut short, and as a new job if it succeeded.

import fs from "node:fs/promises";
import path from "node:path";
import type { JobRow } from "../../db/entities.js";
import type { Idempotency } from "../../db/idempotency.js";
import { newId } from "../../db/ids.js";
import type { JobPlan } from "../../db/job-plan.js";
import { mayHaveCommitted } from "../../db/outage.js";
import { readTrainingState, type TrainingState } from "../../engine/training/checkpoint.js";
import { currentEpoch } from "../../engine/training/schedule.js";
import { type StopReason, stopReason } from "../../engine/training/stopping.js";
import { overrideStop } from "../../planning/presets.js";
import { hasSeveralRuns } from "../../spec/defaults/runs.js";
import { hasEnded } from "../../spec/job-reply.js";
import type { ResumeRequest } from "../../spec/job-request.js";
import type { TrainSpec } from "../../spec/job-spec.js";
import { Problem, unworkable } from "../../spec/problem.js";
import type { WorkerContext } from "../context.js";
import { remove, sync, syncFolder } from "../upkeep/data-folder.js";
import { changeRowAndFiles } from "../upkeep/leftovers.js";
import { dryRun, type Planner, planJob } from "./plan.js";

type ResumeContext = Planner & Pick<WorkerContext, "data">;
type Stop = TrainSpec["stop"];
type Resumption = ResumeRequest & Pick<JobRow, "project" | "id">;

const STRETCHED =
  "The cosine schedule is stretched from the checkpoint on, so a new job with this spec would end with other weights.";

/** Refuses a `stop` under which the run would end without another step. */
function assertLonger({ stop, task }: TrainSpec, { step, cursor, seconds, best }: TrainingState): void {
  // Limits are whole epochs, so it does not matter how much of a part epoch is done.
  const epochs = (cursor.epochs + currentEpoch(cursor)) / 2;
  const reason = stopReason(stop, { epochs, steps: step, seconds }, best, task.metric);
  if (!reason) return;
  const reached: Record<StopReason, string> = {
    epochs: `has run ${cursor.epochs} epochs. Raise it above that`,
    steps: `has run ${step} steps. Raise it above that`,
    seconds: `has run for ${seconds.toFixed(1)} seconds. Raise it above that`,
    patience: `has not improved since epoch ${best?.epoch} of ${cursor.epochs}. Raise it, or set it to null`,
    target: `has reached a validation ${task.metric} of ${best?.score}. Set a target beyond that`,
  };
  const detail = `stop.${reason} is ${stop[reason]}, and the job ${reached[reason]}.`;
  throw unworkable("stop-not-longer", `/stop/${reason}`, detail);
}

/** The field under which `stop` ends a run sooner than `planned` does. Seconds compare only with seconds. */
function findShorter(planned: Stop, stop: Stop, stepsPerEpoch: number): keyof Stop | undefined {
  const steps = ({ epochs = Infinity, steps = Infinity }: Stop): number => Math.min(epochs * stepsPerEpoch, steps);
  if (steps(planned) < Infinity && steps(stop) < steps(planned)) return steps(stop) === stop.steps ? "steps" : "epochs";
  if (planned.seconds !== undefined && (stop.seconds ?? Infinity) < planned.seconds) return "seconds";
  return (stop.patience ?? Infinity) < (planned.patience ?? Infinity) ? "patience" : undefined;
}

async function assertNotShorter(
  context: ResumeContext,
  project: string,
  planned: Stop,
  spec: TrainSpec,
): Promise<void> {
  const { estimate } = await dryRun(context, project, { ...spec, from: undefined, compare: undefined });
  const field = findShorter(planned, spec.stop, estimate.stepsPerEpoch);
  if (!field) return;
  const reason = `stop.${field} is ${spec.stop[field]}, which would end the job sooner than its own ${JSON.stringify(planned)}.`;
  const advice = 'Send {} to go on as planned, or add "shorten": true.';
  throw unworkable("stop-not-longer", `/stop/${field}`, `${reason} ${advice}`);
}

async function replan(context: ResumeContext, job: JobRow, { stop, shorten }: ResumeRequest): Promise<JobPlan> {
  const { id, project, spec, checkpoint } = job;
  if (!stop && job.status !== "succeeded") return { spec, warnings: job.warnings };
  if (spec.type !== "train") {
    const detail = `Only a train job can be made longer, and the type of ${id} is "${spec.type}". POST /v1/jobs starts another.`;
    throw new Problem(422, "not-extendable", detail);
  }
  if (spec.search) {
    const advice = job.status === "succeeded" ? "POST /v1/jobs starts a longer one." : "Send {} to go on as planned.";
    throw new Problem(422, "not-extendable", `Job ${id} is a search, whose length cannot change. ${advice}`);
  }
  if (hasSeveralRuns(spec)) {
    const reason = `Job ${id} trains several times, and its finished runs cannot be taken further.`;
    const advice = job.status === "succeeded" ? "" : " Send {} to go on as planned.";
    throw new Problem(422, "not-extendable", `${reason}${advice} POST /v1/jobs starts another with a new stop.`);
  }
  if (!stop) {
    const detail = `Job ${id} has succeeded. To train on, give a longer stop than its ${JSON.stringify(spec.stop)}.`;
    throw unworkable("stop-required", "/stop", detail);
  }
  const longer = { ...spec, stop: overrideStop(spec.stop, stop) };
  if (job.status !== "succeeded" && !shorten) await assertNotShorter(context, project, spec.stop, longer);
  // The spec already holds what it inherited, and the model that it started from may be gone.
  const plan = await planJob(context, project, { ...longer, from: undefined, compare: undefined });
  // A filled-in spec no longer shows what its defaults left out, or that its schedule was stretched before.
  const warnings = new Set([...job.warnings, ...plan.warnings]);
  if (checkpoint) {
    const state = readTrainingState(path.join(context.data.job(id), checkpoint.file));
    // Under gas, the checkpoint is of the last epoch's end, which the job may have passed.
    assertLonger(longer, { ...state, step: job.result?.steps ?? state.step });
    const stretched = longer.stop.epochs !== spec.stop.epochs || longer.stop.steps !== spec.stop.steps;
    if (stretched && spec.optimizer.schedule === "cosine") warnings.add(STRETCHED);
  }
  return {
    ...plan,
    spec: { ...plan.spec, ...(spec.from && { from: spec.from }), ...(spec.compare && { compare: spec.compare }) },
    warnings: [...warnings],
  };
}

/** The new job has its own copy of the checkpoint, as if from an attempt 0, so the old job may be deleted. */
async function extend(
  { database, data }: ResumeContext,
  id: string,
  from: JobRow,
  plan: JobPlan,
  key?: Idempotency,
): Promise<JobRow> {
  if (!from.checkpoint) {
    throw new Problem(409, "no-checkpoint", `Job ${from.id} kept no checkpoint. POST /v1/jobs starts another.`);
  }
  const folder = data.output({ id, attempt: 0 });
  const copy = path.join(folder, path.basename(from.checkpoint.file));
  try {
    await fs.mkdir(folder, { recursive: true });
    await fs.copyFile(path.join(data.job(from.id), from.checkpoint.file), copy, fs.constants.COPYFILE_FICLONE);
    await syncFolder(folder);
    await sync(path.dirname(data.job(id)));
    const checkpoint = { ...from.checkpoint, file: path.relative(data.job(id), copy) };
    const { project, lastBackend, parent } = from;
    const past = { resumedFrom: from.id, checkpoint, lastBackend, parent };
    return await database.jobs.extend({ ...plan, id, project, ...past }, key);
  } catch (error) {
    if (!mayHaveCommitted(error)) await remove(data.job(id));
    throw error;
  }
}

async function resume(
  context: ResumeContext,
  { project, id, ...request }: Resumption,
  key?: Idempotency,
): Promise<JobRow> {
  const job = await context.database.jobs.get(project, id);
  if (!hasEnded(job.status)) {
    const detail = `Job ${id} is ${job.status}, so there is nothing to resume. GET /v1/jobs/${id}?wait=600 waits for it.`;
    throw new Problem(409, "job-not-ended", detail);
  }
  // While the job rested, its name may have gone to a model of something else.
  const plan = { ...(await replan(context, job, request)), naming: { since: job.createdAt } };
  if (job.status !== "succeeded") return context.database.jobs.requeue(job, plan, key);
  const next = newId("job");
  return changeRowAndFiles(context.data, next, () => extend(context, next, job, plan, key));
}

/** The job that goes on. */
export async function resumeJob(context: ResumeContext, request: Resumption, key?: Idempotency): Promise<JobRow> {
  const earlier = (): Promise<JobRow | undefined> => context.database.jobs.resumedBy(request.project, key);
  const repeated = await earlier();
  if (repeated) return repeated;
  try {
    return await resume(context, request, key);
  } catch (error) {
    // A request with the same key may have got there first.
    const winner = await earlier();
    if (!winner) throw error;
    return winner;
  }
}
