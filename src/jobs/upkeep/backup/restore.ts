// The database's one commit decides a restore. Until it is known, RESTORING_FILE keeps servers off the directory.
import fs from "node:fs/promises";
import path from "node:path";
import type { QueryRunner } from "typeorm";
import { MANIFEST_FILE } from "../../../datasets/store/manifest.js";
import { claimMarker, readMarker } from "../../../db/backup/inventory.js";
import { loadDatabase } from "../../../db/backup/load.js";
import { inLongTransaction, listTables } from "../../../db/backup/tables.js";
import { lockSchema } from "../../../db/schema.js";
import { DataFolder, namesIn, remove, sync } from "../data-folder.js";
import { assertKnownFormat, RESTORING_FILE, writeMarkerFile } from "../data-marks.js";
import { closeToOthers } from "../data-privacy.js";
import {
  CONTENTS_FILE,
  type Contents,
  checkBackup,
  chunksOf,
  DATA,
  damagedBackup,
  type Sums,
  syncNames,
  tableFile,
  writeHashed,
} from "./folder.js";
import { listParts } from "./parts.js";
import { LinkingWriter } from "./shared-files.js";
import { connectTo, type StoreSettings } from "./store.js";

/** All that a restore writes at the top of a data directory, besides RESTORING_FILE and an embedded database. */
const RESTORED = /^(datasets|uploads|jobs|database-[\da-f-]{36})$/;

async function assertNoFiles(data: DataFolder, { databaseUrl }: StoreSettings): Promise<void> {
  const names = await namesIn(data.root);
  // An embedded database is judged by its tables.
  const allowed = ["lost+found", RESTORING_FILE, ...(databaseUrl ? [] : [path.basename(data.database())])];
  const isLeftOver = (name: string): boolean => names.includes(RESTORING_FILE) && RESTORED.test(name);
  const found = names.find((name) => !allowed.includes(name) && !isLeftOver(name));
  if (found) {
    throw new Error(
      `${data.root} is not empty: it holds "${found}". Nothing was restored. Set NODEWISE_DATA_DIR to a new folder.`,
    );
  }
}

async function removeRestored({ root }: DataFolder): Promise<void> {
  for (const name of await namesIn(root)) if (RESTORED.test(name)) await remove(path.join(root, name));
}

export async function restoreFiles(
  folder: string,
  sums: Sums,
  { root }: DataFolder,
  signal?: AbortSignal,
): Promise<void> {
  const names = [...sums.keys()].filter((name) => name.startsWith(`${DATA}/`)).map((name) => path.relative(DATA, name));
  const writer = new LinkingWriter();
  for (const name of names) {
    const file = path.join(root, name);
    const expected = sums.get(`${DATA}/${name}`);
    const write = (): Promise<string> => writeHashed(file, () => chunksOf(path.join(folder, DATA, name)), signal);
    // The files beside a manifest never change. They are matched by content, as a backup may have lost its links.
    const isShareable = sums.has(path.join(DATA, name, "..", MANIFEST_FILE)) && path.basename(name) !== MANIFEST_FILE;
    const sum = await (isShareable ? writer.write(`${path.basename(name)} ${expected}`, file, write) : write());
    if (sum !== expected) throw damagedBackup(folder, `${DATA}/${name} changed while it was read`);
  }
  await syncNames(root, names);
}

async function* linesIn(file: string, signal?: AbortSignal): AsyncGenerator<string> {
  // Not readline, which reads a thousand lines ahead, and here a line may be a megabyte.
  let rest = "";
  for await (const chunk of chunksOf(file).setEncoding("utf8")) {
    signal?.throwIfAborted();
    const lines = (rest + chunk).split("\n");
    rest = lines.pop() ?? "";
    yield* lines;
  }
}

export async function restore(settings: StoreSettings, backup: string, signal?: AbortSignal): Promise<Contents> {
  const folder = path.resolve(backup);
  const data = new DataFolder(settings.dataDir);
  assertKnownFormat(data);
  await assertNoFiles(data, settings);
  const { contents, sums } = await checkBackup(folder, signal);
  const flag = path.join(data.root, RESTORING_FILE);
  const identity = `${sums.get(CONTENTS_FILE)}\n`;

  /** Whether an earlier restore of this backup was cut short just after its commit. */
  async function isCommitted(runner: QueryRunner): Promise<boolean> {
    const marker = await readMarker(runner);
    if (!marker || !(await namesIn(data.root)).includes(marker)) return false;
    return (await fs.readFile(flag, "utf8").catch(() => "")) === identity;
  }

  async function fill(runner: QueryRunner): Promise<void> {
    await lockSchema(runner);
    const [table] = await listTables(runner);
    if (table) {
      if (await isCommitted(runner)) return;
      const [where, wayOut] = settings.databaseUrl
        ? ["at DATABASE_URL", "Create a new database, and restore before a server starts on it."]
        : [`in ${data.root}`, "Set NODEWISE_DATA_DIR to a new folder."];
      throw new Error(
        `The database ${where} is not empty: it has the table "${table.name}". Nothing was restored. ${wayOut}`,
      );
    }
    await assertNoFiles(data, settings);
    try {
      await writeHashed(flag, () => [identity]);
      await sync(data.root, path.dirname(data.root));
      await closeToOthers(data.root, console);
      await removeRestored(data);
      await restoreFiles(folder, sums, data, signal);
      await loadDatabase(runner, contents, (name) => linesIn(path.join(folder, tableFile(name)), signal));
      // A job may have succeeded with no file to show for it.
      for (const part of await listParts(runner, data)) {
        if (part.kind === "output" && !part.optional)
          await fs.mkdir(path.join(data.root, part.path), { recursive: true });
      }
      await writeMarkerFile(data, await claimMarker(runner));
      signal?.throwIfAborted();
    } catch (error) {
      await removeRestored(data);
      await remove(flag);
      throw error;
    }
  }

  const { source, close } = await connectTo(settings);
  try {
    await inLongTransaction(source, "write", fill);
    await remove(flag);
    await sync(data.root);
    return contents;
  } finally {
    await close();
  }
}
