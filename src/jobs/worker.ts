import type { DatasetRow, JobRow } from "../db/entities.js";
import { attemptImport } from "./import-attempt.js";
import { attemptJob } from "./job-attempt.js";
import { Lane } from "./lane.js";
import { sweep } from "./sweep.js";
import type { Workplace } from "./workplace.js";

export interface WorkerOptions {
  /** Jobs at once. */
  concurrency: number;
  /** How long a job that is told to stop has to save its checkpoint, before it is killed. */
  graceMs?: number;
}

export interface Worker {
  /** Hands what is running back to the queue. */
  drain(): Promise<void>;
}

const IMPORTS_AT_ONCE = 2;
const STRAY_AFTER_MS = 24 * 3600_000;

/** Runs jobs and imports, in lanes of their own so that an upload never waits for a training run. */
export async function startWorker(place: Workplace, { concurrency, graceMs = 10_000 }: WorkerOptions): Promise<Worker> {
  const { database, log } = place;
  const alone = database.embedded !== undefined;
  const shared = { changes: database.changes, log, graceMs };
  const lanes = [
    new Lane<JobRow>({
      ...shared,
      queue: database.jobQueue,
      concurrency,
      attempt: (job, signals) => attemptJob(place, job, signals),
    }),
    new Lane<DatasetRow>({
      ...shared,
      queue: database.importQueue,
      concurrency: IMPORTS_AT_ONCE,
      attempt: (dataset, signals) => attemptImport(place, dataset, signals),
    }),
  ];
  await sweep(place, alone ? 0 : STRAY_AFTER_MS);
  for (const lane of lanes) await lane.start(alone);
  return {
    async drain() {
      await Promise.all(lanes.map((lane) => lane.drain()));
    },
  };
}
