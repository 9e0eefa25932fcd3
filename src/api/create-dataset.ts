import path from "node:path";
import type { FastifyRequest } from "fastify";
import Type from "#typebox";
import { type Base, heritageOf, holdBase } from "../datasets/base/base.js";
import { entryOptions } from "../datasets/catalog/downloads.js";
import { CATALOG } from "../datasets/catalog/entries.js";
import { DatasetEntity, type DatasetRow } from "../db/entities.js";
import { findCreated } from "../db/idempotency.js";
import { newId } from "../db/ids.js";
import { mayHaveCommitted } from "../db/outage.js";
import { currentDataset } from "../jobs/submission/ready-dataset.js";
import { remove, syncFolder } from "../jobs/upkeep/data-folder.js";
import { DatasetOptions } from "../spec/dataset-options.js";
import { diskFull } from "../spec/disk-full.js";
import { Problem } from "../spec/problem.js";
import { Closed, Name } from "../spec/schema.js";
import { idempotencyOf } from "./idempotency.js";
import { LocalRequest, namesLocalFiles, receiveLocal } from "./local-files.js";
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
    options: Type.Optional(DatasetOptions),
  },
  { title: "CatalogRequest", examples: [{ source: "demo-citations" }] },
);

const BASE_FOLDER = "base";

type CreateRequest = FastifyRequest<{ Headers: { "idempotency-key"?: string } }>;

/** Keeps the base's files with the upload, so that it may be deleted at any time from now on. */
async function takeBase(
  { database, data }: Services,
  project: string,
  reference: string,
  folder: string,
): Promise<Base> {
  const { id, name, version, source, report } = await currentDataset(database, project, reference);
  const held = path.join(folder, BASE_FOLDER);
  // Even without an error, a base that has just been deleted may have left only some of its files.
  await holdBase(data.dataset(id), report, held).finally(() => database.datasets.read(project, id));
  await syncFolder(held);
  return { id, name, version, path: BASE_FOLDER, ...heritageOf(source, report) };
}

/** Unlike an Idempotency-Key, a batch is handed down, and so outlives the version that it made. */
function checkNewBatch({ name, version, batches }: Base, batch?: string): void {
  if (batch === undefined || !batches?.includes(batch)) return;
  const detail = `${name}@${version} already has the batch "${batch}". To add its rows again, change options.batch.`;
  throw new Problem(409, "batch-exists", detail);
}

interface Received {
  /** All that tells this request from another. */
  content: object;
  /** Finds what the request names. A repeat skips this, since its base or files may have gone. */
  resolve(): Promise<{ name: string; source: object }>;
}

async function receive(services: Services, request: CreateRequest, folder: string): Promise<Received> {
  if (request.isMultipart()) {
    const upload = await receiveUpload(request, folder, "idempotency-key" in request.headers);
    const { name, source, digests, base: reference } = upload;
    return {
      content: { name, options: source.options, digests, base: reference },
      async resolve() {
        if (!reference) return { name, source };
        const base = await takeBase(services, request.project, reference, folder);
        checkNewBatch(base, source.options.batch);
        return { name: name || base.name, source: { ...source, base } };
      },
    };
  }
  if (namesLocalFiles(request.body)) {
    const content = check(LocalRequest, request.body);
    return { content, resolve: () => receiveLocal(content, request.caller, services.importDir) };
  }
  const { source, name = source, options } = check(CatalogRequest, request.body);
  // The entry's own options are stored too, since rows that are added later are read by them.
  const stored = { catalog: source, options: entryOptions(source, options) };
  return { content: { name, source, options }, resolve: async () => ({ name, source: stored }) };
}

interface Queued {
  dataset: DatasetRow;
  /** An earlier request with the same Idempotency-Key created it. */
  repeated: boolean;
}

/** Takes an upload or a catalogue name, and queues its import. */
export async function queueDataset(services: Services, request: CreateRequest): Promise<Queued> {
  const { database, data } = services;
  const { project } = request;
  const id = newId("ds");
  data.arriving.add(id);
  try {
    const { content, resolve } = await receive(services, request, data.upload(id));
    const idempotency = idempotencyOf(request.headers, content);
    const earlier =
      idempotency && (await findCreated(database.source.getRepository(DatasetEntity), project, idempotency));
    const dataset = earlier ?? (await database.datasets.create({ id, project, ...(await resolve()) }, idempotency));
    if (dataset.id !== id) await remove(data.upload(id));
    return { dataset, repeated: dataset.id !== id };
  } catch (error) {
    // Then its import needs the files. If there is no row after all, a sweep removes them.
    if (!mayHaveCommitted(error)) await remove(data.upload(id));
    throw error;
  } finally {
    data.arriving.delete(id);
  }
}

/** Data that is refused within `seconds` leaves no trace. */
export async function awaitImport(
  services: Services,
  { dataset: created, repeated }: Queued,
  seconds: number,
): Promise<DatasetRow> {
  const { database, data, closing } = services;
  const dataset = await waitUpTo(seconds, { closing }, (signal) =>
    database.datasets.untilEnded(created, signal, { orHeldUp: !repeated }),
  );
  const isHeldUp = dataset.status === "importing";
  if (!dataset.error || (repeated && isHeldUp)) return dataset;
  // A dataset that an earlier request created stays: its sender may have been given the id.
  if (!repeated) {
    await database.datasets.discard(dataset);
    await Promise.all([remove(data.upload(dataset.id)), remove(data.dataset(dataset.id))]);
  }
  throw isHeldUp ? diskFull() : Problem.fromBody(dataset.error);
}
