// PGlite has one session, so a long transaction would stall its server. A backup reads a copy of the files instead,
// which Postgres recovers as it does a base backup: pg_control names a checkpoint, the tables are read after that, in
// any state, and the log, which is read last, redoes all from that checkpoint on. The original is only read.
import fs from "node:fs";
import path from "node:path";
import { pipeline } from "node:stream/promises";

const CONTROL = path.join("global", "pg_control");
const LOG = "pg_wal";
const MOST_TRIES = 100;
/** A database has a thousand smaller files, for which a stream costs more than the copy. */
const PIECE_BYTES = 1 << 20;

/** What a file was like when it was copied. Undefined if a further write might not have moved its time. */
type Stamp = string | undefined;

const statOf = (file: string): fs.Stats | undefined => fs.statSync(file, { throwIfNoEntry: false });

function unlessAbsent(error: NodeJS.ErrnoException): void {
  if (error.code !== "ENOENT") throw error;
}

function stampOf(file: string): Stamp {
  const now = Date.now();
  const stats = statOf(file);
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
  get isCurrent(): boolean {
    // Every commit changes a file of the log, or adds one to its folder.
    const telling = [...this.#stamps].filter(([name]) => name === CONTROL || name.startsWith(LOG));
    return (
      telling.length > 0 && telling.every(([name, stamp]) => stamp && stamp === stampOf(path.join(this.original, name)))
    );
  }

  /** The copy must be closed. It gets the database of some moment in `lastStep`, which `during` has to await. */
  async update(during: (lastStep: Promise<void>) => Promise<void>): Promise<void> {
    const readControl = (): Buffer => fs.readFileSync(path.join(this.original, CONTROL));
    for (let tries = 0; tries < MOST_TRIES; tries++) {
      const control = readControl();
      await this.#copyFolder(".");
      this.#stamps.set(LOG, stampOf(path.join(this.original, LOG)));
      await during(this.#copyFolder(LOG));
      // A checkpoint may have removed some of the log, and so may a start or a stop, which make one.
      if (!control.equals(readControl())) continue;
      return fs.writeFileSync(path.join(this.copy, CONTROL), control);
    }
    throw new Error("The embedded database changed faster than it was copied. Try again when less is running.");
  }

  async #copyFolder(folder: string): Promise<void> {
    const entries = fs.readdirSync(path.join(this.original, folder), { withFileTypes: true });
    fs.mkdirSync(path.join(this.copy, folder), { recursive: true, mode: 0o700 });
    const wanted = new Set(entries.map(({ name }) => name));
    for (const name of fs.readdirSync(path.join(this.copy, folder))) {
      if (!wanted.has(name)) fs.rmSync(path.join(this.copy, folder, name), { recursive: true });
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
    const stamp = stampOf(from);
    // The copy's time is set to 0, to tell whether Postgres has written to it since.
    if (stamp && stamp === this.#stamps.get(name) && statOf(to)?.mtimeMs === 0) return;
    // Not copyFile, which waits for ever for the end of a file that a vacuum has cut short.
    if (fs.statSync(from).size <= PIECE_BYTES) fs.writeFileSync(to, fs.readFileSync(from));
    else await pipeline(fs.createReadStream(from, { highWaterMark: PIECE_BYTES }), fs.createWriteStream(to));
    fs.utimesSync(to, 0, 0);
    this.#stamps.set(name, stamp);
  }
}
