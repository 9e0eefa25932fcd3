import fs from "node:fs";
import path from "node:path";
import pg from "pg";
import { expect, it, onTestFinished } from "vitest";
import { FORMAT, readManifest } from "../../src/datasets/store/manifest.js";
import { EmbeddedServer } from "../../src/db/embedded/server.js";
import { EMBEDDED_POSTGRES } from "../../src/db/embedded-version.js";
import { verify } from "../../src/jobs/upkeep/backup/verify.js";
import { describeOnEachDatabase, freshStorage, type Storage, silent } from "../db/databases.js";
import { digestsIn, withServer } from "./stores.js";

async function storageFor(kind: "embedded" | "postgres"): Promise<Storage> {
  const storage = await freshStorage(kind);
  onTestFinished(() => storage.dispose());
  return storage;
}

/** Every row of every table, read without nodewise's checks. */
async function rowsOf({ dataDir, databaseUrl }: Storage): Promise<unknown[]> {
  const server = databaseUrl ? undefined : await EmbeddedServer.start(path.join(dataDir, "database"), silent);
  const client = new pg.Client(
    databaseUrl ?? { host: server?.socketFolder, port: 5432, user: "postgres", database: "postgres" },
  );
  await client.connect();
  const tables = await client.query("SELECT tablename FROM pg_tables WHERE schemaname = 'public' ORDER BY 1");
  const rows = [];
  for (const { tablename } of tables.rows) rows.push(tablename, (await client.query(`TABLE ${tablename}`)).rows);
  await client.end();
  await server?.stop();
  return rows;
}

it.each([
  ["format", "2\n", "it has format 2"],
  ["database/migrations.txt", "Initial1000000000001\nLater9000000000000\n", "it has the migration Later"],
  ["database/data/PG_VERSION", `${EMBEDDED_POSTGRES + 1}\n`, `those of Postgres ${EMBEDDED_POSTGRES + 1}`],
])("changes no byte of a data directory whose %s is newer", async (name, content, words) => {
  const storage = await storageFor("embedded");
  fs.writeFileSync(path.join(storage.dataDir, name), content);
  const before = digestsIn(storage.dataDir);
  const refusal = new RegExp(`newer nodewise.*${words}.*Upgrade nodewise`);
  await expect(withServer(storage, async () => {})).rejects.toThrow(refusal);
  await expect(verify(storage)).rejects.toThrow(refusal);
  expect(digestsIn(storage.dataDir)).toEqual(before);
});

it("refuses a dataset folder of a newer format", async () => {
  const { dataDir } = await storageFor("embedded");
  fs.writeFileSync(path.join(dataDir, "manifest.json"), JSON.stringify({ format: FORMAT + 1 }));
  expect(() => readManifest(dataDir)).toThrow(
    `has format ${FORMAT + 1}, and this release reads format ${FORMAT}. Upgrade`,
  );
});

describeOnEachDatabase("A database with an unknown migration", (kind) => {
  it("is refused, and no row changes", async () => {
    const storage = await storageFor(kind);
    const database = await storage.open();
    // The known migration that is missing would be run, if the unknown one were overlooked.
    await database.source.query(
      `ALTER TABLE datasets DROP progress;
       UPDATE migrations SET name = 'Later9000000000000' WHERE name LIKE 'DownloadProgress%'`,
    );
    await database.close();
    const before = await rowsOf(storage);
    await expect(withServer(storage, async () => {})).rejects.toThrow(/newer nodewise.*migration Later9000000000000/);
    expect(await rowsOf(storage)).toEqual(before);
  });
});

it("starts no embedded database on a Postgres database's directory, whose uploads it would sweep away", async () => {
  const storage = await storageFor("embedded");
  const dataDir = path.join(storage.dataDir, "shared");
  fs.mkdirSync(path.join(dataDir, "uploads/ds_00000000000000000001"), { recursive: true });
  fs.writeFileSync(path.join(dataDir, "uploads/ds_00000000000000000001/part-0"), "sent");
  fs.writeFileSync(path.join(dataDir, `database-${crypto.randomUUID()}`), "");
  const before = digestsIn(dataDir);
  await expect(withServer({ dataDir }, async () => {})).rejects.toThrow("Set DATABASE_URL");
  expect(digestsIn(dataDir)).toEqual(before);
});

const itOnPostgres = it.skipIf(!process.env.TEST_DATABASE_URL);

itOnPostgres("gives Postgres no embedded database's directory, whose uploads it would sweep away", async () => {
  const storage = await storageFor("postgres");
  const dataDir = path.join(storage.dataDir, "embedded");
  const upload = path.join(dataDir, "uploads/ds_00000000000000000001");
  fs.mkdirSync(path.join(dataDir, "database"), { recursive: true });
  fs.mkdirSync(upload, { recursive: true });
  fs.writeFileSync(path.join(upload, "part-0"), "sent");
  // Old enough to be taken for a stray.
  fs.utimesSync(upload, 0, 0);
  const before = digestsIn(dataDir);
  await expect(withServer({ ...storage, dataDir }, async () => {})).rejects.toThrow(
    /directory of an embedded database.*nodewise restore/,
  );
  expect(digestsIn(dataDir)).toEqual(before);
  await withServer({ ...storage, dataDir: path.join(storage.dataDir, "new") }, async () => {});
});
