import fs from "node:fs/promises";
import path from "node:path";
import { isId } from "../db/ids.js";
import { namesIn, remove } from "./data-folder.js";
import type { Workplace } from "./workplace.js";

/**
 * Removes uploads, scratch folders and half-imported models that a killed process left behind. An upload that is still arriving has no row
 * yet, so unless no other process can be at work, pass an age that none reaches.
 */
export async function sweep({ database, data }: Workplace, olderThanMs: number): Promise<void> {
  await database.models.dropAbandoned(olderThanMs);
  const isStray = async (name: string): Promise<boolean> => {
    if (isId(name, "ds")) return !(await database.importQueue.isUnfinished(name));
    if (isId(name, "job")) return !(await database.jobQueue.isUnfinished(name));
    return isId(name.split(".")[0], "mdl");
  };
  for (const parent of [data.upload(), data.scratch()]) {
    for (const name of await namesIn(parent)) {
      const folder = path.join(parent, name);
      const stats = await fs.stat(folder).catch(() => undefined);
      const isOld = olderThanMs === 0 || (stats !== undefined && Date.now() - stats.mtimeMs > olderThanMs);
      if (isOld && (await isStray(name))) await remove(folder);
    }
  }
}
