// PGlite has one session, so a long transaction would stall its server. A backup reads a copy of the files instead,
// which Postgres recovers as it does a base backup: pg_control names a checkpoint, the tables are read after that, in
// any state, and the log, which is read last, redoes all from that checkpoint on. The original is only read.
import { createReadStream, createWriteStream } from "node:fs";
import fs from "node:fs/promises";
import path from "node:path";
import { pipeline } from "node:stream/promises";

const CONTROL = path.join("global", "pg_control");
const LOG = "pg_wal";
const MOST_TRIES = 100;

/** What a file was like when it was copied. Undefined if a further write might not have moved its time. */
type Stamp = string | undefined;

function unlessAbsent(error: NodeJS.ErrnoException): undefined {
  if (error.code !== "ENOENT") throw error;
}

async function stampOf(file: string): Promise<Stamp> {
  const now = Date.now();
  const stats = await fs.stat(file).catch(unlessAbsent);
  if (!stats) return undefined;
  const tickMs = stats.mtimeMs % 1000 === 0 ? 2000 : 50;
  return now - stats.mtimeMs > tickMs ? `${stats.ino} ${stats.size} ${stats.mtimeMs}` : undefined;
}

/** A copy of a Postgres data folder that may be in use. Each update copies only the files that differ. */
export class LiveCopy {
  readonly #stamps = new Map<string, Stamp>();

  constructor(
    private readonly original: string,
    private readonly copy: string,
    private readonly signal?: AbortSignal,
  ) {}

  /** Whether the original is as it was at the last update. */
  async isCurrent(): Promise<boolean> {
    // Every commit changes a file of the log, or adds one to its folder.
    const names = [...this.#stamps.keys()].filter((name) => name === CONTROL || name.startsWith(LOG));
    for (const name of names) {
      const stamp = await stampOf(path.join(this.original, name));
      if (!stamp || stamp !== this.#stamps.get(name)) return false;
    }
    return names.length > 0;
  }

  /** The copy must be closed. It gets the database as it is at some moment of the last promise that `during` is given. */
  async update(during: (lastStep: Promise<void>) => Promise<void> = (lastStep) => lastStep): Promise<void> {
    const readControl = (): Promise<Buffer> => fs.readFile(path.join(this.original, CONTROL));
    for (let tries = 0; tries < MOST_TRIES; tries++) {
      const control = await readControl();
      await this.#copyFolder(".");
      this.#stamps.set(LOG, await stampOf(path.join(this.original, LOG)));
      await during(this.#copyFolder(LOG));
      // A checkpoint may have removed some of the log, and so may a start or a stop, which make one.
      if (!control.equals(await readControl())) continue;
      return fs.writeFile(path.join(this.copy, CONTROL), control);
    }
    throw new Error("The embedded database changed faster than it was copied. Try again when less is running.");
  }

  async #copyFolder(folder: string): Promise<void> {
    const entries = await fs.readdir(path.join(this.original, folder), { withFileTypes: true });
    await fs.mkdir(path.join(this.copy, folder), { recursive: true, mode: 0o700 });
    const wanted = new Set(entries.map(({ name }) => name));
    for (const name of await fs.readdir(path.join(this.copy, folder))) {
      if (!wanted.has(name)) await fs.rm(path.join(this.copy, folder, name), { recursive: true });
    }
    for (const name of this.#stamps.keys()) {
      if (path.dirname(name) === folder && !wanted.has(path.basename(name))) this.#stamps.delete(name);
    }
    for (const entry of entries) {
      this.signal?.throwIfAborted();
      const name = path.join(folder, entry.name);
      if (name !== LOG) await (entry.isDirectory() ? this.#copyFolder(name) : this.#copyFile(name)).catch(unlessAbsent);
    }
  }

  async #copyFile(name: string): Promise<void> {
    const from = path.join(this.original, name);
    const to = path.join(this.copy, name);
    const stamp = await stampOf(from);
    // The copy's time is set to 0, to tell whether Postgres has written to it since.
    const isUntouched = async (): Promise<boolean> => (await fs.stat(to).catch(unlessAbsent))?.mtimeMs === 0;
    if (stamp && stamp === this.#stamps.get(name) && (await isUntouched())) return;
    // Not copyFile, which waits for ever for the end of a file that a vacuum has cut short.
    await pipeline(createReadStream(from, { highWaterMark: 1 << 18 }), createWriteStream(to));
    await fs.utimes(to, 0, 0);
    this.#stamps.set(name, stamp);
  }
}
