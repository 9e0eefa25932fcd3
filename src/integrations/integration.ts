import type { Notice, OutletName } from "../spec/delivery.js";
import type { JobEvent } from "../spec/job-reply.js";
import type { JobResult } from "../spec/job-result.js";
import type { JobSpec } from "../spec/job-spec.js";

/** What an outlet is given in one turn. After a failure it is given the same again, perhaps with more events. */
export interface Parcel<Bookmark> {
  id: string;
  notice: Notice;
  /** What the last turn that worked returned. */
  bookmark: Bookmark | null;
  /** Null once it has been deleted. */
  job: { spec: JobSpec; result: JobResult | null; startedAt: string } | null;
  events: JobEvent[];
}

/** Somewhere that news of jobs goes. */
export interface Outlet<Bookmark extends object = object> {
  name: OutletName;
  /** Events in a parcel, at most. With 0 it is sent the notice alone. */
  pageEvents: number;
  /** Parcels that one process sends at once. */
  atOnce: number;
  limitSeconds: number;
  /** The wait after this many failures in a row, or undefined to give up. */
  retrySeconds(failures: number): number | undefined;
  /** Whether one failure means that other jobs' parcels would fail too. */
  failsAsOne: boolean;
  send(parcel: Parcel<Bookmark>, signal: AbortSignal): Promise<Bookmark | null>;
  /** Removes what it keeps of a job that has been deleted. */
  forget?(notice: Notice): Promise<void>;
}

/** Trying again cannot help. */
export class Undeliverable extends Error {}

/** What was sent earlier is gone, so the job is to be sent from its first event. */
export class StartOver extends Error {}

/** Doubling up to a minute, for about a week. */
export const patiently = (failures: number): number | undefined =>
  failures < 10_000 ? Math.min(2 ** (failures - 1), 60) : undefined;
