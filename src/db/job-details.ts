import { LRUCache } from "lru-cache";
import type { DataSource } from "typeorm";
import type { TimedEvent } from "../spec/job-reply.js";
import type { TaskRequest } from "../spec/requests/task.js";
import type { JobRow, ModelRow, VersionName } from "./entities.js";
import { type RunTime, runTimeOf, type StatusStep } from "./run-time.js";

/** What a job's reply needs from other tables. */
export interface JobDetails {
  dataset: VersionName | null;
  /** Of an inference job it is its model's, which may have been deleted. */
  task?: TaskRequest;
  runTime: RunTime;
}

type StatusEvent = Extract<TimedEvent, { type: "status" }>;

const cacheKey = ({ id, attempt, status }: JobRow): string => `${id} ${attempt} ${status}`;

export class JobDetailsReader {
  /** Finding the status events means reading all of a job's, and lists are polled. */
  readonly #runTimes = new LRUCache<string, RunTime>({ max: 10_000 });

  constructor(private readonly source: DataSource) {}

  /** In the order of `jobs`. It follows only their own references, which never leave their project. */
  async read(jobs: JobRow[]): Promise<JobDetails[]> {
    const datasetIds = jobs.map(({ datasetId }) => datasetId);
    const modelIds = jobs.flatMap(({ spec }) => (spec.type === "inference" ? spec.model : []));
    const datasets = await this.#byId<VersionName>("SELECT id, name, version FROM datasets", datasetIds);
    const models = await this.#byId<Pick<ModelRow, "id" | "spec">>("SELECT id, spec FROM models", modelIds);
    const runTimes = await this.#readRunTimes(jobs);
    return jobs.map(({ datasetId, spec }, place) => ({
      dataset: datasets.get(datasetId) ?? null,
      task: spec.type === "inference" ? models.get(spec.model)?.spec.task : spec.task,
      runTime: runTimes[place],
    }));
  }

  async #byId<Row extends { id: string }>(select: string, ids: string[]): Promise<Map<string, Row>> {
    const rows = ids.length > 0 ? await this.source.query<Row[]>(`${select} WHERE id = ANY($1::text[])`, [ids]) : [];
    return new Map(rows.map((row) => [row.id, row]));
  }

  #knownRunTime(job: JobRow): RunTime | undefined {
    const { attempt, status, startedAt } = job;
    if (!startedAt) return { seconds: 0 };
    const isUnbroken = attempt === 1 && (status === "running" || status === "succeeded");
    return isUnbroken ? { seconds: 0, since: startedAt.getTime() } : this.#runTimes.get(cacheKey(job));
  }

  async #readRunTimes(jobs: JobRow[]): Promise<RunTime[]> {
    const known = jobs.map((job) => this.#knownRunTime(job));
    const steps = await this.#statusSteps(jobs.filter((_, place) => !known[place]));
    return jobs.map((job, place) => {
      if (known[place]) return known[place];
      const runTime = runTimeOf(steps.get(job.id) ?? []);
      this.#runTimes.set(cacheKey(job), runTime);
      return runTime;
    });
  }

  /** By job. Events that are newer than a job's row are left out. */
  async #statusSteps(jobs: JobRow[]): Promise<Map<string, StatusStep[]>> {
    const steps = new Map(jobs.map(({ id }): [string, StatusStep[]] => [id, []]));
    if (jobs.length === 0) return steps;
    const rows = await this.source.query<{ id: string; body: StatusEvent; before: TimedEvent }[]>(
      `SELECT job.id, change.body, earlier.body AS before
       FROM unnest($1::text[], $2::integer[]) AS job (id, last_seq)
       JOIN events change ON change.job_id = job.id AND change.type = 'status' AND change.seq <= job.last_seq
       JOIN events earlier ON earlier.job_id = job.id AND earlier.seq = change.seq - 1
       ORDER BY change.seq`,
      [jobs.map(({ id }) => id), jobs.map(({ lastSeq }) => lastSeq)],
    );
    for (const { id, body, before } of rows) steps.get(id)?.push({ ...body, lastHeard: before.time });
    return steps;
  }
}
