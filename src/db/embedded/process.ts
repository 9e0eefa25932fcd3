// The embedded database's process: `process.js FOLDER SOCKET_FOLDER DURABILITY`. It serves until its parent leaves.
import fs from "node:fs";
import path from "node:path";
import { setFlagsFromString } from "node:v8";
import { PGLiteSocketServer } from "@electric-sql/pglite-socket";
import { openDisposable, openDurably } from "./durable.js";
import { lockWorkingDirectory } from "./lock.js";
import type { StartReport } from "./server.js";

const [folder, socketFolder, durability] = process.argv.slice(2);
const SOCKET = ".s.PGSQL.5432";
const parent = process.ppid;
const report = (message: StartReport): unknown => process.send?.(message, () => {});

// Optimising Postgres's WebAssembly takes seconds of CPU from the first jobs, and our short queries gain nothing by it.
setFlagsFromString("--no-wasm-tier-up");
setFlagsFromString("--no-wasm-dynamic-tiering");

// Ctrl-C and service managers signal the whole group, and the parent still needs the database to hand back its jobs.
for (const signal of ["SIGINT", "SIGTERM"]) process.on(signal, () => {});
const dismissed = new Promise<void>((resolve) => (process.connected ? process.once("disconnect", resolve) : resolve()));

/** Names the socket's folder, for the next process to remove if this one and its parent are killed together. */
const SOCKET_NOTE = "socket-folder.json";

function replaceSocketNote(): void {
  try {
    const [owner, left]: string[] = JSON.parse(fs.readFileSync(SOCKET_NOTE, "utf8"));
    // A copy of the data directory has the note of an original that may be running.
    if (owner === folder && left !== socketFolder) {
      fs.rmSync(path.join(left, SOCKET), { force: true });
      fs.rmdirSync(left);
    }
  } catch {
    // There is no note, or its folder is gone.
  }
  // Not worth failing for on a full disk.
  fs.writeFile(SOCKET_NOTE, JSON.stringify([folder, socketFolder]), () => {});
}

async function serve(): Promise<void> {
  fs.mkdirSync(folder, { recursive: true, mode: 0o700 });
  process.chdir(folder);
  await lockWorkingDirectory(() => (process.connected && process.ppid === parent ? "serving" : "passing"));
  replaceSocketNote();
  const db = await (durability === "disposable" ? openDisposable(folder) : openDurably(folder));
  const socketFile = path.join(socketFolder, SOCKET);
  fs.mkdirSync(socketFolder, { recursive: true, mode: 0o700 });
  fs.rmSync(socketFile, { force: true });
  // The pool has one connection; the second place is for its successor, while the old one is still closing.
  const server = new PGLiteSocketServer({ db, path: socketFile, maxConnections: 2 });
  await server.start();
  report({ ready: true });
  await dismissed;
  await server.stop();
  await db.close();
  fs.rmSync(SOCKET_NOTE, { force: true });
}

try {
  await serve();
} catch (error) {
  report({
    ready: false,
    reason: `The embedded database in ${folder} cannot start: ${(error as Error).message.replace(/\.?$/, ".")}`,
  });
}
fs.rmSync(socketFolder, { recursive: true, force: true });
process.exit();
