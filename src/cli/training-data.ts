// Turns `train`'s operands into a dataset that is ready.
import { ApiError, type Dataset, type DatasetOptions, type Page } from "../client/index.js";
import type { Session } from "./connection.js";
import { openFile } from "./files.js";
import { note } from "./terminal.js";

export interface TrainingUpload {
  /** Paths by part. */
  parts: Record<string, string>;
  name?: string;
  base?: string;
  options: DatasetOptions;
}

export async function upload({ client, signal }: Session, { parts, ...fields }: TrainingUpload): Promise<Dataset> {
  const entries = Object.entries(parts);
  note(`Uploading ${entries.map(([part, file]) => `${part}=${file}`).join(" ")}`);
  const files = await Promise.all(entries.map(async ([part, file]) => [part, await openFile(file)]));
  return client.uploadDataset({ ...fields, files: Object.fromEntries(files) }, { signal });
}

/** A stored dataset, or else the catalogue's entry of that name. */
export async function findDataset({ client, signal }: Session, reference: string): Promise<Dataset> {
  try {
    return await client.waitForDataset(reference, { signal });
  } catch (error) {
    if (!(error instanceof ApiError) || error.problem.status !== 404) throw error;
    const { items } = await client.request<Page<{ name: string }>>("GET", "/v1/catalog", { signal });
    const names = items.map(({ name }) => name);
    if (!names.includes(reference)) {
      const detail = `"${reference}" is no file, and no dataset that "nodewise datasets" lists. The catalogue has ${names.join(", ")}.`;
      throw new ApiError({ ...error.problem, detail });
    }
  }
  note(`Importing ${reference} from the catalogue`);
  return client.importDataset({ source: reference }, { signal });
}
