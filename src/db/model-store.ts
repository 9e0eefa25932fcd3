import { createHash } from "node:crypto";
import fs from "node:fs";
import type { DataSource, EntityManager, Repository } from "typeorm";
import type { Page, PageRequest } from "../spec/list.js";
import type { Lineage } from "../spec/model-reply.js";
import { damagedData, Problem } from "../spec/problem.js";
import type { Changes } from "./changes.js";
import { assertUnused } from "./dependants.js";
import { type JobRow, ModelEntity, type ModelRow } from "./entities.js";
import { createOnce, type Idempotency } from "./idempotency.js";
import { newId } from "./ids.js";
import { type Fence, HELD } from "./leased-queue.js";
import { readLineage } from "./lineage.js";
import { ModelAliases } from "./model-aliases.js";
import { readPage } from "./pages.js";
import { Recent } from "./recent.js";
import { assertExact, findReferenced, hold, missing, nextVersion } from "./versions.js";

/** One transaction's worth: small enough that a heartbeat never waits long for the embedded database's connection. */
const CHUNK_BYTES = 1 << 20;
/** Rewriting this much keeps the embedded database's connection for a second or so. */
const MOST_REWRITTEN = 64 << 20;
const UNPUBLISHED = "NOT EXISTS (SELECT 1 FROM models WHERE models.id = model_id)";

const digestOf = (chunk: Buffer): Buffer => createHash("sha256").update(chunk).digest();

/** If an import stalls for long, a sweep takes its process for dead and drops its chunks. */
async function assertStaged(manager: EntityManager, id: string, bytes: number): Promise<void> {
  const [{ whole }] = await manager.query<{ whole: boolean }[]>(
    "SELECT coalesce(sum(octet_length(bytes)), 0) = $2 AS whole FROM model_chunks WHERE model_id = $1",
    [id, bytes],
  );
  if (!whole) throw new Problem(503, "import-stalled", "The server stalled while it stored the model. Send it again.");
}

export type ImportedModel = Pick<ModelRow, "name" | "spec" | "classes" | "metrics" | "datasetId">;

/** A model whose bytes are stored, and which nobody can see yet. */
export type StagedModel = Pick<ModelRow, "id" | "bytes" | "classes">;

export async function publishModel(
  manager: EntityManager,
  { id: jobId, project, spec, datasetId, resumedFrom, parent }: JobRow,
  model: StagedModel,
  metrics: ModelRow["metrics"],
): Promise<void> {
  if (spec.type !== "train") throw new Error(`${jobId} is not a train job, so it cannot publish a model.`);
  const version = await nextVersion(manager, "model", { project, name: spec.name });
  const lineage = { datasetId, jobId, resumedFrom, parent };
  await manager.insert(ModelEntity, { ...model, project, name: spec.name, version, spec, metrics, ...lineage });
}

/** Deletes what an attempt that did not succeed had staged. */
export async function dropUnpublished(manager: EntityManager, jobId: string): Promise<void> {
  await manager.query("DELETE FROM model_chunks WHERE job_id = $1", [jobId]);
}

export class ModelStore {
  readonly aliases: ModelAliases;
  readonly #rows: Repository<ModelRow>;
  readonly #recent: Recent<ModelRow>;

  constructor(
    private readonly source: DataSource,
    private readonly changes: Changes,
  ) {
    this.#recent = new Recent(changes, "rows:models");
    this.aliases = new ModelAliases(source, changes);
    this.#rows = source.getRepository(ModelEntity);
  }

