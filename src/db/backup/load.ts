import { IsNull, MigrationExecutor, Not, type QueryRunner } from "typeorm";
import { DatasetEntity, JobEntity } from "../entities.js";
import { changeStatus } from "../job-status.js";
import { type SavedTable, writeRows } from "./rows.js";
import { listTables, quoted } from "./tables.js";

export interface SavedDatabase {
  migrations: string[];
  /** Each after those that it refers to. */
  tables: SavedTable[];
}

/** Whatever was under way belonged to processes that are not here. */
async function handBack({ manager }: QueryRunner): Promise<void> {
  await manager.query("DELETE FROM model_chunks WHERE NOT EXISTS (SELECT 1 FROM models WHERE id = model_id)");
  for (const entity of [JobEntity, DatasetEntity]) {
    await manager.update<{ leaseUntil: Date | null }>(
      entity.options.name,
      { leaseUntil: Not(IsNull()) },
      { leaseUntil: null },
    );
  }
  for (const job of await manager.findBy(JobEntity, { status: "running" })) {
    const status = job.cancelRequested ? "cancelled" : "queued";
    await changeStatus(manager, job, { status, message: "It was restored from a backup." });
  }
  await manager.query("UPDATE deliveries SET lease_until = NULL WHERE lease_until IS NOT NULL");
  // TensorBoard's files are written again from the events.
  await manager.query(
    `UPDATE deliveries SET sent_seq = 0, bookmark = NULL, due_at = now()
     WHERE outlet = 'tensorboard' AND live_job IS NOT NULL`,
  );
}

/** In an empty database: builds the schema that the rows were saved from, fills it, and brings it up to date. */
export async function loadDatabase(
  runner: QueryRunner,
  saved: SavedDatabase,
  linesOf: (table: string) => AsyncIterable<string>,
): Promise<void> {
  const executor = new MigrationExecutor(runner.manager.dataSource, runner);
  for (const migration of await executor.getPendingMigrations()) {
    if (saved.migrations.includes(migration.name)) await executor.executeMigration(migration);
  }
  const tables = await listTables(runner);
  for (const savedTable of saved.tables) {
    const table = tables.find(({ name }) => name === savedTable.name);
    // A backup by 0.1.0 may hold another application's tables.
    if (!table) continue;
    // A migration may have put rows there.
    await runner.query(`DELETE FROM ${quoted(table.name)}`);
    await writeRows(runner, table, savedTable, linesOf(table.name));
  }
  await executor.executePendingMigrations();
  await handBack(runner);
}
