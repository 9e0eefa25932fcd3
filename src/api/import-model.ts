import path from "node:path";
import type { FastifyRequest } from "fastify";
import { findChangedType } from "../datasets/store/node-digest.js";
import type { ModelRow } from "../db/entities.js";
import { newId } from "../db/ids.js";
import type { ImportedModel } from "../db/model-store.js";
import { readyDataset } from "../jobs/submission/ready-dataset.js";
import { remove } from "../jobs/upkeep/data-folder.js";
import { checkModelFits } from "../planning/inference.js";
import { unworkable } from "../spec/problem.js";
import { idempotencyOf } from "./idempotency.js";
import { readModelHeader } from "./model-header.js";
import { type ModelUpload, receiveModel } from "./model-upload.js";
import type { Services } from "./services.js";

async function describe(
  services: Services,
  project: string,
  file: string,
  upload: ModelUpload,
): Promise<ImportedModel> {
  const { spec, members, nodes, classes, metrics } = readModelHeader(file);
  const dataset = upload.dataset ? await readyDataset(services.database, project, upload.dataset) : undefined;
  // The id that it was trained on means nothing here.
  const own = { ...spec, dataset: dataset?.id ?? spec.dataset };
  if (dataset) for (const member of members) checkModelFits(member, dataset);
  const changed = dataset
    ? await findChangedType(services.data.dataset(dataset.id), nodes, false)
    : Object.keys(nodes)[0];
  if (changed !== undefined) {
    const reason = `The model learned an embedding for each "${changed}" node that it was trained on, and knows no others.`;
    const advice = 'Upload the same nodes in the same order, and name that dataset in the part "dataset".';
    throw unworkable("embeddings-mismatch", "/dataset", `${reason} ${advice}`);
  }
  await services.predictor.inspect(file).catch((error: Error) => {
    // Where the server put it says nothing to the sender.
    error.message = error.message.replaceAll(file, "the file");
    throw error;
  });
  return { name: upload.name, spec: own, classes, metrics, datasetId: dataset?.id ?? null };
}

/** Takes an exported model. A file that is refused leaves no trace. */
export async function importModel(
  services: Services,
  request: FastifyRequest<{ Headers: { "idempotency-key"?: string } }>,
): Promise<ModelRow> {
  const { project, headers } = request;
  const folder = await services.data.makeModelScratch(newId("mdl"));
  const file = path.join(folder, "model.safetensors");
  try {
    const upload = await receiveModel(request, file);
    const key = idempotencyOf(headers, upload);
    return await services.database.models.import(project, file, () => describe(services, project, file, upload), key);
  } finally {
    await remove(folder);
  }
}
