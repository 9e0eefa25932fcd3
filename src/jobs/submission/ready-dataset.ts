// Finds the dataset that a request means, and refuses one that cannot be worked on.

import type { Database } from "../../db/database.js";
import type { ReportText } from "../../db/dataset-store.js";
import type { DatasetRow, ModelRow } from "../../db/entities.js";
import { Problem, unworkable } from "../../spec/problem.js";

type ReadyDataset = Ready<DatasetRow>;
type Ready<Row extends DatasetRow | ReportText> = Row & { report: NonNullable<Row["report"]> };

function assertReady<Row extends DatasetRow | ReportText>(dataset: Row): Ready<Row> {
  const { id, name, version, report, error } = dataset;
  if (report) return { ...dataset, report };
  const state = error
    ? `failed to import, so upload it again. ${error.detail}`
    : `is still importing. GET /v1/datasets/${id}?wait=600 waits for it.`;
  throw new Problem(409, "dataset-not-ready", `Dataset ${name}@${version} ${state}`);
}

export async function readyDataset(database: Database, project: string, reference: string): Promise<ReadyDataset> {
  return assertReady(await database.datasets.get(project, reference));
}

/** For a job or a dataset, which keeps the version that it is given: nothing remembered will do. */
export async function currentDataset(database: Database, project: string, reference: string): Promise<ReadyDataset> {
  return assertReady(await database.datasets.read(project, reference));
}

/** As `currentDataset`, with the report as JSON. */
export async function currentReport(
  database: Database,
  project: string,
  reference: string,
): Promise<Ready<ReportText>> {
  return assertReady(await database.datasets.readReport(project, reference));
}

export function datasetRequired({ name, version }: ModelRow): Problem {
  const detail = `${name}@${version} was imported without a dataset. Name one in "dataset".`;
  return unworkable("dataset-required", "/dataset", detail);
}
