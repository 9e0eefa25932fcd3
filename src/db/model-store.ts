import fs from "node:fs";
import type { DataSource, EntityManager, Repository } from "typeorm";
import type { Page, PageRequest } from "../spec/list.js";
import type { Changes } from "./changes.js";
import { assertUnused } from "./dependants.js";
import { type JobRow, ModelEntity, type ModelRow } from "./entities.js";
import { newId } from "./ids.js";
import { type Fence, HELD } from "./leased-queue.js";
import { readPage } from "./pages.js";
import { Recent } from "./recent.js";
import { assertExact, findReferenced, missing, nextVersion } from "./versions.js";

/** One transaction's worth: small enough that a heartbeat never waits long for the embedded database's connection. */
const CHUNK_BYTES = 1 << 20;

/** A model whose bytes are stored, and which nobody can see yet. */
export type StagedModel = Pick<ModelRow, "id" | "bytes" | "classes">;

export async function publishModel(
  manager: EntityManager,
  { id: jobId, project, spec, datasetId }: JobRow,
  model: StagedModel,
  metrics: ModelRow["metrics"],
): Promise<void> {
  if (spec.type !== "train") throw new Error(`${jobId} is not a train job, so it cannot publish a model.`);
  const version = await nextVersion(manager, "model", { project, name: spec.name });
  await manager.insert(ModelEntity, { ...model, project, name: spec.name, version, spec, datasetId, jobId, metrics });
}

/** Deletes what an attempt that did not succeed had staged. */
export async function dropUnpublished(manager: EntityManager, jobId: string): Promise<void> {
  await manager.query("DELETE FROM model_chunks WHERE job_id = $1", [jobId]);
}

export class ModelStore {
  readonly #rows: Repository<ModelRow>;
  readonly #recent: Recent<ModelRow>;

  constructor(
    private readonly source: DataSource,
    private readonly changes: Changes,
  ) {
    this.#recent = new Recent(changes, "rows:models");
    this.#rows = source.getRepository(ModelEntity);
  }

  /** Copies a safetensors file into the database, for JobQueue.succeed to publish. Stores nothing past the fence. */
  async stage(fence: Fence, { file, classes }: { file: string; classes: string[] }): Promise<StagedModel> {
    const model = { id: newId("mdl"), bytes: 0, classes };
    let position = 0;
    for await (const chunk of fs.createReadStream(file, { highWaterMark: CHUNK_BYTES })) {
      await this.source.query(
        `INSERT INTO model_chunks SELECT $3, $4, project, id, $5 FROM jobs WHERE ${HELD} FOR SHARE`,
        [fence.id, fence.attempt, model.id, position++, chunk],
      );
      model.bytes += chunk.length;
    }
    return model;
  }

  get(project: string, reference: string): Promise<ModelRow> {
    return this.#recent.get(`${project}/${reference}`, () =>
      findReferenced(this.#rows, "model", { project, reference }),
    );
  }

  list(project: string, { name, ...page }: PageRequest & { name?: string }): Promise<Page<ModelRow>> {
    return readPage(this.#rows, { project, name }, page);
  }

  /** The model's safetensors file, a chunk at a time. */
  async *weights({ id, bytes }: Pick<ModelRow, "id" | "bytes">): AsyncGenerator<Buffer> {
    for (let position = 0, read = 0; read < bytes; position++) {
      const [chunk] = await this.source.query<{ bytes: Buffer }[]>(
        "SELECT bytes FROM model_chunks WHERE model_id = $1 AND position = $2",
        [id, position],
      );
      if (!chunk) throw missing("model", id);
      read += chunk.bytes.length;
      yield chunk.bytes;
    }
  }

  async delete(project: string, reference: string): Promise<ModelRow> {
    assertExact("model", reference);
    const model = await this.get(project, reference);
    await this.source.transaction(async (manager) => {
      await manager.query("SELECT 1 FROM models WHERE id = $1 FOR UPDATE", [model.id]);
      await assertUnused(manager, model);
      await manager.delete(ModelEntity, model.id);
      await manager.query("DELETE FROM model_chunks WHERE model_id = $1", [model.id]);
    });
    this.changes.announce("rows:models");
    return model;
  }
}
