// nodewise's tables, with their columns as Postgres's catalogue gives them, since the schema may be an older release's.
import pg from "pg";
import type { DataSource, QueryRunner } from "typeorm";
import { TABLES } from "../schema.js";

export interface Table {
  name: string;
  columns: { name: string; type: string; sequence: string | null }[];
}

/** These tell of one installation, and a restore makes them anew. */
export const LOCAL_TABLES = ["migrations", "data_marker", "workers"];

export const quoted: (name: string) => string = pg.escapeIdentifier;

/** Each comes after those that it refers to. */
export async function listTables(runner: QueryRunner): Promise<Table[]> {
  const found: (Table & { parents: string[] })[] = await runner.query(
    `SELECT relname AS name,
       (SELECT json_agg(json_build_object('name', attname, 'type', format_type(atttypid, atttypmod),
          'sequence', pg_get_serial_sequence(t.oid::regclass::text, attname)) ORDER BY attnum)
        FROM pg_attribute WHERE attrelid = t.oid AND attnum > 0 AND NOT attisdropped AND attgenerated = '') AS columns,
       ARRAY(SELECT p.relname::text FROM pg_constraint JOIN pg_class p ON p.oid = confrelid
             WHERE conrelid = t.oid) AS parents
     FROM pg_class t JOIN pg_namespace n ON n.oid = relnamespace
     WHERE relkind = 'r' AND nspname = current_schema() AND relname = ANY($1) ORDER BY relname`,
    [TABLES],
  );
  const unplaced = new Map(found.map((table) => [table.name, table]));
  const place = (name: string): Table[] => {
    const table = unplaced.get(name);
    unplaced.delete(name);
    return table ? [...table.parents.flatMap(place), { name, columns: table.columns }] : [];
  };
  return found.flatMap(({ name }) => place(name));
}

/** A transaction that may take hours, and in which values are spelled alike on every server. */
export async function inLongTransaction<T>(
  source: DataSource,
  mode: "snapshot" | "write",
  use: (runner: QueryRunner) => Promise<T>,
): Promise<T> {
  const runner = source.createQueryRunner();
  try {
    await runner.startTransaction();
    if (mode === "snapshot") await runner.query("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ, READ ONLY");
    await runner.query(
      `SET LOCAL DateStyle = ISO; SET LOCAL extra_float_digits = 3;
       SET LOCAL statement_timeout = 0; SET LOCAL idle_in_transaction_session_timeout = 0`,
    );
    const result = await use(runner);
    await runner.commitTransaction();
    return result;
  } catch (error) {
    await runner.rollbackTransaction().catch(() => {});
    throw error;
  } finally {
    await runner.release();
  }
}
