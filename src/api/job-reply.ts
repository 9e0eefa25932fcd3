import type { JobRow } from "../db/entities.js";
import type { JobDetails } from "../db/job-details.js";
import { secondsUntil } from "../db/run-time.js";
import type { Job } from "../spec/job-reply.js";
import type { TaskRequest } from "../spec/requests/task.js";

const NAMED_TARGETS = 3;

export function targetOf({ forecast, target, relation }: TaskRequest = {}): string | null {
  if (forecast) {
    const { of, table, column, window, above } = forecast;
    const aggregate = `${of} of ${column ? `${table}.${column}` : table} in ${window}`;
    return above === undefined ? aggregate : `${aggregate} above ${above}`;
  }
  const names = [target ?? []].flat();
  if (names.length === 0) return relation ? `links ${relation.join(" → ")}` : null;
  const first = names.slice(0, NAMED_TARGETS).join(", ");
  return names.length > NAMED_TARGETS ? `${first} and ${names.length - NAMED_TARGETS} more` : first;
}

export function presentJob(job: JobRow, { dataset, task, runTime }: JobDetails): Job {
  const { id, status, spec, progress, warnings, error, result } = job;
  return {
    id,
    type: spec.type,
    status,
    dataset,
    target: targetOf(task),
    spec,
    progress,
    checkpoint: job.checkpoint?.info ?? null,
    resumedFrom: job.resumedFrom,
    attempts: job.attempt,
    worker: job.worker,
    warnings,
    error,
    result,
    createdAt: job.createdAt.toISOString(),
    startedAt: job.startedAt?.toISOString() ?? null,
    endedAt: job.endedAt?.toISOString() ?? null,
    runSeconds: secondsUntil(job.endedAt ?? new Date(), runTime),
  };
}
