// Fresh databases for tests: always the embedded one, and a real Postgres when TEST_DATABASE_URL names one.
import { randomBytes } from "node:crypto";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { fileURLToPath } from "node:url";
import pg from "pg";
import { pino } from "pino";
import { describe } from "vitest";
import { Database } from "../../src/db/database.js";
import { EmbeddedServer } from "../../src/db/embedded/server.js";

export const silent = pino({ level: "silent" });

export type DatabaseKind = "embedded" | "postgres";

const POSTGRES = process.env.TEST_DATABASE_URL;
/** PGlite's initdb takes seconds, so its result is kept until the dependencies change. It holds none of our tables. */
const TEMPLATE = fileURLToPath(new URL("../../node_modules/.cache/nodewise-empty-database", import.meta.url));

export function describeOnEachDatabase(title: string, suite: (kind: DatabaseKind) => void): void {
  describe(`${title}, on the embedded database`, () => suite("embedded"));
  describe.skipIf(!POSTGRES)(`${title}, on Postgres (needs TEST_DATABASE_URL)`, () => suite("postgres"));
}

async function copyTemplate(folder: string): Promise<void> {
  if (!fs.existsSync(TEMPLATE)) {
    const draft = `${TEMPLATE}.${process.pid}`;
    await (await EmbeddedServer.start(draft, silent)).stop();
    await fs.promises.rename(draft, TEMPLATE).catch(() => fs.rmSync(draft, { recursive: true }));
  }
  fs.cpSync(path.join(TEMPLATE, "data"), path.join(folder, "data"), { recursive: true });
}

async function administer(sql: string): Promise<void> {
  const client = new pg.Client(POSTGRES);
  await client.connect();
  await client.query(sql).finally(() => client.end());
}

/** An empty data directory, with an empty database to go with it. */
export interface Storage {
  dataDir: string;
  databaseUrl?: string;
  open(): Promise<Database>;
  dispose(): Promise<void>;
}

/** `options` are those of CREATE DATABASE. */
export async function freshStorage(kind: DatabaseKind, options = ""): Promise<Storage> {
  const dataDir = fs.mkdtempSync(path.join(os.tmpdir(), "nodewise-test-"));
  const folder = path.join(dataDir, "database");
  const name = `nodewise_test_${randomBytes(6).toString("hex")}`;
  const url = kind === "postgres" ? Object.assign(new URL(POSTGRES ?? ""), { pathname: name }).href : undefined;
  await (url ? administer(`CREATE DATABASE ${name} ${options}`) : copyTemplate(folder));
  return {
    dataDir,
    databaseUrl: url,
    open: () => Database.open(url ? { url } : { folder }, silent),
    async dispose() {
      if (url) await administer(`DROP DATABASE ${name} WITH (FORCE)`);
      fs.rmSync(dataDir, { recursive: true, force: true, maxRetries: 5 });
    },
  };
}
