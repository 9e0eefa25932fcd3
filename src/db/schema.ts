// The migrations that this release knows. One that has been released is never changed or renamed.
import type { EntityManager, QueryRunner } from "typeorm";
import { VERSION } from "../spec/version.js";
import { Checksums } from "./migrations/checksums.js";
import { Deliveries } from "./migrations/deliveries.js";
import { DownloadProgress } from "./migrations/download-progress.js";
import { FirstReplies } from "./migrations/first-replies.js";
import { Initial } from "./migrations/initial.js";
import { JobHardware } from "./migrations/job-hardware.js";
import { Registry } from "./migrations/registry.js";
import { Teams } from "./migrations/teams.js";
import { UnsentEvents } from "./migrations/unsent-events.js";
import { Workers } from "./migrations/workers.js";

export const MIGRATIONS = [
  Initial,
  JobHardware,
  Workers,
  DownloadProgress,
  Teams,
  Registry,
  Deliveries,
  FirstReplies,
  Checksums,
  UnsentEvents,
];
export const MIGRATION_NAMES: string[] = MIGRATIONS.map((Migration) => new Migration().name);

/** Those that the migrations make. Any other in the schema is not nodewise's. */
export const TABLES = [
  "audit",
  "data_marker",
  "datasets",
  "deleted_job_events",
  "deliveries",
  "events",
  "first_replies",
  "jobs",
  "keys",
  "migrations",
  "model_aliases",
  "model_chunks",
  "models",
  "resume_keys",
  "version_counters",
  "workers",
];

const MIGRATION_LOCK = 0x6e6f6465;

/** Until the transaction ends, no other process migrates or restores this database. */
export async function lockSchema(runner: QueryRunner): Promise<void> {
  await runner.query("SELECT pg_advisory_xact_lock($1)", [MIGRATION_LOCK]);
}

/** None in a new database, nor where the table of that name is another application's. */
export async function appliedMigrations(manager: EntityManager): Promise<string[]> {
  const [{ found }] = await manager.query(
    `SELECT count(*) = 2 AS found FROM information_schema.columns
     WHERE (table_schema, table_name) = (current_schema(), 'migrations') AND column_name IN ('id', 'name')`,
  );
  const rows: { name: string }[] = found ? await manager.query("SELECT name FROM migrations ORDER BY id") : [];
  const names = rows.map(({ name }) => name);
  return names.includes(MIGRATION_NAMES[0]) ? names : [];
}

/** `sign` is what gives it away, such as "it has format 2". */
export function newerRelease(what: string, sign: string): Error {
  return new Error(
    `${what} was written by a newer nodewise than ${VERSION}: ${sign}. Nothing was changed. ` +
      "Upgrade nodewise, or use a backup from before the upgrade.",
  );
}

export function assertKnownMigrations(what: string, applied: string[]): void {
  const unknown = applied.find((name) => !MIGRATION_NAMES.includes(name));
  if (unknown) throw newerRelease(what, `it has the migration ${unknown}`);
}
