// From a request to a spec: references become ids, defaults are filled in, and what cannot work is refused.
import type { Database } from "../db/database.js";
import type { DatasetRow } from "../db/entities.js";
import type { JobPlan } from "../db/job-store.js";
import { chooseBackend } from "../engine/backends/availability.js";
import { resolveInferenceSpec } from "../spec/defaults/inference.js";
import { resolveTrainSpec } from "../spec/defaults/train.js";
import type { JobRequest } from "../spec/job-request.js";
import { Problem } from "../spec/problem.js";
import type { DatasetReport } from "../spec/report.js";

export async function readyDataset(
  database: Database,
  project: string,
  reference: string,
): Promise<DatasetRow & { report: DatasetReport }> {
  const dataset = await database.datasets.get(project, reference);
  const { id, name, version, report, error } = dataset;
  if (report) return { ...dataset, report };
  const state = error
    ? `failed to import, so upload it again. ${error.detail}`
    : `is still importing. GET /v1/datasets/${id}?wait=600 waits for it.`;
  throw new Problem(409, "dataset-not-ready", `Dataset ${name}@${version} ${state}`);
}

async function resolve(database: Database, project: string, request: JobRequest): Promise<JobPlan> {
  if (request.type !== "inference") {
    return resolveTrainSpec(request, await readyDataset(database, project, request.dataset));
  }
  const model = await database.models.get(project, request.model);
  const dataset = await readyDataset(database, project, request.dataset ?? model.datasetId);
  return resolveInferenceSpec(request, model, dataset);
}

export async function planJob(database: Database, project: string, request: JobRequest): Promise<JobPlan> {
  const { spec, warnings } = await resolve(database, project, request);
  const { warning } = await chooseBackend(spec.runtime.backend);
  return { spec, warnings: warning ? [...warnings, warning] : warnings };
}
