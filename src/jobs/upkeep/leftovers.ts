// What ended attempts leave on disk. Each function goes by a reading of the row, and stays right however stale that
// reading is: attempts only count up, and a later one needs nothing of earlier ones but the recorded checkpoint.

import fs from "node:fs/promises";
import path from "node:path";
import type { LeaseState } from "../../db/leased-queue.js";
import { mayHaveCommitted } from "../../db/outage.js";
import { SPLIT_FILE } from "../runs/context.js";
import { type DataFolder, namesIn, remove } from "./data-folder.js";

const isOver = (name: string, { attempt, held }: LeaseState): boolean =>
  Number.parseInt(name, 10) < attempt + (held ? 0 : 1);

/** Keeps the recorded checkpoint, the last attempt's split, and the output of a job that succeeded. */
export async function tidyJob(data: DataFolder, id: string, leaseState: LeaseState): Promise<void> {
  const checkpoint = leaseState.checkpoint?.file;
  for (const name of (await namesIn(data.job(id))).filter((one) => isOver(one, leaseState))) {
    const folder = path.join(data.job(id), name);
    const isLast = Number(name) === leaseState.attempt;
    if (!isLast && path.dirname(checkpoint ?? "") !== name) {
      await remove(folder);
      continue;
    }
    for (const file of await namesIn(folder)) {
      const isServed = leaseState.succeeded ? !file.startsWith("checkpoint-") : file === SPLIT_FILE;
      const isNeeded = path.join(name, file) === checkpoint || (isLast && isServed);
      if (!isNeeded) await remove(path.join(folder, file));
    }
  }
}

const CACHE_FOLDER = /^(partitions|standard-forms-\d+)$/;

/** Removes the drafts that a killed job was writing in a dataset's caches. Another job that loses one does without. */
export async function tidyCaches(data: DataFolder, datasetId: string): Promise<void> {
  for (const name of (await namesIn(data.dataset(datasetId))).filter((one) => CACHE_FOLDER.test(one))) {
    const folder = path.join(data.dataset(datasetId), name);
    for (const file of await namesIn(folder)) if (file.endsWith(".tmp")) await remove(path.join(folder, file));
  }
}

/** Removes the scratch folders of a job's or an import's finished attempts. */
export async function tidyScratch(data: DataFolder, id: string, leaseState: LeaseState): Promise<void> {
  const over = (await namesIn(data.scratch(id))).filter((name) => isOver(name, leaseState));
  for (const name of over) {
    // Renamed first, or a worker that wakes could move a half-removed dataset into place.
    const folder = data.scratch(id, name);
    const aside = data.scratch(id, `${Number.parseInt(name, 10)}.over`);
    await fs.rename(folder, aside).catch(() => remove(folder));
    await remove(aside);
  }
  // Refused, as it should be, if a later attempt has its folder there.
  if (!leaseState.held) await fs.rmdir(data.scratch(id)).catch(() => {});
}

/** Makes an attempt's scratch folder, though a sweep may remove its empty parent at that moment. */
export async function makeScratch(folder: string): Promise<void> {
  const make = (): Promise<unknown> => fs.mkdir(folder, { recursive: true });
  await make().catch(make);
}

/** The suffix of a note that a row and its files are being changed together. */
export const PENDING_SUFFIX = ".doubt";

/**
 * Runs `change`, which adds or deletes both a row and its files. If it is cut short, a note stays, by which a sweep
 * removes files that have no row. No sweep does so without one, as the wrong database would then cost every dataset.
 */
export async function changeRowAndFiles<Value>(
  data: DataFolder,
  id: string,
  change: () => Promise<Value>,
): Promise<Value> {
  const note = data.scratch(`${id}${PENDING_SUFFIX}`);
  // Deleting has to work on a full disk.
  await fs.mkdir(note, { recursive: true }).catch(() => {});
  try {
    const value = await change();
    await remove(note);
    return value;
  } catch (error) {
    if (!mayHaveCommitted(error)) await remove(note);
    throw error;
  }
}
