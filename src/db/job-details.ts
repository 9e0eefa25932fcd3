import { LRUCache } from "lru-cache";
import type { DataSource } from "typeorm";
import type { TimedEvent } from "../spec/job-reply.js";
import type { TaskRequest } from "../spec/requests/task.js";
import type { JobRow, ModelRow, VersionName } from "./entities.js";
import { type RunTime, runTimeOf } from "./run-time.js";

/** What a job's reply needs from other tables. */
export interface JobDetails {
  dataset: VersionName | null;
  /** Of an inference job it is its model's, which may have been deleted. */
  task?: TaskRequest;
  runTime: RunTime;
}

type StatusEvent = Extract<TimedEvent, { type: "status" }>;

export class JobDetailsReader {
  /** Finding the status events means reading all of a job's, and lists are polled. */
  readonly #runTimes = new LRUCache<string, RunTime>({ max: 10_000 });

  constructor(private readonly source: DataSource) {}

  /** In the order of `jobs`. */
  async read(jobs: JobRow[]): Promise<JobDetails[]> {
    const datasetIds = jobs.map(({ datasetId }) => datasetId);
    const modelIds = jobs.flatMap(({ spec }) => (spec.type === "inference" ? spec.model : []));
    const datasets = await this.#byId<VersionName>("SELECT id, name, version FROM datasets", datasetIds);
    const models = await this.#byId<Pick<ModelRow, "id" | "spec">>("SELECT id, spec FROM models", modelIds);
    const details: JobDetails[] = [];
    for (const job of jobs) {
      const { spec } = job;
      details.push({
        dataset: datasets.get(job.datasetId) ?? null,
        task: spec.type === "inference" ? models.get(spec.model)?.spec.task : spec.task,
        runTime: await this.#runTime(job),
      });
    }
    return details;
  }

  async #byId<Row extends { id: string }>(select: string, ids: string[]): Promise<Map<string, Row>> {
    const rows = ids.length > 0 ? await this.source.query<Row[]>(`${select} WHERE id = ANY($1::text[])`, [ids]) : [];
    return new Map(rows.map((row) => [row.id, row]));
  }

  async #runTime({ id, attempt, status, startedAt, lastSeq }: JobRow): Promise<RunTime> {
    if (!startedAt) return { seconds: 0 };
    const isUnbroken = attempt === 1 && (status === "running" || status === "succeeded");
    if (isUnbroken) return { seconds: 0, since: startedAt.getTime() };
    const key = `${id} ${attempt} ${status}`;
    const known = this.#runTimes.get(key);
    if (known) return known;
    const rows = await this.source.query<{ body: StatusEvent; before: TimedEvent }[]>(
      `SELECT change.body, earlier.body AS before
       FROM events change JOIN events earlier ON (earlier.job_id, earlier.seq) = ($1, change.seq - 1)
       WHERE change.job_id = $1 AND change.type = 'status' AND change.seq <= $2 ORDER BY change.seq`,
      [id, lastSeq],
    );
    const runTime = runTimeOf(rows.map(({ body, before }) => ({ ...body, lastHeard: before.time })));
    this.#runTimes.set(key, runTime);
    return runTime;
  }
}
