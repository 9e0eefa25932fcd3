import type { Database } from "../db/database.js";
import { isOutage } from "../db/outage.js";
import { missing } from "../db/versions.js";
import { Problem } from "../spec/problem.js";

/** The ids of what a request was reading. */
type Read = Partial<Record<"model" | "dataset" | "job", string | null>>;

/** These say nothing of the files, and a busy server should not be given more to do. */
const isUnrelated = (error: unknown): boolean =>
  isOutage(error) || (error instanceof Problem && [404, 499, 503, 504].includes(error.status));

/**
 * Throws a 404 if something that a failed request read has been deleted, and otherwise its `error`. Every server
 * deletes a row before its files, so files that are missing while their row stands are truly damaged.
 */
export async function blameDeletion(database: Database, read: Read, error: unknown): Promise<never> {
  for (const resource of isUnrelated(error) ? [] : (["model", "dataset", "job"] as const)) {
    const id = read[resource];
    if (id && !(await database.has(resource, id))) throw missing(resource, id);
  }
  throw error;
}
