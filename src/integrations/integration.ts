import type { IntegrationName, Notice } from "../spec/delivery.js";
import type { JobEvent } from "../spec/job-reply.js";
import type { JobResult } from "../spec/job-result.js";
import type { JobSpec } from "../spec/job-spec.js";

/** What an integration sends in one call. After a failure it is given the same again, perhaps with more events. */
export interface DeliveryBatch<State> {
  id: string;
  notice: Notice;
  /** The state that the last successful call returned, such as an MLflow run. */
  bookmark: State | null;
  /** Null once it has been deleted. */
  job: { spec: JobSpec; result: JobResult | null; startedAt: string } | null;
  events: JobEvent[];
}

/** A destination for jobs' events. The API and the database call it an `outlet`. */
export interface Integration<State extends object = object> {
  name: IntegrationName;
  /** Events in a batch, at most. With 0 it is sent the notice alone. */
  pageEvents: number;
  /** Batches that one process sends at once. */
  concurrency: number;
  timeoutSeconds: number;
  /** The wait after this many failures in a row, or undefined to give up. */
  retrySeconds(failures: number): number | undefined;
  /** Whether one failure means that other jobs' batches would fail too. */
  failsAsOne: boolean;
  send(batch: DeliveryBatch<State>, signal: AbortSignal): Promise<State | null>;
  /** Removes what it keeps of a job that has been deleted. */
  forget?(notice: Notice): Promise<void>;
}

/** Trying again cannot help. */
export class Undeliverable extends Error {}

/** What was sent earlier is gone, so the job is to be sent from its first event. */
export class StartOver extends Error {}

/** Doubling up to a minute, for about a week. */
export const exponentialBackoff = (failures: number): number | undefined =>
  failures < 10_000 ? Math.min(2 ** (failures - 1), 60) : undefined;
