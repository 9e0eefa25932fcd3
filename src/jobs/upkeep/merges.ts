// Merges datasets' segments in the background. The folder `scratch/<dataset>.merge` asks for a merge, and outlasts any
// crash. Each attempt works in a folder inside it, which it keeps touching, so that other workers leave it alone.
import fs from "node:fs/promises";
import path from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { commitMerged, isMergeBegun } from "../../datasets/segments/merge.js";
import type { WorkerContext } from "../context.js";
import { Child } from "../processes/child.js";
import type { ChildResult, MergeCommand } from "../processes/messages.js";
import { type DataFolder, namesIn, remove } from "./data-folder.js";

const SUFFIX = ".merge";
const LOOK_MS = 1000;
/** An attempt that has not been touched for this long has died. If it has only paused, it fails when it wakes. */
const ABANDONED_MS = 10_000;
const LONGEST_PAUSE_MS = 5 * 60_000;

export async function requestMerge(data: DataFolder, id: string): Promise<void> {
  await fs.mkdir(data.scratch(id + SUFFIX), { recursive: true });
}

/** Removes the attempts that have died, and says whether one is left. */
async function isUnderWay(note: string, abandonedMs: number): Promise<boolean> {
  for (const name of await namesIn(note)) {
    const stats = await fs.stat(path.join(note, name)).catch(() => undefined);
    if (stats && Date.now() - stats.mtimeMs < abandonedMs) return true;
    await remove(path.join(note, name));
  }
  return false;
}

/** Says how the dataset is damaged, if it is. No further attempt will mend that. */
async function writeInChild(
  { entries, log }: WorkerContext,
  command: MergeCommand,
  signal: AbortSignal,
): Promise<string | undefined> {
  let result = undefined as ChildResult<void> | undefined;
  const child = new Child<MergeCommand, ChildResult<void>>(entries.merge, log, (message) => {
    result = message;
    child.kill();
  });
  const kill = (): void => child.kill();
  signal.addEventListener("abort", kill);
  // A sweep removes the folder when the dataset is deleted.
  const touching = setInterval(() => fs.utimes(command.workFolder, new Date(), new Date()).catch(kill), LOOK_MS);
  if (signal.aborted) kill();
  else child.send(command);
  const how = await child.ended;
  clearInterval(touching);
  signal.removeEventListener("abort", kill);
  if (result?.kind === "done") return undefined;
  if (result?.kind !== "failed") throw new Error(`Its process ${how}.`);
  if (result.error.code !== "damaged-data") throw new Error(result.error.detail);
  return result.error.detail;
}

async function mergeIfWanted(context: WorkerContext, id: string, signal: AbortSignal): Promise<void> {
  const { database, data, log } = context;
  const folder = data.dataset(id);
  // A later version has these segments too, and is merged in its turn. Merging both would store the arrays twice.
  const isWanted = async (): Promise<boolean> => isMergeBegun(folder) || !(await database.importQueue.isBase(id));
  if (!(await isWanted())) return;
  const workFolder = await fs.mkdtemp(path.join(data.scratch(id + SUFFIX), "attempt-"));
  try {
    const damage = await writeInChild(context, { folder, workFolder }, signal);
    if (!damage && (await isWanted())) await commitMerged(folder, workFolder);
    if (damage && (await database.importQueue.leaseState(id))) log.warn(damage);
  } finally {
    await remove(workFolder);
  }
}

/** Does what a note asks, unless the dataset is still importing or another worker is at it. */
export async function attemptMerge(context: WorkerContext, id: string, signal: AbortSignal): Promise<void> {
  const { database, data } = context;
  const { importQueue } = database;
  const note = data.scratch(id + SUFFIX);
  const leaseState = await importQueue.leaseState(id);
  if (!leaseState) return remove(note);
  if (!leaseState.ended || (await isUnderWay(note, database.embedded ? 0 : ABANDONED_MS))) return;
  const [outcome] = await Promise.allSettled([mergeIfWanted(context, id, signal)]);
  // The files of a dataset that was deleted meanwhile are missed by nobody, and one that arrived may have kept its folder.
  if (!(await importQueue.leaseState(id))) await remove(data.dataset(id));
  else if (outcome.status === "rejected") throw outcome.reason;
  await remove(note);
}

/** One merge at a time. One that fails, as on a full disk, is tried again after a pause that doubles. */
export async function keepMerging(context: WorkerContext, signal: AbortSignal): Promise<void> {
  const postponed = new Map<string, { pauseMs: number; until: number }>();
  while (await sleep(LOOK_MS, true, { signal }).catch(() => false)) {
    const notes = (await namesIn(context.data.scratch()).catch(() => [])).filter((name) => name.endsWith(SUFFIX));
    for (const id of notes.map((name) => path.basename(name, SUFFIX))) {
      const { pauseMs = LOOK_MS / 2, until = 0 } = postponed.get(id) ?? {};
      if (signal.aborted || Date.now() < until) continue;
      try {
        await attemptMerge(context, id, signal);
        postponed.delete(id);
      } catch (error) {
        postponed.set(id, { pauseMs: Math.min(2 * pauseMs, LONGEST_PAUSE_MS), until: Date.now() + pauseMs });
        if (!signal.aborted) context.log.warn(`The segments of ${id} could not be merged yet: ${error}`);
      }
    }
  }
}
