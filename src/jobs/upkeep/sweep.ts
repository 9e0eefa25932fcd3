// Removes what killed processes and lost connections leave behind.
import fs from "node:fs/promises";
import path from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { isId } from "../../db/ids.js";
import type { WorkerContext } from "../context.js";
import { namesIn, remove } from "./data-folder.js";
import { PENDING_SUFFIX, tidyJob, tidyScratch } from "./leftovers.js";

const SWEEP_MS = 5000;
/** What has no row may be another process's, which touches it at every sweep. This allows for clocks and pauses. */
export const STRAY_AFTER_MS = 10 * 60_000;

async function sweepScratch({ database, data }: WorkerContext, name: string, isOld: boolean): Promise<void> {
  const [id] = name.split(".");
  const isJob = isId(id, "job");
  if (!isJob && !isId(id, "ds"))
    return isOld && name.startsWith("mdl") ? remove(path.join(data.scratch(), name)) : undefined;
  const leaseState = await (isJob ? database.jobQueue : database.importQueue).leaseState(id);
  if (name.endsWith(PENDING_SUFFIX)) {
    if (!isOld) return;
    if (!leaseState) await remove(isJob ? data.job(id) : data.dataset(id));
  } else if (leaseState) {
    if (isJob) await tidyJob(data, id, leaseState);
    return tidyScratch(data, id, leaseState);
  }
  await remove(data.scratch(name));
}

async function sweepUpload({ database, data }: WorkerContext, id: string, isOld: boolean): Promise<void> {
  if (!isId(id, "ds")) return;
  const leaseState = await database.importQueue.leaseState(id);
  if (leaseState ? leaseState.ended : isOld) await remove(data.upload(id));
}

/** An `olderThanMs` of 0 is for when no other process can be at work, and this one has not begun. */
export async function sweep(context: WorkerContext, olderThanMs: number): Promise<void> {
  const { database, data } = context;
  const kinds = [
    [data.upload(), sweepUpload],
    [data.scratch(), sweepScratch],
  ] as const;
  for (const [parent, sweepOne] of kinds) {
    for (const name of await namesIn(parent)) {
      const stats = await fs.stat(path.join(parent, name)).catch(() => undefined);
      if (!stats || data.isInUse(name)) continue;
      await sweepOne(context, name, olderThanMs === 0 || Date.now() - stats.mtimeMs > olderThanMs);
    }
  }
  await database.models.chunks.dropAbandoned(olderThanMs);
}

export async function keepSweeping(context: WorkerContext, signal: AbortSignal): Promise<void> {
  while (await sleep(SWEEP_MS, true, { signal }).catch(() => false)) {
    try {
      await context.data.touchInUse();
      await sweep(context, STRAY_AFTER_MS);
    } catch (error) {
      context.log.warn(`Leftover files could not be swept: ${error}`);
    }
  }
}
