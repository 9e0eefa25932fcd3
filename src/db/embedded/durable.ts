// As it comes, PGlite never syncs: it starts Postgres with -F, and its file system has no fsync to call.
import fs from "node:fs";
import path from "node:path";
import { PGlite } from "@electric-sql/pglite";
import { NodeFS } from "@electric-sql/pglite/nodefs";
import { CREATING_FILE, isCreated } from "./creation.js";

/** The part of Emscripten's module that stands between Postgres and node:fs. `nfd` is a real descriptor. */
interface Runtime {
  NODEFS: {
    stream_ops: { fsync?: (stream: { nfd: number }) => number };
    node_ops: { setattr(node: unknown, attributes: { mode?: number }): void };
  };
}

const EMSCRIPTEN_EIO = 29;

const START_PARAMS = [
  ...PGlite.defaultStartParams.filter((param) => param !== "-F"),
  // The default, fdatasync, does nothing in Emscripten.
  ...["-c", "wal_sync_method=fsync"],
  // A copy that is made while it runs is recovered from these.
  ...["-c", "wal_level=replica", "-c", "full_page_writes=on"],
];

function addFsync(runtime: unknown): void {
  (runtime as Runtime).NODEFS.stream_ops.fsync = ({ nfd }) => {
    try {
      fs.fsyncSync(nfd);
      return 0;
    } catch {
      return EMSCRIPTEN_EIO;
    }
  };
}

/** Emscripten has no umask, and sets a new file's mode to all that fopen asks for. */
function addUmask(runtime: unknown): void {
  const operations = (runtime as Runtime).NODEFS.node_ops;
  const { setattr } = operations;
  operations.setattr = (node, attributes) =>
    setattr(node, attributes.mode === undefined ? attributes : { ...attributes, mode: attributes.mode & ~0o077 });
}

/** After a panic, such as for a log that cannot be written, PGlite would spin for ever. A new process recovers. */
function onAbort(): never {
  process.exit(1);
}

class SyncingFS extends NodeFS {
  override init(...[pg, options]: Parameters<NodeFS["init"]>): ReturnType<NodeFS["init"]> {
    const hooks = { preRun: [...(options.preRun ?? []), addFsync, addUmask], onAbort };
    return super.init(pg, { ...options, ...hooks });
  }
}

async function syncPaths(paths: string[]): Promise<void> {
  const queue = paths.values();
  const syncFiles = async (): Promise<void> => {
    for (const file of queue) {
      const handle = await fs.promises.open(file);
      await handle.sync().finally(() => handle.close());
    }
  };
  await Promise.all(Array.from({ length: 8 }, syncFiles));
}

/** Opens a copy that will be thrown away, and so is never synced. */
export function openDisposable(folder: string): Promise<PGlite> {
  return PGlite.create({ fs: new SyncingFS(path.join(folder, "data")) });
}

/** Opens `folder`/data, creating it if need be. Commits are on disk when they are acknowledged. */
export async function openDurably(folder: string): Promise<PGlite> {
  const data = path.join(folder, "data");
  const unfinished = path.join(folder, CREATING_FILE);
  const isNew = !isCreated(folder);
  if (isNew) {
    fs.writeFileSync(unfinished, "");
    await syncPaths([folder]);
    fs.rmSync(data, { recursive: true, force: true });
  }
  const database = await PGlite.create({ fs: new SyncingFS(data), startParams: START_PARAMS });
  if (isNew) {
    const names = fs.readdirSync(data, { recursive: true, encoding: "utf8" });
    await syncPaths([data, ...names.map((name) => path.join(data, name))]);
    fs.rmSync(unfinished);
    await syncPaths([folder, path.dirname(folder)]);
  }
  return database;
}
