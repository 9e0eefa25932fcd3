import type { TimedEvent } from "../spec/job-reply.js";
import type { JobResult, Progress } from "../spec/job-result.js";
import type { ProblemBody } from "../spec/problem.js";
import { type Checkpoint, JobEntity, type JobRow } from "./entities.js";
import { changeStatus } from "./job-status.js";
import { countCrash, type Fence, HELD, LeasedQueue } from "./leased-queue.js";
import { dropStaged } from "./model-chunks.js";
import { publishModel, type StagedModel } from "./model-store.js";

export interface JobUpdate {
  /** The `seq` before that of the first event. */
  afterSeq: number;
  events: TimedEvent[];
  progress?: Progress;
  checkpoint?: Checkpoint;
}

type BackendName = NonNullable<JobRow["lastBackend"]>;

/** What decides where a job can run. */
export interface JobDemand extends Pick<JobRow, "backend" | "ranks" | "memoryBytes"> {
  device?: number;
  lastBackend?: BackendName;
}

type RankedDemand = JobDemand & Pick<JobRow, "priority">;

const SAME_DEMAND = `backend = $3 AND device IS NOT DISTINCT FROM $4 AND last_backend IS NOT DISTINCT FROM $5
  AND ranks = $6 AND memory_bytes = $7 AND priority = $8`;

const CLAIM_LOCK = 0x636c6d73;

/** SQL for "its project runs fewer jobs than `cap`", a parameter that is null for no cap. */
const belowCap = (cap: string): string =>
  `project NOT IN (SELECT project FROM jobs WHERE status = 'running' GROUP BY project HAVING count(*) >= ${cap})`;

/** Who runs an attempt, and on what. */
interface Placement extends Pick<JobRow, "worker"> {
  name: BackendName;
  gpus: number[];
  logToMlflow?: boolean;
}

function whereItRuns({ name, gpus }: Placement): string | undefined {
  return gpus.length === 0
    ? undefined
    : `On GPU${gpus.length > 1 ? "s" : ""} ${gpus.join(", ")}, with the ${name} backend.`;
}

/** Jobs as workers see them. Every write after `claim` is fenced. */
export class JobQueue extends LeasedQueue<JobRow> {
  readonly table = "jobs";
  protected readonly entity = JobEntity;
  protected readonly statuses = { waiting: "queued", held: "running" };
  protected override readonly order = "priority DESC, ordinal";

  /** Those of the queued jobs, each once, by priority and then age. Projects that run `cap` jobs are passed over. */
  async demands(cap?: number): Promise<RankedDemand[]> {
    const rows = await this.source.query<Pick<JobRow, keyof RankedDemand>[]>(
      `SELECT backend, device, last_backend AS "lastBackend", ranks, memory_bytes AS "memoryBytes", priority
       FROM jobs WHERE status = 'queued' AND ${belowCap("$1")}
       GROUP BY backend, device, last_backend, ranks, memory_bytes, priority ORDER BY priority DESC, min(ordinal)`,
      [cap ?? null],
    );
    return rows.map((row) => ({ ...row, device: row.device ?? undefined, lastBackend: row.lastBackend ?? undefined }));
  }

  /** The first job, or the first with this `demand`, of a project that runs fewer than `cap`. */
  async claim(demand?: RankedDemand, on?: Placement, cap?: number): Promise<JobRow | undefined> {
    const values = demand && [
      demand.backend,
      demand.device ?? null,
      demand.lastBackend ?? null,
      demand.ranks,
      demand.memoryBytes,
      demand.priority,
    ];
    const job = await this.transaction(async (manager) => {
      // Workers take turns, so that each counts the jobs that the others have just started.
      if (cap) await manager.query("SELECT pg_advisory_xact_lock($1)", [CLAIM_LOCK]);
      const condition = `${belowCap("$2")} AND ${demand ? SAME_DEMAND : "true"}`;
      const taken = await this.takeLease(manager, condition, [cap ?? null, ...(values ?? [])]);
      if (!taken) return undefined;
      return changeStatus(manager, taken, {
        status: "running",
        startedAt: taken.startedAt ?? new Date(),
        lastBackend: on?.name ?? taken.lastBackend,
        worker: on?.worker ?? null,
        logToMlflow: on?.logToMlflow,
        message: on && whereItRuns(on),
      });
    });
    if (job) this.changes.announce(`status:${job.id}`, `events:${job.id}`);
    return job;
  }

  /**
   * Stores a running job's news in one statement; false when the fence no longer holds. Only the attempt adds events
   * while it runs, so it knows their numbers, and may safely repeat a call whose answer was lost.
   */
  async record({ id, attempt }: Fence, { afterSeq, events, progress, checkpoint }: JobUpdate): Promise<boolean> {
    const held = await this.source.query<unknown[]>(
      `WITH job AS (
         UPDATE jobs SET last_seq = $3::integer + cardinality($4::text[]),
           progress = coalesce($6::json, progress), checkpoint = coalesce($7::json, checkpoint)
         WHERE ${HELD} RETURNING project
       ), added AS (
         INSERT INTO events SELECT $1, $3::integer + n, project, type, body::json
         FROM job, unnest($4::text[], $5::text[]) WITH ORDINALITY AS batch (type, body, n)
         ON CONFLICT DO NOTHING
       )
       SELECT 1 FROM job`,
      [
        id,
        attempt,
        afterSeq,
        events.map(({ type }) => type),
        events.map((event) => JSON.stringify(event)),
        progress ? JSON.stringify(progress) : null,
        checkpoint ? JSON.stringify(checkpoint) : null,
      ],
    );
    if (events.length > 0) this.changes.announce(`events:${id}`);
    return held.length > 0;
  }

  /** The model appears in the transaction that ends the job, so a job has exactly one, or none. */
  async succeed(fence: Fence, result: JobResult, model?: StagedModel, warnings: string[] = []): Promise<boolean> {
    const held = await this.endLease(fence, async (manager, job) => {
      if (model) {
        // A copy that an outage cut short was begun again under another id.
        await dropStaged(manager, job.id, model.id);
        await publishModel(manager, job, model, result.metrics ?? {});
      }
      const progress = { epoch: 0, step: 0, ...job.progress, fraction: 1 };
      await changeStatus(manager, job, {
        status: "succeeded",
        warnings: [...new Set([...job.warnings, ...warnings])],
        result: model ? { model: model.id, ...result } : result,
        progress,
      });
    });
    if (held && model) this.changes.announce("rows:models");
    return held;
  }

  fail(fence: Fence, error: ProblemBody): Promise<boolean> {
    return this.endLease(fence, async (manager, job) => {
      await dropStaged(manager, job.id);
      await changeStatus(manager, job, { status: "failed", error, message: error.detail });
    });
  }

  async release(fence: Fence, crash?: string): Promise<void> {
    await this.endLease(fence, async (manager, job) => {
      await dropStaged(manager, job.id);
      if (job.cancelRequested) return changeStatus(manager, job, { status: "cancelled" });
      const { crashes, error } = countCrash(job, crash);
      const message = error?.detail ?? crash ?? "Its worker is shutting down.";
      return changeStatus(manager, job, { status: error ? "failed" : "queued", crashes, error, message });
    });
  }
}