  /** Copies a safetensors file into the database, for JobQueue.succeed to publish. Stores nothing past the fence. */
  async stage(fence: Fence, { file, classes }: { file: string; classes: string[] }): Promise<StagedModel> {
    const id = newId("mdl");
    const insert = `INSERT INTO model_chunks (model_id, position, project, job_id, bytes, sha256)
      SELECT $3, $4, project, id, $5, $6 FROM jobs WHERE ${HELD} FOR SHARE`;
    return { id, classes, bytes: await this.#copy(file, insert, [fence.id, fence.attempt, id]) };
  }

  /** Stores a file as a name's next version. `describe` is not called for a repeated key. */
  async import(
    project: string,
    file: string,
    describe: () => Promise<ImportedModel>,
    key?: Idempotency,
  ): Promise<ModelRow> {
    const row = await createOnce(this.#rows, project, key, async () => {
      const model = { ...(await describe()), id: newId("mdl"), project, ...key };
      try {
        const insert =
          "INSERT INTO model_chunks (model_id, project, position, bytes, sha256) VALUES ($1, $2, $3, $4, $5)";
        const bytes = await this.#copy(file, insert, [model.id, project]);
        return await this.source.transaction(async (manager) => {
          if (model.datasetId) await hold(manager, "dataset", model.datasetId);
          await assertStaged(manager, model.id, bytes);
          await manager.insert(ModelEntity, { ...model, bytes, version: await nextVersion(manager, "model", model) });
          return manager.findOneByOrFail(ModelEntity, { id: model.id });
        });
      } catch (error) {
        await this.source.query(`DELETE FROM model_chunks WHERE model_id = $1 AND ${UNPUBLISHED}`, [model.id]);
        throw error;
      }
    });
    this.changes.announce("rows:models");
    return row;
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

  /** `insert` takes `values`, then a chunk's position, bytes and checksum. Gives the file's size. */
  async #copy(file: string, insert: string, values: unknown[]): Promise<number> {
    let [position, bytes] = [0, 0];
    for await (const chunk of fs.createReadStream(file, { highWaterMark: CHUNK_BYTES })) {
      await this.source.query(insert, [...values, position++, chunk, digestOf(chunk)]);
      bytes += chunk.length;
    }
    return bytes;
  }

  /** As `read`, but remembered for a moment. */
  get(project: string, reference: string): Promise<ModelRow> {
    return this.#recent.get(`${project}/${reference}`, () => this.read(project, reference));
  }

  read(project: string, reference: string): Promise<ModelRow> {
    return findReferenced(this.#rows, "model", { project, reference });
  }

  async lineage(project: string, reference: string): Promise<Lineage> {
    return readLineage(this.source.manager, await this.read(project, reference));
  }

  list(project: string, { name, ...page }: PageRequest & { name?: string }): Promise<Page<ModelRow>> {
    return readPage(this.#rows, { project, name }, page);
  }

  /** The model's safetensors file, a chunk at a time. */
  async *weights({ id, bytes }: Pick<ModelRow, "id" | "bytes">): AsyncGenerator<Buffer> {
    for (let position = 0, read = 0; read < bytes; position++) {
      const [chunk] = await this.source.query<{ bytes: Buffer; sha256: Buffer }[]>(
        "SELECT bytes, sha256 FROM model_chunks WHERE model_id = $1 AND position = $2",
        [id, position],
      );
      if (!chunk && !(await this.#rows.existsBy({ id }))) throw missing("model", id);
      if (!chunk?.sha256.equals(digestOf(chunk.bytes))) {
        const fault = `its chunk ${position} in the database ${chunk ? "does not match its checksum" : "is missing"}`;
        throw damagedData(`Model ${id}`, fault, "train or import it again");
      }
      read += chunk.bytes.length;
      yield chunk.bytes;
    }
  }

  async delete(project: string, reference: string): Promise<ModelRow> {
    assertExact("model", reference);
    const model = await this.read(project, reference);
    await this.source.transaction(async (manager) => {
      await manager.query("SELECT 1 FROM models WHERE id = $1 FOR UPDATE", [model.id]);
      await assertUnused(manager, model);
      await manager.delete(ModelEntity, model.id);
      await manager.query("DELETE FROM model_chunks WHERE model_id = $1", [model.id]);
    });
    this.changes.announce("rows:models");
    return model;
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
