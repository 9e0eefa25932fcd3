import type { DataSource, EntityManager, Repository } from "typeorm";
import { hasEnded, type JobStatus } from "../spec/job-reply.js";
import type { Page, PageRequest } from "../spec/list.js";
import { Problem } from "../spec/problem.js";
import { recordAction } from "./actions.js";
import type { Changes } from "./changes.js";
import { keepUnsent } from "./delivery-queue.js";
import { JobEntity, type JobRow } from "./entities.js";
import { createOnce, type Idempotency, keyReused } from "./idempotency.js";
import { isId, newId } from "./ids.js";
import type { JobPlan } from "./job-plan.js";
import { changeStatus } from "./job-status.js";
import { settleModelName } from "./model-naming.js";
import { ignoreOutage } from "./outage.js";
import { readPage } from "./pages.js";
import { hold, missing } from "./versions.js";

type NewJob = JobPlan &
  Pick<JobRow, "id" | "project"> &
  Partial<Pick<JobRow, "resumedFrom" | "checkpoint" | "lastBackend" | "parent">>;

async function readJob(manager: EntityManager, project: string, id: string, lock = false): Promise<JobRow> {
  const options = { where: { project, id }, ...(lock && { lock: { mode: "pessimistic_write" as const } }) };
  const job = isId(id, "job") && (await manager.findOne(JobEntity, options));
  if (!job) throw missing("job", id);
  return job;
}

type Inputs = Pick<JobRow, "datasetId" | "modelId"> & Partial<Pick<JobRow, "parent">>;

/** A train job with a checkpoint no longer needs the model that it started from. */
async function holdInputs(manager: EntityManager, { spec, checkpoint }: NewJob): Promise<Inputs> {
  const { id: datasetId } = await hold(manager, "dataset", spec.dataset);
  if (spec.type === "inference") return { datasetId, modelId: (await hold(manager, "model", spec.model)).id };
  if (spec.type !== "train" || !spec.from || checkpoint) return { datasetId, modelId: null };
  return { datasetId, modelId: spec.from, parent: await hold(manager, "model", spec.from) };
}

async function enqueue(manager: EntityManager, planned: NewJob): Promise<JobRow> {
  const job = await settleModelName(manager, planned.project, planned);
  const { backend, device, ranks } = job.spec.runtime;
  await manager.insert(JobEntity, {
    ...job,
    backend,
    device,
    ranks,
    priority: job.spec.priority ?? 0,
    status: "queued",
    ...(await holdInputs(manager, job)),
  });
  return changeStatus(manager, await readJob(manager, job.project, job.id), { status: "queued" });
}

/** Jobs as clients see them. Workers use JobQueue. */
export class JobStore {
  readonly #rows: Repository<JobRow>;

  constructor(
    private readonly source: DataSource,
    private readonly changes: Changes,
  ) {
    this.#rows = source.getRepository(JobEntity);
  }

