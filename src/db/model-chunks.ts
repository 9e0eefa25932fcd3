// Models' safetensors files, kept in the database in pieces. Nobody sees them until a row of `models` has their id.
import { createHash } from "node:crypto";
import fs from "node:fs";
import type { DataSource, EntityManager } from "typeorm";
import { damagedData, Problem } from "../spec/problem.js";
import { ModelEntity, type ModelRow } from "./entities.js";
import { type Fence, HELD } from "./leased-queue.js";
import { missing } from "./versions.js";

/** One transaction's worth: small enough that a heartbeat never waits long for the embedded database's connection. */
const CHUNK_BYTES = 1 << 20;
/** Rewriting this much keeps the embedded database's connection for a second or so. */
const MOST_REWRITTEN = 64 << 20;
const UNPUBLISHED = "NOT EXISTS (SELECT 1 FROM models WHERE models.id = model_id)";

const digestOf = (chunk: Buffer): Buffer => createHash("sha256").update(chunk).digest();

/** If an import stalls for long, a sweep takes its process for dead and drops its chunks. */
export async function assertStaged(manager: EntityManager, id: string, bytes: number): Promise<void> {
  const [{ whole }] = await manager.query<{ whole: boolean }[]>(
    "SELECT coalesce(sum(octet_length(bytes)), 0) = $2 AS whole FROM model_chunks WHERE model_id = $1",
    [id, bytes],
  );
  if (!whole) throw new Problem(503, "import-stalled", "The server stalled while it stored the model. Send it again.");
}

/** Deletes what a job's attempts staged, except the model `keptId`. */
export async function dropStaged(manager: EntityManager, jobId: string, keptId?: string): Promise<void> {
  const sql = "DELETE FROM model_chunks WHERE job_id = $1 AND model_id IS DISTINCT FROM $2";
  await manager.query(sql, [jobId, keptId ?? null]);
}

/** Does nothing while the model has a row. */
export async function dropUnpublished(manager: EntityManager, id: string): Promise<void> {
  await manager.query(`DELETE FROM model_chunks WHERE model_id = $1 AND ${UNPUBLISHED}`, [id]);
}

export class ModelChunks {
  constructor(private readonly source: DataSource) {}

  /** Gives the file's size. Stores nothing past the fence. */
  stageTrained(id: string, fence: Fence, file: string, signal?: AbortSignal): Promise<number> {
    const insert = `INSERT INTO model_chunks (model_id, position, project, job_id, bytes, sha256)
      SELECT $3, $4, project, id, $5, $6 FROM jobs WHERE ${HELD} FOR SHARE`;
    return this.#copy(file, insert, [fence.id, fence.attempt, id], signal);
  }

  /** Gives the file's size. */
  stageImported(id: string, project: string, file: string): Promise<number> {
    const insert = "INSERT INTO model_chunks (model_id, project, position, bytes, sha256) VALUES ($1, $2, $3, $4, $5)";
    return this.#copy(file, insert, [id, project]);
  }

  /** `insert` takes `values`, then a chunk's position, bytes and checksum. */
  async #copy(file: string, insert: string, values: unknown[], signal?: AbortSignal): Promise<number> {
    let position = 0;
    let bytes = 0;
    for await (const chunk of fs.createReadStream(file, { highWaterMark: CHUNK_BYTES, signal })) {
      await this.source.query(insert, [...values, position++, chunk, digestOf(chunk)]);
      bytes += chunk.length;
    }
    return bytes;
  }

  async *read({ id, bytes }: Pick<ModelRow, "id" | "bytes">): AsyncGenerator<Buffer> {
    for (let position = 0, read = 0; read < bytes; position++) {
      const [chunk] = await this.source.query<{ bytes: Buffer; sha256: Buffer }[]>(
        "SELECT bytes, sha256 FROM model_chunks WHERE model_id = $1 AND position = $2",
        [id, position],
      );
      if (!chunk && !(await this.source.manager.existsBy(ModelEntity, { id }))) throw missing("model", id);
      if (!chunk?.sha256.equals(digestOf(chunk.bytes))) {
        const fault = `its chunk ${position} in the database ${chunk ? "does not match its checksum" : "is missing"}`;
        throw damagedData(`Model ${id}`, fault, "train or import it again");
      }
      read += chunk.bytes.length;
      yield chunk.bytes;
    }
  }

  /** Deletes the chunks of imports whose process died. One that is under way adds chunks all the time. */
  async dropAbandoned(olderThanMs: number): Promise<void> {
    await this.source.query(
      `DELETE FROM model_chunks WHERE model_id IN (
         SELECT model_id FROM model_chunks WHERE job_id IS NULL AND ${UNPUBLISHED}
         GROUP BY model_id HAVING max(staged_at) <= now() - $1 * interval '1 millisecond')`,
      [olderThanMs],
    );
  }

  /**
   * For the embedded database: gives deleted models' space back. A vacuum only cuts a file's end and keeps the gaps
   * for later models, so a small table that is mostly gaps is written anew.
   */
  async compact(): Promise<void> {
    await this.source.query("VACUUM model_chunks");
    const [{ stored, live }] = await this.source.query<{ stored: number; live: number }[]>(
      `SELECT pg_table_size('model_chunks')::float8 AS stored, coalesce(sum(octet_length(bytes)), 0)::float8 AS live
       FROM model_chunks`,
    );
    if (live > MOST_REWRITTEN || stored < 1.5 * live + CHUNK_BYTES) return;
    await this.source.query("VACUUM FULL model_chunks");
    // The old file is unlinked at a checkpoint.
    await this.source.query("CHECKPOINT");
  }
}
