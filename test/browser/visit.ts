import { execFile } from "node:child_process";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { promisify } from "node:util";
import { afterAll, afterEach, beforeAll, describe, expect, inject } from "vitest";
import { Client } from "../api/client.js";
import { type DatabaseKind, freshStorage } from "../db/databases.js";
import { ServerProcess } from "../e2e/process.js";
import { DATABASES } from "./databases.js";
import { Tab } from "./tab.js";

/** Matches the fault that the console reports for a refused request. */
export const refused = (status: number): unknown => expect.stringContaining(`responded with a status of ${status}`);

/** A browser's tab on a server. Its fields are set once the suite has started. */
export class Visit {
  tab!: Tab;
  client!: Client;
  /** Where `runCommand` runs. */
  folder!: string;

  /** Runs the page's first curl command in a shell, and gives its reply. */
  runCommand = async (env: Record<string, string> = {}) => {
    const command = (await this.tab.page.locator(".command pre").first().textContent()) ?? "";
    const options = { cwd: this.folder, env: { PATH: process.env.PATH, ...env } };
    return JSON.parse((await promisify(execFile)("sh", ["-c", command], options)).stdout);
  };
}

type Settings = Record<string, string>;

async function separateServer(kind: DatabaseKind, settings: Settings): Promise<{ url: string; stop(): Promise<void> }> {
  const storage = await freshStorage(kind);
  const server = await ServerProcess.start(storage, settings);
  return { url: server.client.url, stop: () => server.stop().then(storage.dispose) };
}

/** Runs a suite on each database's shared server or, given `settings`, on a new server that has them. */
export function onEachDatabase(title: string, suite: (visit: Visit) => void, settings?: Settings): void {
  for (const database of DATABASES) {
    describe.skipIf(!database.isUsed)(`${title}, on ${database.title}`, () => {
      const visit = new Visit();
      let server: Awaited<ReturnType<typeof separateServer>> | undefined;
      beforeAll(async () => {
        visit.folder = fs.mkdtempSync(path.join(process.env.TEST_SCRATCH ?? os.tmpdir(), "visit-"));
        server = settings && (await separateServer(database.kind, settings));
        visit.client = new Client(server?.url ?? inject("servers")[database.kind] ?? "");
        visit.tab = await Tab.open(visit.client.url);
      });
      afterEach(() => expect(visit.tab.faults.splice(0)).toEqual([]));
      afterAll(async () => {
        await visit.tab?.close();
        await server?.stop();
      });
      suite(visit);
    });
  }
}
