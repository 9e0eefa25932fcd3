// Adds a day's files to the newest version of a dataset, once however often it is asked.

import { createHash } from "node:crypto";
import fs from "node:fs";
import path from "node:path";
import { ApiError, type Dataset, type DatasetOptions, type DatasetReport } from "../../client/index.js";
import { nameWithin } from "../../datasets/upload/file-names.js";
import type { Session } from "../connection.js";
import { linkedParts, withFoldersOpened } from "../linked-files.js";
import { referenceOf } from "../reports/records.js";
import { UsageError } from "../settings.js";
import { note } from "../terminal.js";
import { upload } from "../training-data.js";
import { assignParts } from "../training-files.js";

type Parts = Record<string, string | string[]>;

export interface NewRows {
  /** As `train` takes them. */
  files: string[];
  options: DatasetOptions;
}

const RECENT_VERSIONS = 100;

/** A file such as orders-2025-03-01.csv belongs to the table with the longest name that its own holds. */
export function tableParts(files: string[], tables: string[], entity?: string): Parts {
  const parts = new Map<string, string>();
  for (const [given, file] of Object.entries(linkedParts(files, entity))) {
    const [kind, name] = given.split(".");
    const isKnown = name === undefined || tables.includes(name);
    const table = nameWithin(name ?? "", tables) ?? (kind === "labels" ? entity : undefined);
    if (!isKnown && table === undefined) {
      const fault = `It is unclear which of the tables ${tables.join(", ")} gets the rows of ${path.basename(file)}.`;
      throw new UsageError(`${fault} Name it, as in tables.${tables[0]}=${file}.`);
    }
    const part = isKnown ? given : `${kind}.${table}`;
    if (parts.has(part))
      throw new UsageError(`Both ${parts.get(part)} and ${file} are "${part}". Join them into one file.`);
    parts.set(part, file);
  }
  return Object.fromEntries(parts);
}

async function partsOf({ files, options }: NewRows, { tables }: DatasetReport, entity?: string): Promise<Parts> {
  if (!tables) return assignParts(withFoldersOpened(files), options);
  const names = tables.map(({ name }) => name);
  return tableParts(files, names, entity);
}

/** The same rows for the same dataset get the same digest, whatever their files are called. */
async function digestOf(name: string, parts: Parts): Promise<string> {
  const hash = createHash("sha256").update(name);
  for (const part of Object.keys(parts).sort())
    for (const file of [parts[part]].flat()) {
      hash.update(`\0${part}\0`);
      for await (const chunk of fs.createReadStream(file)) hash.update(chunk);
    }
  return hash.digest("hex").slice(0, 32);
}

/** Newest first. An import that a crash left unfinished is awaited, so that the next rows are added to its own. */
async function readyVersions({ client, signal }: Session, name: string): Promise<Dataset[]> {
  const { items } = await client.listDatasets({ name, limit: RECENT_VERSIONS }, { signal });
  const ready: Dataset[] = [];
  for (const listed of items) {
    if (listed.status === "ready") ready.push(listed);
    if (listed.status !== "importing") continue;
    await client.waitForDataset(listed.id, { signal }).then(
      (dataset) => ready.push(dataset),
      (error) => {
        // Its rows were refused.
        if (!(error instanceof ApiError) || error.problem.status >= 500) throw error;
      },
    );
  }
  if (ready.length === 0)
    throw new Error(`No dataset is called "${name}". Give --base a name that "nodewise datasets" lists.`);
  return ready.sort((a, b) => b.version - a.version);
}

/** Two uploads at once build on the same version, and the later one then lacks the other's rows. */
function checkInSequence(added: Dataset, versions: Dataset[]): void {
  const skipped = versions.find(
    ({ version }) => version > (added.base?.version ?? Infinity) && version < added.version,
  );
  if (!skipped) return;
  const fault = `${referenceOf(skipped)} was uploaded at the same time as ${referenceOf(added)}, which lacks its rows.`;
  throw new Error(`${fault} Delete ${referenceOf(added)}, and run the command again.`);
}

/** Resolves to the dataset's newest version, which holds the rows. `entity` is the table that plain labels are of. */
export async function addRows(session: Session, name: string, rows: NewRows, entity?: string): Promise<Dataset> {
  const { client, signal } = session;
  const [newest] = await readyVersions(session, name);
  if (rows.files.length === 0) return newest;
  const parts = await partsOf(rows, await client.getReport(newest.id, { signal }), entity);
  const batch = `update-${await digestOf(name, parts)}`;
  const noteRepeat = (holder: Dataset): void =>
    note(`These rows are already in ${referenceOf(holder)}, and are not added again.`);
  let added: Dataset;
  try {
    // The key finds an import that is under way, and the batch is still known once the version that it made is deleted.
    added = await upload(session, { parts, base: name, options: { ...rows.options, batch }, idempotencyKey: batch });
  } catch (error) {
    if (!(error instanceof ApiError && error.problem.code === "batch-exists")) throw error;
    noteRepeat(newest);
    return newest;
  }
  if (added.version <= newest.version) noteRepeat(added);
  const versions = await readyVersions(session, name);
  checkInSequence(added, versions);
  return versions[0];
}
