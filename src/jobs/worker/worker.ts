import type { DatasetRow } from "../../db/entities.js";
import type { WorkerContext } from "../context.js";
import type { Share } from "../runs/context.js";
import { keepMerging } from "../upkeep/merges.js";
import { keepSweeping, STRAY_AFTER_MS, sweep } from "../upkeep/sweep.js";
import { type AllocatedJob, Dispatcher, shareOf } from "./dispatcher.js";
import { attemptImport } from "./import-attempt.js";
import { attemptJob } from "./job-attempt.js";
import { type AttemptSignals, QueueConsumer } from "./queue-consumer.js";
import { WorkerRegistration, type WorkerResources } from "./registration.js";

export interface WorkerOptions extends WorkerResources {
  /** How long a job that is told to stop has to save its checkpoint, before it is killed. */
  graceMs?: number;
}

export interface Worker {
  /** Absent when `concurrency` is 0: the worker then runs only imports. */
  registration?: WorkerRegistration;
  /** Hands what is running back to the queue. */
  drain(): Promise<void>;
}

const IMPORTS_AT_ONCE = 2;

/** Runs jobs and imports. Each queue has its own consumer, so an upload never waits for a training run. */
export async function startWorker(context: WorkerContext, options: WorkerOptions): Promise<Worker> {
  const { concurrency, graceMs = 10_000 } = options;
  const { database, log } = context;
  const alone = database.embedded !== undefined;
  const shared = { changes: database.changes, log, graceMs };
  const consumers: Pick<QueueConsumer<DatasetRow>, "start" | "drain">[] = [
    new QueueConsumer<DatasetRow>({
      ...shared,
      queue: database.importQueue,
      claim: async (running) => (running.length < IMPORTS_AT_ONCE ? database.importQueue.claim() : undefined),
      attempt: (dataset, signals) => attemptImport(context, dataset, signals),
    }),
  ];
  const registration = concurrency > 0 ? new WorkerRegistration(database, log, options) : undefined;
  const dispatcher = registration && new Dispatcher(database, registration, options.projectJobs);
  const jobs = new Set<AllocatedJob>();
  function attempt(job: AllocatedJob, signals: AttemptSignals): Promise<void> {
    jobs.add(job);
    const share = (): Share => shareOf(job, jobs, registration?.record.memoryBytes ?? 0);
    return attemptJob(context, job, { ...signals, share }).finally(() => jobs.delete(job));
  }
  // Without a dispatcher it claims nothing, but still requeues the jobs of workers that have died.
  consumers.push(
    new QueueConsumer<AllocatedJob>({
      ...shared,
      queue: database.jobQueue,
      claim: async (running) => dispatcher?.claim(running),
      attempt,
    }),
  );
  // A server must start on a full disk too, or nothing could be deleted.
  await sweep(context, alone ? 0 : STRAY_AFTER_MS).catch((err) =>
    log.warn({ err }, "Leftover files could not be swept"),
  );
  await registration?.join();
  for (const consumer of consumers) await consumer.start(alone);
  const draining = new AbortController();
  const sweeping = keepSweeping(context, draining.signal);
  const merging = keepMerging(context, draining.signal);
  return {
    registration,
    async drain() {
      draining.abort();
      await Promise.all([sweeping, merging, ...consumers.map((consumer) => consumer.drain())]);
      await registration?.leave();
    },
  };
}
