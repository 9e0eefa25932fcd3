import type { EntityManager } from "typeorm";
import { hasEnded, type JobStatus, type TimedEvent } from "../spec/job-reply.js";
import { addDeliveries } from "./delivery-queue.js";
import { JobEntity, type JobRow } from "./entities.js";

type StatusChange = { status: JobStatus; message?: string; logToMlflow?: boolean } & Partial<
  Pick<
    JobRow,
    | "crashes"
    | "error"
    | "result"
    | "warnings"
    | "progress"
    | "startedAt"
    | "cancelRequested"
    | "spec"
    | "warnings"
    | "lastBackend"
    | "memoryBytes"
    | "worker"
  >
>;

/** The one way in which a job's status changes: with its event, in the transaction that holds the job's row. */
export async function changeStatus(manager: EntityManager, job: JobRow, change: StatusChange): Promise<JobRow> {
  const { message, logToMlflow = false, ...fields } = change;
  const now = new Date();
  const update = { ...fields, lastSeq: job.lastSeq + 1, endedAt: hasEnded(change.status) ? now : null };
  const event: TimedEvent = { time: now.toISOString(), type: "status", status: change.status, message };
  await manager.update(JobEntity, job.id, update);
  await manager.query("INSERT INTO events VALUES ($1, $2, $3, 'status', $4)", [
    job.id,
    update.lastSeq,
    job.project,
    JSON.stringify(event),
  ]);
  const changed = { ...job, ...update };
  await addDeliveries(manager, changed, event.time, logToMlflow);
  return changed;
}
