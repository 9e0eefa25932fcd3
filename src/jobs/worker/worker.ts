import type { DatasetRow } from "../../db/entities.js";
import type { Workplace } from "../context.js";
import { keepSweeping, STRAY_AFTER_MS, sweep } from "../upkeep/sweep.js";
import { type AllottedJob, Dispatcher } from "./dispatcher.js";
import { attemptImport } from "./import-attempt.js";
import { attemptJob } from "./job-attempt.js";
import { Lane } from "./queue-consumer.js";
import { type Offer, Presence } from "./registration.js";

export interface WorkerOptions extends Offer {
  /** How long a job that is told to stop has to save its checkpoint, before it is killed. */
  graceMs?: number;
}

export interface Worker {
  /** None with a `concurrency` of 0, when it runs only imports. */
  presence?: Presence;
  /** Hands what is running back to the queue. */
  drain(): Promise<void>;
}

const IMPORTS_AT_ONCE = 2;

/** Runs jobs and imports, in lanes of their own so that an upload never waits for a training run. */
export async function startWorker(place: Workplace, options: WorkerOptions): Promise<Worker> {
  const { concurrency, graceMs = 10_000 } = options;
  const { database, log } = place;
  const alone = database.embedded !== undefined;
  const shared = { changes: database.changes, log, graceMs };
  const lanes: Pick<Lane<DatasetRow>, "start" | "drain">[] = [
    new Lane<DatasetRow>({
      ...shared,
      queue: database.importQueue,
      claim: async (running) => (running.length < IMPORTS_AT_ONCE ? database.importQueue.claim() : undefined),
      attempt: (dataset, signals) => attemptImport(place, dataset, signals),
    }),
  ];
  const presence = concurrency > 0 ? new Presence(database, log, options) : undefined;
  const dispatcher = presence && new Dispatcher(database, presence, options.projectJobs);
  // Without a dispatcher it claims nothing, but still requeues the jobs of workers that have died.
  lanes.push(
    new Lane<AllottedJob>({
      ...shared,
      queue: database.jobQueue,
      claim: async (running) => dispatcher?.claim(running),
      attempt: (job, signals) => attemptJob(place, job, signals),
    }),
  );
  // A server must start on a full disk too, or nothing could be deleted.
  await sweep(place, alone ? 0 : STRAY_AFTER_MS).catch((err) => log.warn({ err }, "Leftover files could not be swept"));
  await presence?.join();
  for (const lane of lanes) await lane.start(alone);
  const draining = new AbortController();
  const sweeping = keepSweeping(place, draining.signal);
  return {
    presence,
    async drain() {
      draining.abort();
      await Promise.all([sweeping, ...lanes.map((lane) => lane.drain())]);
      await presence?.leave();
    },
  };
}
