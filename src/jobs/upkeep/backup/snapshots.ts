// Consistent views of a store's rows, which hold up no server: transactions on Postgres, and on the embedded database
// a private copy of it.
import fs from "node:fs/promises";
import path from "node:path";
import { pino } from "pino";
import type { QueryRunner } from "typeorm";
import { inLongTransaction } from "../../../db/backup/tables.js";
import { type Connection, connect } from "../../../db/connection.js";
import { isCreated } from "../../../db/embedded/creation.js";
import { LiveCopy } from "../../../db/embedded/live-copy.js";
import { assertNotHeldElsewhere } from "../../../db/embedded/lock.js";
import { assertOpenable } from "../../../db/embedded-version.js";
import { appliedMigrations } from "../../../db/schema.js";
import { DataFolder, remove } from "../data-folder.js";
import { assertUsable } from "../data-marks.js";
import { writePrivately } from "../data-privacy.js";
import { HeldCheckpoints } from "./held-checkpoints.js";
import { noDatabase, readStore, type StoreSettings } from "./store.js";

export interface Snapshot {
  runner: QueryRunner;
  /** Open checkpoints by their paths, where the snapshot is ready so late that they may be gone. */
  held?: ReadonlyMap<string, fs.FileHandle>;
}

export interface Snapshots {
  data: DataFolder;
  /** Each is at least as new as the moment of the call. */
  take<T>(use: (snapshot: Snapshot) => Promise<T>): Promise<T>;
}

export interface CopyOptions {
  /** The embedded database is copied to a new folder whose path starts so. */
  prefix: string;
  /** What to do if there is no room for it there. */
  ifFull: string;
  signal?: AbortSignal;
}

async function withCopy<T>(
  data: DataFolder,
  { prefix, ifFull, signal }: CopyOptions,
  use: (snapshots: Snapshots) => Promise<T>,
): Promise<T> {
  assertUsable(data);
  assertOpenable(data.database());
  if (!isCreated(data.database())) throw noDatabase(`in ${data.root}`);
  assertNotHeldElsewhere(data.database());
  writePrivately();
  await fs.mkdir(path.dirname(prefix), { recursive: true });
  const folder = await fs.mkdtemp(prefix);
  const copy = new LiveCopy(path.join(data.database(), "data"), path.join(folder, "data"), signal);
  const checkpoints = new HeldCheckpoints(data);
  let connection: Connection | undefined;

  function explainFull(cause: NodeJS.ErrnoException): never {
    if (cause.code !== "ENOSPC" && cause.code !== "EDQUOT") throw cause;
    throw new Error(`${path.dirname(folder)} has no room for a copy of the embedded database. ${ifFull}`, { cause });
  }

  async function openCurrent(): Promise<Connection> {
    if (connection && copy.isCurrent) return connection;
    await connection?.close();
    await copy.update((lastStep) => checkpoints.holdDuring(lastStep)).catch(explainFull);
    connection = await connect({ folder, durability: "disposable" }, pino({ level: "silent" }));
    if ((await appliedMigrations(connection.source.manager)).length === 0) throw noDatabase(`in ${data.root}`);
    return connection;
  }

  try {
    return await use({
      data,
      async take(read) {
        const { source } = await openCurrent();
        return inLongTransaction(source, "snapshot", (runner) => read({ runner, held: checkpoints.handles }));
      },
    });
  } finally {
    await connection?.close();
    await checkpoints.release();
    await remove(folder);
  }
}

/** Changes nothing in the store, and takes no lock on it. */
export function withSnapshots<T>(
  settings: StoreSettings,
  options: CopyOptions,
  use: (snapshots: Snapshots) => Promise<T>,
): Promise<T> {
  if (!settings.databaseUrl) return withCopy(new DataFolder(settings.dataDir), options, use);
  return readStore(settings, (source, data) =>
    use({ data, take: (read) => inLongTransaction(source, "snapshot", (runner) => read({ runner })) }),
  );
}
