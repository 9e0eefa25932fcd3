import type { DataSource } from "typeorm";
import { hasEnded, type JobEvent, type JobStatus, type TimedEvent } from "../spec/job-reply.js";
import type { Page } from "../spec/list.js";
import type { Changes } from "./changes.js";
import { EventReaders } from "./event-readers.js";
import { missing } from "./versions.js";

const FOLLOW_PAGE = 500;

interface Reading {
  events: JobEvent[];
  lastSeq: number;
  status: JobStatus;
}

/** Reads jobs' events. They are written with the job's row, by changeStatus and JobQueue.record. */
export class EventStore {
  readonly #readersByJob = new Map<string, EventReaders<Reading>>();

  constructor(
    private readonly source: DataSource,
    private readonly changes: Changes,
  ) {}

  /** Oldest first. */
  async list(jobId: string, after: number, limit: number): Promise<Page<JobEvent>> {
    const { events, lastSeq } = await this.#read(jobId, after, limit);
    return { items: events, next: after + limit < lastSeq ? String(after + limit) : null };
  }

  /**
   * Stored events and then live ones, a page at a time, until the job's last or until aborted. The next page is read
   * only when it is asked for, so a slow reader holds one page in memory however far behind it falls. Readers
   * share pages, and must not change them.
   */
  async *follow(jobId: string, after: number, signal: AbortSignal): AsyncGenerator<JobEvent[]> {
    const readers =
      this.#readersByJob.get(jobId) ??
      new EventReaders(this.changes, `events:${jobId}`, (from) => this.#read(jobId, from, FOLLOW_PAGE));
    this.#readersByJob.set(jobId, readers);
    readers.join();
    try {
      for (let sent = after; !signal.aborted; ) {
        const { round } = readers;
        const { events, lastSeq, status } = await readers.read(sent);
        sent += events.length;
        if (events.length > 0) yield events;
        if (sent < lastSeq) continue;
        if (hasEnded(status)) return;
        await readers.outlast(round, signal);
      }
    } finally {
      if (readers.leave()) this.#readersByJob.delete(jobId);
    }
  }

  /** The newest step or epoch event: an attempt that goes on from a checkpoint repeats nothing up to it. */
  async lastMetrics(jobId: string): Promise<TimedEvent | undefined> {
    const rows = await this.source.query<{ body: TimedEvent }[]>(
      "SELECT body FROM events WHERE job_id = $1 AND type IN ('step', 'epoch') ORDER BY seq DESC LIMIT 1",
      [jobId],
    );
    return rows[0]?.body;
  }

  /** One statement, so that the events and the job's state are of the same moment. */
  async #read(jobId: string, after: number, limit: number): Promise<Reading> {
    const [job] = await this.source.query<{ status: JobStatus; lastSeq: number; bodies: TimedEvent[] | null }[]>(
      `SELECT status, last_seq AS "lastSeq",
         (SELECT json_agg(body ORDER BY seq) FROM events
          WHERE job_id = $1 AND seq > $2::bigint AND seq <= $3::bigint) AS bodies
       FROM jobs WHERE id = $1`,
      [jobId, after, after + limit],
    );
    if (!job) throw missing("job", jobId);
    const events = (job.bodies ?? []).map((body, i) => ({ seq: after + i + 1, ...body }));
    return { events, lastSeq: job.lastSeq, status: job.status };
  }
}
