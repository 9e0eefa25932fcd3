import type { DataSource, EntityManager } from "typeorm";
import type { Delivery, IntegrationName, Notice } from "../spec/delivery.js";
import { hasEnded, type JobEvent, type JobStatus, type TimedEvent } from "../spec/job-reply.js";
import type { JobResult } from "../spec/job-result.js";
import type { JobSpec } from "../spec/job-spec.js";
import type { Page } from "../spec/list.js";
import type { Changes } from "./changes.js";
import type { JobRow } from "./entities.js";

/** A delivery that this process has leased. No other process takes the row until it is settled or its lease lapses. */
export interface ClaimedDelivery {
  id: string;
  /** Counts the claims of the row, and fences the writes of this one. */
  turn: number;
  outlet: IntegrationName;
  notice: Notice;
  noticeSeq: number;
  /** The last event that the outlet has. */
  sentSeq: number;
  /** The outlet's own note of where it is. */
  bookmark: object | null;
  failures: number;
  /** Nothing was left to send when the job was deleted. */
  finished: boolean;
  /** Null once it has been deleted, unless the outlet is still owed its events. */
  job: { spec: JobSpec; result: JobResult | null; startedAt: string } | null;
}

export interface DeliveryOutcome extends Pick<ClaimedDelivery, "sentSeq" | "bookmark" | "failures"> {
  error: string | null;
  /** Null: not until the job's status changes. */
  againSeconds: number | null;
}

export interface Backlog {
  jobs: { status: JobStatus; count: number }[];
  oldestQueuedSeconds: number;
  deliveries: { outlet: IntegrationName; status: Delivery["status"]; count: number }[];
}

/** Longer than any outlet's time limit. */
const LEASE_SECONDS = 60;

const STATUS = "CASE WHEN due_at IS NOT NULL THEN 'pending' WHEN error IS NULL THEN 'delivered' ELSE 'failed' END";

const JOB = "json_build_object('spec', spec, 'result', result, 'startedAt', coalesce(started_at, created_at))";

/**
 * Makes a job's new status due, in the transaction that changes it. Each ending has a webhook of its own. MLflow
 * follows a job from the first change with `logToMlflow` on.
 */
export async function addDeliveries(
  manager: EntityManager,
  job: JobRow,
  time: string,
  logToMlflow: boolean,
): Promise<void> {
  const { id, project, status, spec, result, lastSeq } = job;
  if (lastSeq === 1) return;
  const outcome = { error: job.error, model: result?.model ?? null, metrics: result?.metrics ?? null };
  const notice: Notice = {
    time,
    webhook: spec.webhook,
    job: { id, project, type: spec.type, status, tags: spec.tags ?? {}, ...outcome },
  };
  const integrations: IntegrationName[] = ["tensorboard", "mlflow"];
  if (spec.webhook && hasEnded(status)) integrations.push("webhook");
  const ids = integrations.map((outlet) => `${id}_${outlet === "webhook" ? lastSeq : outlet}`);
  await manager.query(
    `INSERT INTO deliveries (id, outlet, job_id, live_job, notice, notice_seq)
     SELECT id, outlet, $3::text, $3::text, $4::json, $5::integer FROM unnest($1::text[], $2::text[]) AS new (id, outlet)
     WHERE outlet <> 'mlflow' OR $6::boolean OR EXISTS (SELECT 1 FROM deliveries WHERE deliveries.id = new.id)
     ON CONFLICT (id) DO UPDATE SET notice = excluded.notice, notice_seq = excluded.notice_seq, due_at = now()`,
    [ids, integrations, id, JSON.stringify(notice), lastSeq, logToMlflow],
  );
}

/** Before a job is deleted, copies it for MLflow if that is behind. All events are kept, since a run may start over. */
export async function keepUnsent(manager: EntityManager, jobId: string): Promise<void> {
  await manager.query(
    `WITH owed AS (
       UPDATE deliveries SET deleted_job = (SELECT ${JOB} FROM jobs WHERE id = $1)
       WHERE live_job = $1 AND outlet = 'mlflow' AND due_at IS NOT NULL RETURNING id)
     INSERT INTO deleted_job_events SELECT owed.id, seq, body FROM owed, events WHERE job_id = $1`,
    [jobId],
  );
}

/** What is still to be sent to TensorBoard's files, MLflow and webhooks. */
export class DeliveryQueue {
  constructor(
    private readonly source: DataSource,
    readonly changes: Changes,
  ) {}

