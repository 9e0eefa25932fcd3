import { Readable } from "node:stream";
import multipart from "@fastify/multipart";
import Type from "#typebox";
import type { ModelRow } from "../../db/entities.js";
import { List, ListQuery } from "../../spec/list.js";
import { Alias, ModelReference } from "../../spec/model-reference.js";
import { Lineage, Model } from "../../spec/model-reply.js";
import { Closed, Count, Name, Nullable } from "../../spec/schema.js";
import { describedBody } from "../described-body.js";
import { FileReply, sendDownload } from "../download.js";
import { IdempotencyHeader, replyOnce } from "../idempotency.js";
import { importModel } from "../import-model.js";
import { whenClientLeaves } from "../long-reply.js";
import { readThreshold } from "../model-threshold.js";
import { ModelForm } from "../model-upload.js";
import { followAliasMoves, moveAlias } from "../move-alias.js";
import { PROBLEMS } from "../problems.js";
import type { App, Services } from "../services.js";

const body = { content: { "multipart/form-data": { schema: ModelForm } } };

function present(row: ModelRow, aliases: string[]): Model {
  const { id, name, version, spec, classes, datasetId: dataset, jobId: job, metrics, bytes, createdAt } = row;
  return {
    id,
    name,
    version,
    aliases,
    spec,
    classes,
    dataset,
    job,
    metrics,
    bytes,
    createdAt: createdAt.toISOString(),
  };
}

export function modelRoutes(app: App, services: Services): void {
  const tags = ["models"];
  const params = Type.Object({ ref: ModelReference("The model") });
  const aliasParams = Type.Object({ name: Name("The model's name"), alias: Alias });
  app.addHook("onListen", async () => followAliasMoves(services));

  async function withAliases(...rows: ModelRow[]): Promise<Model[]> {
    const aliases = await services.database.models.aliases.of(rows);
    const models: Model[] = [];
    // One at a time, since each may read a chunk of its file.
    for (const [i, row] of rows.entries())
      models.push({ ...present(row, aliases[i]), ...(await readThreshold(services.database.models, row)) });
    return models;
  }

  async function readModel(project: string, reference: string): Promise<Model> {
    const [model] = await withAliases(await services.database.models.read(project, reference));
    return model;
  }

  app.register(async (uploads: App) => {
    await uploads.register(multipart);
    uploads.post(
      "/v1/models",
      {
        config: describedBody(body),
        schema: {
          tags,
          operationId: "importModel",
          summary: "Import a model from the file that /weights gave",
          description: "It becomes the next version of `name`. 422 when the file is refused, which leaves no trace.",
          headers: IdempotencyHeader,
          response: { 201: Model, ...PROBLEMS },
        },
      },
      async (request, reply) => {
        const [model] = await withAliases(await importModel(services, request));
        await reply.audit({ id: model.id });
        return replyOnce(services, reply, { resource: "model", id: model.id }, async () => ({
          status: 201,
          body: model,
        }));
      },
    );
  });

  app.get(
    "/v1/models",
    {
      schema: {
        tags,
        operationId: "listModels",
        summary: "List models",
        querystring: ListQuery({ name: Type.Optional(Name("Only this name's versions")) }),
        response: { 200: List(Model, "Newest first"), ...PROBLEMS },
      },
    },
    async ({ project, query }) => {
      const { items, next } = await services.database.models.list(project, query);
      return { items: await withAliases(...items), next };
    },
  );

  app.get(
    "/v1/models/:ref",
    {
      schema: { tags, operationId: "getModel", summary: "Read a model", params, response: { 200: Model, ...PROBLEMS } },
    },
    ({ project, params: { ref } }) => readModel(project, ref),
  );

  app.get(
    "/v1/models/:ref/lineage",
    {
      schema: {
        tags,
        operationId: "getModelLineage",
        summary: "What a model was made from, and what was made from it",
        params,
        response: { 200: Lineage, ...PROBLEMS },
      },
    },
    ({ project, params: { ref } }) => services.database.models.lineage(project, ref),
  );

  app.put(
    "/v1/models/:name/aliases/:alias",
    {
      schema: {
        tags,
        operationId: "setModelAlias",
        summary: "Point an alias at a version",
        description:
          "The version is loaded first, and the alias stays if that fails. It then moves in one step: `name@alias` never fails to mean a model.",
        params: aliasParams,
        body: Closed(
          {
            version: Count(1, 999_999_999, "The version's number"),
            load: Type.Optional(
              Type.Boolean({ description: "False moves the alias at once, and leaves the load to the first request" }),
            ),
            expected: Type.Optional(
              Nullable(
                Count(1, 999_999_999, "409 unless the alias points at this version, or with null does not exist"),
              ),
            ),
          },
          { examples: [{ version: 1 }] },
        ),
        response: { 200: Model, ...PROBLEMS },
      },
    },
    async ({ project, params: alias, body: move }, reply) =>
      readModel(project, await moveAlias(services, { project, ...alias }, move, whenClientLeaves(reply))),
  );

  app.delete(
    "/v1/models/:name/aliases/:alias",
    {
      schema: {
        tags,
        operationId: "deleteModelAlias",
        summary: "Delete an alias",
        description: "Its version stays.",
        params: aliasParams,
        response: { 204: Type.Null({ description: "Deleted" }), ...PROBLEMS },
      },
    },
    async ({ project, params: alias }, reply) => {
      await services.database.models.aliases.delete({ project, ...alias });
      return reply.code(204).send(null);
    },
  );

  app.get(
    "/v1/models/:ref/weights",
    {
      schema: {
        tags,
        operationId: "getModelWeights",
        summary: "Download a model",
        params,
        response: { 200: FileReply("A safetensors file with all that prediction needs", "safetensors"), ...PROBLEMS },
      },
    },
    async ({ project, params: { ref } }, reply) => {
      const model = await services.database.models.read(project, ref);
      const content = Readable.from(services.database.models.weights(model), { objectMode: false });
      return sendDownload(reply, { stem: model.id, format: "safetensors", bytes: model.bytes, content });
    },
  );

  app.delete(
    "/v1/models/:ref",
    {
      schema: {
        tags,
        operationId: "deleteModel",
        summary: "Delete one version, by id or name@version",
        description: "409, with a list of them, while aliases point at it or unfinished jobs need it.",
        params,
        response: { 204: Type.Null({ description: "Deleted" }), ...PROBLEMS },
      },
    },
    async ({ project, params: { ref } }, reply) => {
      const { database, predictor } = services;
      const { id } = await database.models.delete(project, ref);
      await predictor.forget(id);
      // A Postgres server vacuums by itself.
      if (database.embedded) await database.models.chunks.compact();
      return reply.code(204).send(null);
    },
  );
}
