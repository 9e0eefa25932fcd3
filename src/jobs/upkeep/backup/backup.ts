import { existsSync } from "node:fs";
import fs from "node:fs/promises";
import path from "node:path";
import type { QueryRunner } from "typeorm";
import { checkModels } from "../../../db/backup/inventory.js";
import { describeTable, readRows, type SavedTable } from "../../../db/backup/rows.js";
import { LOCAL_TABLES, listTables } from "../../../db/backup/tables.js";
import { appliedMigrations } from "../../../db/schema.js";
import { VERSION } from "../../../spec/version.js";
import { remove, sync } from "../data-folder.js";
import { Copier } from "./copier.js";
import {
  CONTENTS_FILE,
  type Contents,
  DATA,
  FORMAT,
  SUMS_FILE,
  type Sums,
  syncNames,
  tableFile,
  writeHashed,
} from "./folder.js";
import { countOf, listParts, type Part } from "./parts.js";
import { type Snapshot, type Snapshots, withSnapshots } from "./snapshots.js";
import type { StoreSettings } from "./store.js";
import type { Findings } from "./verify.js";

export interface BackupOptions {
  /** Copies what is damaged as it is, where the backup would otherwise be refused. */
  allowDamaged?: boolean;
  signal?: AbortSignal;
}

const MOST_SNAPSHOTS = 200;

/** Writes all but the data directory's files, whose sums `copier` has. */
async function writeRest(
  runner: QueryRunner,
  draft: string,
  copier: Copier,
  damage: string[],
  signal?: AbortSignal,
): Promise<void> {
  const sums: Sums = new Map([...copier.sums].map(([name, sum]) => [`${DATA}/${name}`, sum]));
  const tables: SavedTable[] = [];
  for (const table of await listTables(runner)) {
    if (LOCAL_TABLES.includes(table.name)) continue;
    const name = tableFile(table.name);
    sums.set(name, await writeHashed(path.join(draft, name), () => readRows(runner, table), signal));
    tables.push(await describeTable(runner, table));
  }
  const [{ now }] = await runner.query("SELECT now()");
  const migrations = await appliedMigrations(runner.manager);
  const contents: Contents = {
    format: FORMAT,
    version: VERSION,
    createdAt: now.toISOString(),
    files: sums.size + 1,
    damage,
    migrations,
    tables,
  };
  sums.set(
    CONTENTS_FILE,
    await writeHashed(path.join(draft, CONTENTS_FILE), () => [JSON.stringify(contents, null, 2)]),
  );
  await writeHashed(path.join(draft, SUMS_FILE), () => [...sums].map(([name, sum]) => `${sum}  ${name}\n`));
  await syncNames(draft, sums.keys());
}

/**
 * A part that is named both before it is copied and in a later snapshot was left alone in between, so its copy is
 * whole, or else the part itself is damaged. Snapshots are therefore taken until one names nothing new, and that one's
 * rows are saved. Only running jobs' checkpoints, which may never hold still, are copied within it.
 */
async function writeBackup({ data, take }: Snapshots, draft: string, options: BackupOptions): Promise<Findings> {
  const copier = new Copier(data, path.join(draft, DATA), options.signal);
  const untried = (parts: Part[]): Part[] => parts.filter(({ path }) => !copier.outcomes.has(path));
  const damageOf = (parts: Part[]): string[] => parts.flatMap(({ path }) => copier.outcomes.get(path) ?? []);

  async function trySnapshot({ runner, held }: Snapshot): Promise<Findings | Part[]> {
    const parts = await listParts(runner, data);
    const fresh = untried(parts);
    const lasting = fresh.filter(({ fleeting }) => !fleeting);
    if (lasting.length > 0) return lasting;
    await copier.copy(fresh, held);
    if (damageOf(fresh).length > 0) return [];
    const models = await checkModels(runner);
    const damage = [...damageOf(parts), ...models.damage];
    if (damage.length > 0 && !options.allowDamaged) {
      const wayOut = "Repair or delete these, or pass --allow-damaged to copy them as they are.";
      throw new Error(`No backup was made, because stored data is damaged. ${wayOut}\n${damage.join("\n")}`);
    }
    await copier.keepOnly(parts);
    await writeRest(runner, draft, copier, damage, options.signal);
    return {
      datasets: countOf(parts, "dataset"),
      models: models.count,
      checkpoints: countOf(parts, "checkpoint"),
      damage,
    };
  }

  for (let round = 0; round < MOST_SNAPSHOTS; round++) {
    const outcome = await take(trySnapshot);
    if (!Array.isArray(outcome)) return outcome;
    await copier.copy(outcome);
  }
  throw new Error("No backup was made: new files came faster than they were copied. Try again when less is running.");
}

/** `destination` appears when the backup is complete and on disk. */
export async function backUp(
  settings: StoreSettings,
  destination: string,
  options: BackupOptions = {},
): Promise<Findings> {
  const folder = path.resolve(destination);
  if (existsSync(folder)) throw new Error(`${folder} exists. Name a new folder: a backup never replaces anything.`);
  const prefix = `${folder}.partial-`;
  const ifFull = "Make room there, or back up to another disk.";
  return withSnapshots(settings, { prefix, ifFull, signal: options.signal }, async (snapshots) => {
    await fs.mkdir(path.dirname(folder), { recursive: true });
    const draft = await fs.mkdtemp(prefix);
    try {
      const findings = await writeBackup(snapshots, draft, options);
      await fs.rename(draft, folder);
      await sync(path.dirname(folder));
      return findings;
    } finally {
      await remove(draft);
    }
  });
}
