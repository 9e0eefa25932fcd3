import type { DataSource, EntityManager, Repository } from "typeorm";
import type { Page, PageRequest } from "../spec/list.js";
import type { Lineage } from "../spec/model-reply.js";
import { recordAction } from "./actions.js";
import type { Changes } from "./changes.js";
import { assertUnused } from "./dependants.js";
import { type JobRow, ModelEntity, type ModelRow } from "./entities.js";
import { createOnce, type Idempotency } from "./idempotency.js";
import { newId } from "./ids.js";
import type { JobPlan } from "./job-plan.js";
import type { Fence } from "./leased-queue.js";
import { readLineage } from "./lineage.js";
import { ModelAliases } from "./model-aliases.js";
import { assertStaged, dropUnpublished, ModelChunks } from "./model-chunks.js";
import { chooseModelName, settleModelName } from "./model-naming.js";
import { readPage } from "./pages.js";
import { QueryCache } from "./query-cache.js";
import { assertExact, findReferenced, hold, nextVersion } from "./versions.js";

/** Without a name it takes its spec's, unless that answers another question. */
export type ImportedModel = Pick<ModelRow, "spec" | "classes" | "metrics" | "datasetId"> & { name?: string };

/** A model whose bytes are stored, and which nobody can see yet. */
export type StagedModel = Pick<ModelRow, "id" | "bytes" | "classes"> & Partial<Pick<ModelRow, "spec">>;

export async function publishModel(
  manager: EntityManager,
  { id: jobId, project, spec, datasetId, resumedFrom, parent }: JobRow,
  model: StagedModel,
  metrics: ModelRow["metrics"],
): Promise<void> {
  if (spec.type !== "train") throw new Error(`${jobId} is not a train job, so it cannot publish a model.`);
  const version = await nextVersion(manager, "model", { project, name: spec.name });
  const lineage = { datasetId, jobId, resumedFrom, parent };
  // A search's model has its winner's spec. The job may have been given another name since that trial ran.
  const trained = { ...(model.spec ?? spec), name: spec.name };
  await manager.insert(ModelEntity, {
    ...model,
    project,
    name: spec.name,
    version,
    spec: trained,
    metrics,
    ...lineage,
  });
}

export class ModelStore {
  readonly aliases: ModelAliases;
  readonly chunks: ModelChunks;
  readonly #rows: Repository<ModelRow>;
  readonly #cache: QueryCache<ModelRow>;

  constructor(
    private readonly source: DataSource,
    private readonly changes: Changes,
  ) {
    this.#cache = new QueryCache(changes, "rows:models");
    this.aliases = new ModelAliases(source, changes);
    this.chunks = new ModelChunks(source);
    this.#rows = source.getRepository(ModelEntity);
  }

  /** Copies a safetensors file into the database, for JobQueue.succeed to publish. Stores nothing past the fence. */
  async stage(
    fence: Fence,
    { file, classes, spec }: Omit<StagedModel, "id" | "bytes"> & { file: string },
    signal?: AbortSignal,
  ): Promise<StagedModel> {
    const id = newId("mdl");
    return { id, classes, spec, bytes: await this.chunks.stageTrained(id, fence, file, signal) };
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
        const bytes = await this.chunks.stageImported(model.id, project, file);
        return await this.source.transaction(async (manager) => {
          if (model.datasetId) await hold(manager, "dataset", model.datasetId);
          await assertStaged(manager, model.id, bytes);
          const name = model.name ?? (await chooseModelName(manager, project, model.spec));
          const version = await nextVersion(manager, "model", { project, name });
          await manager.insert(ModelEntity, { ...model, name, version, bytes });
          await recordAction(manager, model);
          return manager.findOneByOrFail(ModelEntity, { id: model.id });
        });
      } catch (error) {
        await dropUnpublished(this.source.manager, model.id);
        throw error;
      }
    });
    this.changes.announce("rows:models");
    return row;
  }

  /** The plan under the name that its model would get if it were queued now. */
  named(project: string, plan: JobPlan): Promise<JobPlan> {
    return settleModelName(this.source.manager, project, plan);
  }

  /** As `read`, but remembered for a moment. */
  get(project: string, reference: string): Promise<ModelRow> {
    return this.#cache.get(`${project}/${reference}`, () => this.read(project, reference));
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
  weights(model: Pick<ModelRow, "id" | "bytes">): AsyncGenerator<Buffer> {
    return this.chunks.read(model);
  }

  /** Of its file, which starts with its header's length in eight bytes, and then that much JSON. */
  async metadata(model: Pick<ModelRow, "id" | "bytes">): Promise<Record<string, string>> {
    let start = Buffer.alloc(0);
    let end = 0;
    for await (const chunk of this.weights(model)) {
      start = Buffer.concat([start, chunk]);
      end = 8 + Number(start.readBigUInt64LE());
      if (start.length >= end) break;
    }
    return JSON.parse(start.toString("utf8", 8, end)).__metadata__;
  }

  async delete(project: string, reference: string): Promise<ModelRow> {
    assertExact("model", reference);
    const model = await this.read(project, reference);
    await this.source.transaction(async (manager) => {
      await manager.query("SELECT 1 FROM models WHERE id = $1 FOR UPDATE", [model.id]);
      await assertUnused(manager, model);
      await manager.delete(ModelEntity, model.id);
      await dropUnpublished(manager, model.id);
      await recordAction(manager, model);
    });
    this.changes.announce("rows:models");
    return model;
  }
}
