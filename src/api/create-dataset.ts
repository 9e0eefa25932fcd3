import type { FastifyRequest } from "fastify";
import Type from "typebox";
import { CATALOG } from "../datasets/catalog/entries.js";
import type { DatasetRow } from "../db/entities.js";
import { newId } from "../db/ids.js";
import { remove } from "../jobs/data-folder.js";
import { Problem } from "../spec/problem.js";
import { Closed, Name } from "../spec/schema.js";
import { idempotencyOf } from "./idempotency.js";
import type { Services } from "./services.js";
import { receiveUpload } from "./upload.js";
import { check } from "./validation.js";
import { waitUpTo } from "./waiting.js";

export const CatalogRequest = Closed(
  {
    source: Type.Enum(
      CATALOG.map(({ name }) => name),
      { type: "string", description: "An entry of GET /v1/catalog" },
    ),
    name: Type.Optional(Name("By default the entry's")),
  },
  { title: "CatalogRequest", examples: [{ source: "demo-citations" }] },
);

type CreateRequest = FastifyRequest<{ Headers: { "idempotency-key"?: string } }>;

async function receive(request: CreateRequest, folder: string): Promise<{ name: string; source: object; all: object }> {
  if (request.isMultipart()) {
    const { name, source, digests } = await receiveUpload(request, folder, "idempotency-key" in request.headers);
    return { name, source, all: { name, options: source.options, digests } };
  }
  const { source, name = source } = check(CatalogRequest, request.body);
  return { name, source: { catalog: source }, all: { name, source } };
}

/** Takes an upload or a catalogue name, queues its import and waits for it. Data that is refused leaves no trace. */
export async function createDataset(services: Services, request: CreateRequest, seconds: number): Promise<DatasetRow> {
  const { database, data, closing } = services;
  const id = newId("ds");
  let queued: DatasetRow | undefined;
  try {
    const { name, source, all } = await receive(request, data.upload(id));
    const idempotency = idempotencyOf(request.headers, all);
    queued = await database.datasets.create({ id, project: request.project, name, source }, idempotency);
  } finally {
    if (queued?.id !== id) await remove(data.upload(id));
  }

  const created = queued;
  const dataset = await waitUpTo(seconds, { closing }, (signal) => database.datasets.untilEnded(created, signal));
  if (!dataset.error) return dataset;
  // A dataset that an earlier request created stays: its sender may have been given the id.
  if (dataset.id === id) {
    await database.datasets.discard(dataset);
    await remove(data.upload(id));
  }
  throw Problem.fromBody(dataset.error);
}
