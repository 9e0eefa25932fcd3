import { afterAll, beforeAll } from "vitest";
import { type RunningServer, startServer } from "../../src/api/server.js";
import { readSettings } from "../../src/cli/settings.js";
import { ENTRIES } from "../../src/jobs/processes/child.js";
import { type DatabaseKind, freshStorage, type Storage } from "../db/databases.js";
import { FAKE_ENTRIES } from "../jobs/fakes/entries.js";
import { Client } from "./client.js";

/** One server for a test file, with the real importer and with fake runs, which do what a job's tags say. */
export function serveForTests(kind: DatabaseKind = "embedded"): { client: Client; storage: Storage } {
  const context = {} as { client: Client; storage: Storage };
  let server: RunningServer;
  beforeAll(async () => {
    context.storage = await freshStorage(kind);
    const { dataDir, databaseUrl } = context.storage;
    const settings = readSettings(
      { port: "0", "data-dir": dataDir, "log-level": "silent" },
      { DATABASE_URL: databaseUrl },
    );
    server = await startServer(settings, { ...FAKE_ENTRIES, import: ENTRIES.import });
    context.client = new Client(server.url);
  });
  afterAll(async () => {
    await server.close();
    await context.storage.dispose();
  });
  return context;
}
