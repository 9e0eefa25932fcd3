import { createHash } from "node:crypto";
import fs from "node:fs";
import path from "node:path";
import { startServer } from "../../src/api/server.js";
import { readSettings } from "../../src/cli/settings.js";
import type { StoreSettings } from "../../src/jobs/upkeep/backup/store.js";
import { Client } from "../api/client.js";

/** The SHA-256 of every file under a folder. */
export function digestsIn(folder: string): Record<string, string> {
  const names = fs.readdirSync(folder, { recursive: true, encoding: "utf8" }).sort();
  const files = names.filter((name) => fs.statSync(path.join(folder, name)).isFile());
  const digest = (name: string): string =>
    createHash("sha256")
      .update(fs.readFileSync(path.join(folder, name)))
      .digest("hex");
  return Object.fromEntries(files.map((name) => [name, digest(name)]));
}

/** Serves a store in this process, with real runs. */
export async function serve(
  store: StoreSettings,
  adminKey?: string,
): Promise<{ client: Client; close(): Promise<void> }> {
  const flags = { "data-dir": store.dataDir, "database-url": store.databaseUrl, "admin-key": adminKey };
  const { url, close } = await startServer(readSettings({ ...flags, port: "0", "log-level": "silent" }, {}));
  return { client: new Client(url, adminKey ? { authorization: `Bearer ${adminKey}` } : {}), close };
}

export async function withServer<T>(
  store: StoreSettings,
  use: (client: Client) => Promise<T>,
  adminKey?: string,
): Promise<T> {
  const { client, close } = await serve(store, adminKey);
  return use(client).finally(close);
}