  /** The newest that is due, so that a backlog does not hold up running jobs. A deleted job's are due once more. */
  async claim(integrations: IntegrationName[]): Promise<ClaimedDelivery | undefined> {
    const [[turn]] = await this.source.query<[ClaimedDelivery[]]>(
      `UPDATE deliveries SET turn = turn + 1, lease_until = now() + interval '${LEASE_SECONDS} seconds'
       WHERE id = (SELECT id FROM deliveries
                   WHERE outlet = ANY($1::text[]) AND (due_at IS NOT NULL OR live_job IS NULL)
                     AND coalesce(due_at <= now(), true) AND coalesce(lease_until < now(), true)
                   ORDER BY ordinal DESC LIMIT 1 FOR UPDATE SKIP LOCKED)
         AND coalesce(lease_until < now(), true)
       RETURNING id, turn, outlet, notice, notice_seq AS "noticeSeq", sent_seq AS "sentSeq", bookmark, failures,
         due_at IS NULL AS finished,
         coalesce((SELECT ${JOB} FROM jobs WHERE jobs.id = live_job),
                  CASE WHEN due_at IS NOT NULL THEN deleted_job END) AS job`,
      [integrations],
    );
    return turn;
  }

  /** The next events that a delivery's outlet lacks. One statement, so that a deletion cannot come between the two tables. */
  async unsentEvents({ id, notice, sentSeq }: ClaimedDelivery, limit: number): Promise<Page<JobEvent>> {
    const rows = await this.source.query<{ seq: number; body: TimedEvent }[]>(
      `SELECT seq, body FROM (SELECT seq, body FROM events WHERE job_id = $2
                              UNION ALL SELECT seq, body FROM deleted_job_events WHERE delivery_id = $1) AS stored
       WHERE seq > $3 AND seq <= $4 ORDER BY seq`,
      [id, notice.job.id, sentSeq, sentSeq + limit + 1],
    );
    const items = rows.slice(0, limit).map(({ seq, body }) => ({ seq, ...body }));
    return { items, next: rows.length > limit ? String(sentSeq + limit) : null };
  }

  /** Ends a turn. A status that came during it keeps the delivery due. */
  async settle({ id, turn, noticeSeq }: ClaimedDelivery, settlement: DeliveryOutcome): Promise<void> {
    const { sentSeq, bookmark, failures, error, againSeconds } = settlement;
    await this.source.query(
      `UPDATE deliveries SET lease_until = NULL, tried_at = now(), sent_seq = $4, bookmark = $5, failures = $6, error = $7,
         due_at = CASE WHEN notice_seq > $3 THEN now() ELSE now() + $8::float8 * interval '1 second' END
       WHERE id = $1 AND turn = $2`,
      [id, turn, noticeSeq, sentSeq, bookmark && JSON.stringify(bookmark), failures, error, againSeconds],
    );
  }

  /** Drops a deleted job's delivery, with the events that were kept for it. */
  async drop({ id }: ClaimedDelivery): Promise<void> {
    await this.source.query("DELETE FROM deliveries WHERE id = $1", [id]);
  }

  /** Frees the turns of a process that was killed. Only when no other can be at work. */
  async releaseAll(): Promise<void> {
    await this.source.query("UPDATE deliveries SET lease_until = NULL WHERE lease_until IS NOT NULL");
  }

  /** Oldest first. */
  async list(jobId: string): Promise<Delivery[]> {
    type Row = Omit<Delivery, "lastTryAt" | "nextTryAt"> & { tried: Date | null; due: Date | null };
    const rows = await this.source.query<Row[]>(
      `SELECT id, outlet, ${STATUS} AS status, failures, error, bookmark ->> 'run' AS run, tried_at AS tried, due_at AS due
       FROM deliveries WHERE live_job = $1 ORDER BY ordinal`,
      [jobId],
    );
    return rows.map(({ tried, due, ...row }) => ({
      ...row,
      lastTryAt: tried?.toISOString() ?? null,
      nextTryAt: due?.toISOString() ?? null,
    }));
  }

  /** Counts over all projects. A job has waited since its last event, which is the one that queued it. */
  async backlog(): Promise<Backlog> {
    const [backlog] = await this.source.query<Backlog[]>(
      `SELECT
         (SELECT coalesce(json_agg(n), '[]') FROM (SELECT status, count(*) FROM jobs GROUP BY 1) n) AS jobs,
         (SELECT coalesce(json_agg(n), '[]')
          FROM (SELECT outlet, ${STATUS} AS status, count(*) FROM deliveries GROUP BY 1, 2) n) AS deliveries,
         (SELECT greatest(0, extract(epoch FROM now() - min((body ->> 'time')::timestamptz)))::float8
          FROM jobs JOIN events ON job_id = id AND seq = last_seq WHERE status = 'queued') AS "oldestQueuedSeconds"`,
    );
    return backlog;
  }
}
