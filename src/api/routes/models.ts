import { Readable } from "node:stream";
import Type from "typebox";
import type { ModelRow } from "../../db/entities.js";
import { List, ListQuery } from "../../spec/list.js";
import { Model } from "../../spec/model-reply.js";
import { Name, Reference } from "../../spec/schema.js";
import { FileReply, sendDownload } from "../download.js";
import { PROBLEMS } from "../problems.js";
import type { App, Services } from "../services.js";

function present({ id, name, version, spec, classes, datasetId, jobId, metrics, bytes, createdAt }: ModelRow): Model {
  const lineage = { dataset: datasetId, job: jobId };
  return {
    id,
    name,
    version,
    aliases: [],
    spec,
    classes,
    ...lineage,
    metrics,
    bytes,
    createdAt: createdAt.toISOString(),
  };
}

export function modelRoutes(app: App, services: Services): void {
  const tags = ["models"];
  const params = Type.Object({ ref: Reference("model") });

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
      return { items: items.map(present), next };
    },
  );

  app.get(
    "/v1/models/:ref",
    {
      schema: { tags, operationId: "getModel", summary: "Read a model", params, response: { 200: Model, ...PROBLEMS } },
    },
    async ({ project, params: { ref } }) => present(await services.database.models.get(project, ref)),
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
      const model = await services.database.models.get(project, ref);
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
        description: "409, with a list of them, while unfinished jobs need it.",
        params,
        response: { 204: Type.Null({ description: "Deleted" }), ...PROBLEMS },
      },
    },
    async ({ project, params: { ref } }, reply) => {
      const { id } = await services.database.models.delete(project, ref);
      await services.predictor.forget(id);
      return reply.code(204).send(null);
    },
  );
}
