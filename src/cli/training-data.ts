// Turns `train`'s operands into a dataset that is ready.
import fs from "node:fs";
import { ApiError, type Dataset, type DatasetOptions, type Page } from "../client/index.js";
import type { Session } from "./connection.js";
import { openFile } from "./files.js";
import type { DatabaseSource } from "./postgres/upload.js";
import { UsageError } from "./settings.js";
import { note } from "./terminal.js";

export interface TrainingUpload {
  /** Paths by part. */
  parts: Record<string, string | string[]>;
  /** Its tables are sent before the files. */
  database?: DatabaseSource;
  name?: string;
  base?: string;
  /** Of an upload of files. */
  idempotencyKey?: string;
  options: DatasetOptions;
}

function noteConformers({ conformers }: Dataset): void {
  if (conformers) note(`Making conformers: ${conformers.done} of ${conformers.total}`);
}

export async function upload(
  session: Session,
  { parts, database, idempotencyKey, ...fields }: TrainingUpload,
): Promise<Dataset> {
  const sent = Object.entries(parts).flatMap(([part, paths]) => [paths].flat().map((file) => `${part}=${file}`));
  if (sent.length > 0) note(`Uploading ${sent.join(" ")}`);
  const opened = await Promise.all(
    Object.entries(parts).map(async ([part, paths]) => [part, await Promise.all([paths].flat().map(openFile))]),
  );
  const files = Object.fromEntries(opened);
  if (!database)
    return session.client.uploadDataset(
      { ...fields, files },
      { signal: session.signal, onProgress: noteConformers, idempotencyKey },
    );
  const { uploadDatabase } = await import("./postgres/upload.js");
  return uploadDatabase(session, { ...fields, database, files });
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
    const hint = fs.existsSync(reference) ? ` For the folder of that name, write ${reference}/.` : "";
    throw new ApiError({ ...error.problem, detail: detail + hint });
  }
}
