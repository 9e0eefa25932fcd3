// Turns `train`'s operands into a dataset that is ready.
import { ApiError, type Dataset, type DatasetOptions, type Page } from "../client/index.js";
import type { Session } from "./connection.js";
import { openFile } from "./files.js";
import { UsageError } from "./settings.js";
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

async function catalogNames({ client, signal }: Session): Promise<string[]> {
  const { items } = await client.request<Page<{ name: string }>>("GET", "/v1/catalog", { signal });
  return items.map(({ name }) => name);
}

function importEntry({ client, signal }: Session, source: string, options?: DatasetOptions): Promise<Dataset> {
  note(`Importing ${source} from the catalogue`);
  return client.importDataset({ source, options }, { signal });
}

/** A stored dataset, or else the catalogue's entry of that name. With `options`, the entry is imported anew. */
export async function findDataset(session: Session, reference: string, options?: DatasetOptions): Promise<Dataset> {
  if (options) {
    if ((await catalogNames(session)).includes(reference)) return importEntry(session, reference, options);
    throw new UsageError(`An upload's options are for files and catalogue entries, and ${reference} is neither.`);
  }
  try {
    return await session.client.waitForDataset(reference, { signal: session.signal });
  } catch (error) {
    if (!(error instanceof ApiError) || error.problem.status !== 404) throw error;
    const names = await catalogNames(session);
    if (names.includes(reference)) return importEntry(session, reference);
    const detail = `"${reference}" is no file, and no dataset that "nodewise datasets" lists. The catalogue has ${names.join(", ")}.`;
    throw new ApiError({ ...error.problem, detail });
  }
}
