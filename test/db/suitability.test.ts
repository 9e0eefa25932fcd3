import fs from "node:fs";
import path from "node:path";
import pg from "pg";
import { DataSource } from "typeorm";
import { describe, expect, it, onTestFinished } from "vitest";
import { connect } from "../../src/db/connection.js";
import { Database } from "../../src/db/database.js";
import { MIGRATIONS } from "../../src/db/schema.js";
import { backUp } from "../../src/jobs/upkeep/backup/backup.js";
import { restore } from "../../src/jobs/upkeep/backup/restore.js";
import { freshStorage, type Storage, silent } from "./databases.js";
import { addDataset, PROJECT } from "./rows.js";

const RELATIONS = "SELECT relname FROM pg_class WHERE relnamespace = 'public'::regnamespace ORDER BY 1";
const encodedIn = (encoding: string): string => `ENCODING ${encoding} LOCALE 'C' TEMPLATE template0`;

async function postgres(options?: string): Promise<Required<Storage>> {
  const storage = await freshStorage("postgres", options);
  onTestFinished(() => storage.dispose());
  return storage as Required<Storage>;
}

async function query({ databaseUrl }: Storage, sql: string): Promise<unknown[]> {
  const client = new pg.Client(databaseUrl);
  await client.connect();
  return (await client.query(sql).finally(() => client.end())).rows;
}

async function using<Value>(storage: Storage, use: (database: Database) => Promise<Value>): Promise<Value> {
  const database = await storage.open();
  return use(database).finally(() => database.close());
}

describe.skipIf(!process.env.TEST_DATABASE_URL)("A database at DATABASE_URL (needs TEST_DATABASE_URL)", () => {
  it.each([
    ["customers", "CREATE TABLE customers (id integer)"],
    ["jobs", "CREATE TABLE jobs (id integer) PARTITION BY RANGE (id)"],
    ["migrations", "CREATE TABLE migrations (id integer, migration text, batch integer)"],
    ["migrations", "CREATE TABLE migrations AS SELECT 1 AS id, 2 AS timestamp, 'AddUsers1700000000000' AS name"],
  ])("is refused, untouched, if it has another application's table %s", async (name, sql) => {
    const storage = await postgres();
    await query(storage, sql);
    const before = await query(storage, RELATIONS);
    const refusal = new RegExp(`another application's tables, such as "${name}". Nothing was changed`);
    await expect(storage.open()).rejects.toThrow(refusal);
    await expect(backUp(storage, path.join(storage.dataDir, "backup"))).rejects.toThrow(refusal);
    expect(fs.readdirSync(storage.dataDir)).toEqual([]);

    // The way out that the message gives, with the other schema still on the path.
    await query(storage, "CREATE SCHEMA nodewise");
    const url = `${storage.databaseUrl}${storage.databaseUrl.includes("?") ? "&" : "?"}options=-csearch_path=nodewise,public`;
    await (await Database.open({ url }, silent)).close();
    expect(await query(storage, RELATIONS)).toEqual(before);
  });

  it("is taken if it holds only an extension's table and what a killed first start left, by several servers at once", async () => {
    const storage = await postgres();
    await query(
      storage,
      `CREATE TABLE spatial_ref_sys (srid integer); ALTER EXTENSION plpgsql ADD TABLE spatial_ref_sys;
       CREATE TABLE migrations (id serial PRIMARY KEY, timestamp bigint NOT NULL, name varchar NOT NULL)`,
    );
    const pages = await Promise.all([1, 2, 3].map(() => using(storage, (database) => database.jobs.list(PROJECT, {}))));
    expect(pages.map(({ items }) => items)).toEqual([[], [], []]);
  });

  it("still opens if it already shares its schema, and its backup holds none of the other tables", async () => {
    const storage = await postgres();
    // As 0.1.0 left it, with a migration still to run.
    const { source, close } = await connect({ url: storage.databaseUrl }, silent);
    await source.query("CREATE TABLE customers AS SELECT 'a secret' AS name");
    await source.runMigrations();
    await source.undoLastMigration();
    await close();
    await using(storage, (database) => database.ping());
    const backup = path.join(storage.dataDir, "backup");
    await backUp(storage, backup);
    expect(fs.readdirSync(path.join(backup, "tables"))).toContain("jobs.jsonl");
    expect(fs.readdirSync(path.join(backup, "tables"))).not.toContain("customers.jsonl");
    expect(fs.readFileSync(path.join(backup, "backup.json"), "utf8")).not.toContain("customers");
    expect(await query(storage, "TABLE customers")).toEqual([{ name: "a secret" }]);
  });

  it("gives the same answers whatever its default settings", async () => {
    const storage = await postgres(encodedIn("SQL_ASCII"));
    const name = new URL(storage.databaseUrl).pathname.slice(1);
    const defaults = [
      "DateStyle = SQL, DMY",
      "default_transaction_isolation = serializable",
      "synchronous_commit = off",
    ];
    for (const setting of defaults) await query(storage, `ALTER DATABASE ${name} SET ${setting}`);
    await using(storage, async (database) => {
      const { id } = await addDataset(database, "東京");
      await database.source.query("UPDATE datasets SET created_at = '2024-03-04T05:06:07Z'");
      const dataset = await database.datasets.read(PROJECT, id);
      expect(dataset).toMatchObject({ name: "東京", createdAt: new Date("2024-03-04T05:06:07Z") });
      const sql =
        "SELECT current_setting('transaction_isolation') AS level, current_setting('synchronous_commit') AS sync";
      expect(await database.source.query(sql)).toEqual([{ level: "read committed", sync: "on" }]);
    });
  });

  it("is refused at the start if it is in LATIN1, though what it holds can be moved", async () => {
    const storage = await postgres(encodedIn("LATIN1"));
    await expect(storage.open()).rejects.toThrow(/encoding is LATIN1.*UTF8/);
    expect(await query(storage, RELATIONS)).toEqual([]);

    const old = new DataSource({ type: "postgres", url: storage.databaseUrl, migrations: MIGRATIONS });
    await (await old.initialize()).runMigrations();
    await old.query("INSERT INTO version_counters VALUES ('default', 'dataset', 'café', 3)");
    await old.destroy();
    await expect(storage.open()).rejects.toThrow("encoding is LATIN1");
    const backup = path.join(storage.dataDir, "backup");
    await backUp(storage, backup);
    const target = await postgres();
    await restore(target, backup);
    expect(await query(target, "SELECT name FROM version_counters")).toEqual([{ name: "café" }]);
  });
});
