// How long a job has run, from its status events. Time spent queued, cancelled or failed is left out.
import type { JobStatus } from "../spec/job-reply.js";

export interface StatusStep {
  status?: JobStatus;
  time: string;
  /** The time of the event before it, of any type. */
  lastHeard: string;
}

export interface RunTime {
  /** Of the attempts before `since`. */
  seconds: number;
  /** When the attempt began that lasts until the job's end, or until now. In milliseconds. */
  since?: number;
}

export function runTimeOf(steps: StatusStep[]): RunTime {
  let seconds = 0;
  let since: number | undefined;
  for (const { status, time, lastHeard } of steps) {
    // A lost attempt is queued again only once someone notices, which may be after days without a server.
    const end = Date.parse(status === "queued" ? lastHeard : time);
    if (since !== undefined) seconds += Math.max(0, end - since) / 1000;
    since = status === "running" ? Date.parse(time) : undefined;
  }
  return { seconds, since };
}

export function secondsUntil(end: Date, { seconds, since }: RunTime): number {
  const latest = since === undefined ? 0 : Math.max(0, end.getTime() - since);
  return Math.round(1000 * seconds + latest) / 1000;
}
