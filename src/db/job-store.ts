import type { DataSource, EntityManager, Repository } from "typeorm";
import { hasEnded, type JobStatus } from "../spec/job-reply.js";
import type { JobSpec } from "../spec/job-spec.js";
import type { Page, PageRequest } from "../spec/list.js";
import { Problem } from "../spec/problem.js";
import type { Changes } from "./changes.js";
import { JobEntity, type JobRow } from "./entities.js";
import { createOnce, type Idempotency } from "./idempotency.js";
import { isId, newId } from "./ids.js";
import { changeStatus } from "./job-status.js";
import { readPage } from "./pages.js";
import { missing } from "./versions.js";

export interface JobPlan {
  spec: JobSpec;
  warnings: string[];
}

async function readJob(manager: EntityManager, project: string, id: string, lock = false): Promise<JobRow> {
  const options = { where: { project, id }, ...(lock && { lock: { mode: "pessimistic_write" as const } }) };
  const job = isId(id, "job") && (await manager.findOne(JobEntity, options));
  if (!job) throw missing("job", id);
  return job;
}

/** Keeps a dataset or model from being deleted until the transaction has added the job that needs it. */
async function hold(manager: EntityManager, resource: "dataset" | "model", id: string): Promise<void> {
  const rows = await manager.query<unknown[]>(`SELECT 1 FROM ${resource}s WHERE id = $1 FOR KEY SHARE`, [id]);
  if (rows.length === 0) throw missing(resource, id);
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
      const { spec, warnings } = await plan();
      const id = newId("job");
      const inputs = { datasetId: spec.dataset, modelId: spec.type === "inference" ? spec.model : null };
      return this.source.transaction(async (manager) => {
        await hold(manager, "dataset", inputs.datasetId);
        if (inputs.modelId) await hold(manager, "model", inputs.modelId);
        await manager.insert(JobEntity, { id, project, status: "queued", spec, warnings, ...inputs, ...idempotency });
        return changeStatus(manager, await readJob(manager, project, id), { status: "queued" });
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

  /** The job once it has ended, or as it stands when `signal` aborts. */
  async untilEnded(job: JobRow, signal: AbortSignal): Promise<JobRow> {
    let latest = job;
    if (hasEnded(latest.status)) return latest;
    for await (const _ of this.changes.watch(`status:${job.id}`, signal)) {
      latest = await this.get(job.project, job.id);
      if (hasEnded(latest.status)) break;
    }
    return latest;
  }

  /** A queued job ends here; a running one is ended by its worker; one that has ended stays as it is. */
  async cancel(project: string, id: string): Promise<JobRow> {
    const job = await this.source.transaction(async (manager) => {
      const found = await readJob(manager, project, id, true);
      if (found.status === "queued") return changeStatus(manager, found, { status: "cancelled" });
      if (found.status === "running") await manager.update(JobEntity, id, { cancelRequested: true });
      return found;
    });
    this.changes.announce(`cancel:${id}`, `status:${id}`, `events:${id}`);
    return job;
  }

  /** Deletes a job that has ended, with its events. Its model stays. */
  async delete(project: string, id: string): Promise<void> {
    await this.source.transaction(async (manager) => {
      const { status } = await readJob(manager, project, id, true);
      if (!hasEnded(status)) {
        throw new Problem(409, "job-not-ended", `Job ${id} is ${status}. POST /v1/jobs/${id}/cancel first.`);
      }
      await manager.delete(JobEntity, id);
    });
  }
}