  /** Queues a job. `plan` is not called for a repeated key, since the names in the request may have moved on. */
  async create(project: string, plan: () => Promise<JobPlan>, idempotency?: Idempotency): Promise<JobRow> {
    const job = await createOnce(this.#rows, project, idempotency, async () => {
      const fields = { id: newId("job"), project, ...(await plan()), ...idempotency };
      return this.source.transaction(async (manager) => {
        const queued = await enqueue(manager, fields);
        await recordAction(manager, queued);
        return queued;
      });
    });
    this.changes.announce("queue:jobs");
    return job;
  }

  get(project: string, id: string): Promise<JobRow> {
    return readJob(this.source.manager, project, id);
  }

  list(project: string, { status, ...page }: PageRequest & { status?: JobStatus }): Promise<Page<JobRow>> {
    return readPage(this.#rows, { project, status }, page);
  }

  /** The job once it has ended, or as it was last seen when `signal` aborts. It waits through an outage. */
  async untilEnded(job: JobRow, signal: AbortSignal): Promise<JobRow> {
    let latest = job;
    if (hasEnded(latest.status)) return latest;
    for await (const _ of this.changes.watch(`status:${job.id}`, signal)) {
      latest = (await this.get(job.project, job.id).catch(ignoreOutage)) ?? latest;
      if (hasEnded(latest.status)) break;
    }
    return latest;
  }

  /** A queued job ends here; a running one is ended by its worker; one that has ended stays as it is. */
  async cancel(project: string, id: string): Promise<JobRow> {
    const job = await this.source.transaction(async (manager) => {
      const found = await readJob(manager, project, id, true);
      await recordAction(manager, found);
      if (found.status === "queued") return changeStatus(manager, found, { status: "cancelled" });
      if (found.status === "running") await manager.update(JobEntity, id, { cancelRequested: true });
      return found;
    });
    this.changes.announce(`cancel:${id}`, `status:${id}`, `events:${id}`);
    return job;
  }

  /** Queues a cancelled or failed job again, with a clean record of crashes. */
  requeue(seen: JobRow, plan: JobPlan, idempotency?: Idempotency): Promise<JobRow> {
    return this.#resume(idempotency, async (manager) => {
      const job = await readJob(manager, seen.project, seen.id, true);
      if (job.lastSeq !== seen.lastSeq) {
        const detail = `Another request has just resumed ${job.id}. GET /v1/jobs/${job.id} shows how it stands.`;
        throw new Problem(409, "already-resumed", detail);
      }
      const { modelId } = await holdInputs(manager, job);
      await manager.update(JobEntity, job.id, { modelId });
      const fresh = { crashes: 0, error: null, cancelRequested: false };
      const named = await settleModelName(manager, job.project, plan);
      return changeStatus(manager, job, { ...named, ...fresh, status: "queued", message: "It was resumed." });
    });
  }

  /** Queues a new job whose checkpoint already lies in its folder. */
  extend(job: JobPlan & Required<Omit<NewJob, keyof JobPlan>>, idempotency?: Idempotency): Promise<JobRow> {
    return this.#resume(idempotency, (manager) => enqueue(manager, job));
  }

  /** The job that an earlier resume with this key queued. */
  async resumedBy(project: string, idempotency?: Idempotency): Promise<JobRow | undefined> {
    if (!idempotency) return undefined;
    const [earlier] = await this.source.query<{ id: string; fingerprint: string }[]>(
      "SELECT job_id AS id, fingerprint FROM resume_keys WHERE project = $1 AND idempotency_key = $2",
      [project, idempotency.idempotencyKey],
    );
    if (!earlier) return undefined;
    if (earlier.fingerprint !== idempotency.fingerprint) throw keyReused(idempotency.idempotencyKey, earlier.id);
    return this.get(project, earlier.id);
  }

  async #resume(key: Idempotency | undefined, queue: (manager: EntityManager) => Promise<JobRow>): Promise<JobRow> {
    const job = await this.source.transaction(async (manager) => {
      const queued = await queue(manager);
      if (key) {
        const row = [queued.project, key.idempotencyKey, key.fingerprint, queued.id];
        await manager.query("INSERT INTO resume_keys VALUES ($1, $2, $3, $4)", row);
      }
      await recordAction(manager, queued);
      return queued;
    });
    this.changes.announce("queue:jobs", `status:${job.id}`, `events:${job.id}`);
    return job;
  }

  /** Deletes a job that has ended, with its events. Its model stays. */
  async delete(project: string, id: string): Promise<void> {
    await this.source.transaction(async (manager) => {
      const { status } = await readJob(manager, project, id, true);
      if (!hasEnded(status)) {
        throw new Problem(409, "job-not-ended", `Job ${id} is ${status}. POST /v1/jobs/${id}/cancel first.`);
      }
      await keepUnsent(manager, id);
      await manager.delete(JobEntity, id);
      await recordAction(manager, { id });
    });
    this.changes.announce(`status:${id}`);
  }
}
