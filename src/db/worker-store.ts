import type { DataSource } from "typeorm";
import type { GpuStatus, LiveWorker, MpiSupport } from "../spec/system-reply.js";

interface BackendFinding {
  reason?: string;
  devices: number[];
}

/** The answers of a machine's probes. */
export interface Findings extends Record<"tensorflow" | "cpu" | "js", BackendFinding> {
  cuda: BackendFinding & { gpus: GpuStatus[]; cause?: "absent" | "faulty" };
  mpi: MpiSupport;
}

export interface WorkerRecord
  extends Pick<LiveWorker, "id" | "host" | "pid" | "version" | "cores" | "concurrency" | "memoryBytes"> {
  /** Null while it is still probing its machine. */
  findings: Findings | null;
  startedAt: Date;
}

export type WorkerRow = WorkerRecord & Pick<LiveWorker, "jobs"> & { seenAt: Date };

/** By the database's clock, and as long as a job's lease. */
const LIVE = "seen_at > now() - interval '10 seconds'";

/** The workers that have lately been heard from. */
export class WorkerStore {
  constructor(private readonly source: DataSource) {}

  /** Also brings back a worker that was given up for dead, and forgets those that are. */
  async beat(worker: WorkerRecord): Promise<void> {
    const { id, host, pid, version, cores, concurrency, memoryBytes, findings, startedAt } = worker;
    await this.source.query(
      `INSERT INTO workers VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, now())
       ON CONFLICT (id) DO UPDATE SET findings = coalesce(excluded.findings, workers.findings), seen_at = now()`,
      [id, host, pid, version, cores, concurrency, memoryBytes, findings && JSON.stringify(findings), startedAt],
    );
    await this.source.query(
      `DELETE FROM workers WHERE id IN (SELECT id FROM workers WHERE NOT ${LIVE} FOR UPDATE SKIP LOCKED)`,
    );
  }

  /** Oldest first. With a `project`, `jobs` holds only its own. */
  live(project?: string): Promise<WorkerRow[]> {
    return this.source.query(
      `SELECT id, host, pid, version, cores, concurrency, memory_bytes AS "memoryBytes", findings,
         started_at AS "startedAt", seen_at AS "seenAt",
         ARRAY(SELECT id FROM jobs WHERE status = 'running' AND worker->>'id' = workers.id
               AND project = coalesce($1, project) ORDER BY ordinal) AS jobs
       FROM workers WHERE ${LIVE} ORDER BY started_at, id`,
      [project ?? null],
    );
  }

  async remove(id: string): Promise<void> {
    await this.source.query("DELETE FROM workers WHERE id = $1", [id]);
  }

  async clear(): Promise<void> {
    await this.source.query("DELETE FROM workers");
  }

  /** The name of the data directory's marker file. Only the first caller on a database is asked to `write` it. */
  dataMarker(write: (name: string) => Promise<void>): Promise<string> {
    return this.source.transaction(async (manager) => {
      const sql = "SELECT name, written FROM data_marker FOR UPDATE";
      const [{ name, written }] = await manager.query<{ name: string; written: boolean }[]>(sql);
      if (written) return name;
      await write(name);
      await manager.query("UPDATE data_marker SET written = true");
      return name;
    });
  }
}
