import Type from "#typebox";
import type { Base } from "../../datasets/base/base.js";
import { readManifest } from "../../datasets/store/manifest.js";
import type { DatasetRow } from "../../db/entities.js";
import { assertExact } from "../../db/versions.js";
import { currentReport, readyDataset } from "../../jobs/submission/ready-dataset.js";
import { remove } from "../../jobs/upkeep/data-folder.js";
import { changeRowAndFiles } from "../../jobs/upkeep/leftovers.js";
import { Dataset, Holders } from "../../spec/dataset-reply.js";
import { List, ListQuery } from "../../spec/list.js";
import { DatasetReport } from "../../spec/report.js";
import { Name, Reference } from "../../spec/schema.js";
import { awaitImport, CatalogRequest, queueDataset } from "../create-dataset.js";
import { describedBody } from "../described-body.js";
import { IdempotencyHeader, replyOnce } from "../idempotency.js";
import { LocalRequest } from "../local-files.js";
import { sendJsonText } from "../long-reply.js";
import { PROBLEMS } from "../problems.js";
import type { App, Services } from "../services.js";
import { UploadForm } from "../upload.js";
import { WaitQuery, waitUpTo } from "../waiting.js";

const UPLOAD_WAIT_SECONDS = 60;

const Search = Type.String({
  pattern: "^[^\\x00]*$",
  maxLength: 200,
  description: "Only those whose name holds this text, in either case",
});

const body = {
  content: {
    "multipart/form-data": { schema: UploadForm },
    "application/json": { schema: Type.Union([CatalogRequest, LocalRequest]) },
  },
};

function present(row: DatasetRow): Dataset {
  const { source, id, name, version, status, kind, counts, warnings, error, createdAt } = row;
  const progress = (status === "importing" && row.progress) || undefined;
  const { base: held } = source as { base?: Base };
  const base = held && { id: held.id, name: held.name, version: held.version };
  return {
    base,
    id,
    name,
    version,
    status,
    kind,
    counts,
    ...(progress && ("done" in progress ? { conformers: progress } : { progress })),
    warnings,
    error,
    createdAt: createdAt.toISOString(),
  };
}

export function datasetRoutes(app: App, services: Services): void {
  const tags = ["datasets"];
  const params = Type.Object({ ref: Reference("dataset") });

  app.post(
    "/v1/datasets",
    {
      config: describedBody(body),
      schema: {
        tags,
        operationId: "createDataset",
        summary: "Upload a graph or molecules, or import them from the catalogue or the import directory",
        description: "201 when it is ready, 202 while it is still importing, 422 when the data is refused.",
        querystring: WaitQuery(UPLOAD_WAIT_SECONDS),
        headers: IdempotencyHeader,
        response: { 201: Dataset, 202: Dataset, ...PROBLEMS },
      },
    },
    async (request, reply) => {
      const queued = await queueDataset(services, request);
      const answer = await replyOnce(services, reply, { resource: "dataset", id: queued.dataset.id }, async () => {
        const dataset = await awaitImport(services, queued, request.query.wait ?? UPLOAD_WAIT_SECONDS);
        return { status: dataset.status === "ready" ? 201 : 202, body: present(dataset) };
      });
      await reply.audit(queued.dataset);
      return answer;
    },
  );

  app.get(
    "/v1/datasets",
    {
      schema: {
        tags,
        operationId: "listDatasets",
        summary: "List datasets",
        querystring: ListQuery({
          name: Type.Optional(Name("Only this name's versions")),
          search: Type.Optional(Search),
        }),
        response: { 200: List(Dataset, "Newest first"), ...PROBLEMS },
      },
    },
    async ({ project, query }) => {
      const { items, next } = await services.database.datasets.list(project, query);
      return { items: items.map(present), next };
    },
  );

  app.get(
    "/v1/datasets/:ref",
    {
      schema: {
        tags,
        operationId: "getDataset",
        summary: "Read a dataset",
        params,
        querystring: WaitQuery(0),
        response: { 200: Dataset, ...PROBLEMS },
      },
    },
    async ({ project, params: { ref }, query: { wait = 0 } }, reply) => {
      const { database, closing } = services;
      const dataset = await database.datasets.get(project, ref);
      return present(await waitUpTo(wait, { closing, reply }, (end) => database.datasets.untilEnded(dataset, end)));
    },
  );

  app.get(
    "/v1/datasets/:ref/report",
    {
      schema: {
        tags,
        operationId: "getDatasetReport",
        summary: "Columns, missing values, degrees and rows read",
        params,
        response: { 200: DatasetReport, ...PROBLEMS },
      },
    },
    async ({ project, params: { ref } }, reply) =>
      sendJsonText(reply, (await currentReport(services.database, project, ref)).report),
  );

  app.get(
    "/v1/datasets/:ref/holders",
    {
      schema: {
        tags,
        operationId: "getDatasetHolders",
        summary: "The versions, models and jobs that may still hold what was removed from this version",
        description: "To finish an erasure, delete the jobs, then the models, then the datasets.",
        params,
        response: { 200: Holders, ...PROBLEMS },
      },
    },
    async ({ project, params: { ref } }) => {
      const { database, data } = services;
      const { id } = await readyDataset(database, project, ref);
      const rows = await database.datasets.holders(await database.datasets.read(project, id));
      try {
        return { ...rows, sharesFiles: readManifest(data.dataset(id)).segments !== undefined };
      } catch (error) {
        // One that has just been deleted is not found, and has nothing to restore.
        await database.datasets.read(project, id);
        throw error;
      }
    },
  );

  app.delete(
    "/v1/datasets/:ref",
    {
      schema: {
        tags,
        operationId: "deleteDataset",
        summary: "Delete one version, by id or name@version",
        description: "409, with a list of them, while models or unfinished jobs need it.",
        params,
        response: { 204: Type.Null({ description: "Deleted" }), ...PROBLEMS },
      },
    },
    async (request, reply) => {
      const { database, data, predictor } = services;
      assertExact("dataset", request.params.ref);
      const { id } = await database.datasets.read(request.project, request.params.ref);
      await changeRowAndFiles(data, id, async () => {
        await database.datasets.delete(request.project, id);
        await Promise.all([predictor.forget(id), remove(data.dataset(id)), remove(data.upload(id))]);
      });
      return reply.code(204).send(null);
    },
  );
}
