// Versions of a dataset share files through hard links. Each such file is read once and written once.
import type { Stats } from "node:fs";
import fs from "node:fs/promises";
import path from "node:path";
import { fileDigest } from "../../../datasets/file-digest.js";

/** The same for all the names of one file. The times tell it from a deleted one that had its number. */
export const identityOf = ({ dev, ino, size, birthtimeMs, mtimeMs }: Stats): string =>
  `${dev} ${ino} ${size} ${birthtimeMs} ${mtimeMs}`;

export type Digest = (file: string) => Promise<string>;

/** Gives SHA-256 sums, and remembers those of files that have several names. */
export function digestOnce(signal?: AbortSignal): Digest {
  const known = new Map<string, string>();
  return async (file) => {
    const stats = await fs.stat(file);
    const identity = identityOf(stats);
    const sum = known.get(identity) ?? (await fileDigest(file, signal));
    if (stats.nlink > 1) known.set(identity, sum);
    return sum;
  };
}

/** Writes the first file with each key, and makes the others links to it. */
export class LinkingWriter {
  readonly #firsts = new Map<string, { file: string; sum: string }>();

  /** Gives the file's SHA-256, as `write` does. */
  async write(key: string, file: string, write: () => Promise<string>): Promise<string> {
    const first = this.#firsts.get(key);
    if (first) {
      try {
        await fs.mkdir(path.dirname(file), { recursive: true });
        await fs.link(first.file, file);
        return first.sum;
      } catch {
        // Some file systems have no links.
      }
    }
    const sum = await write();
    this.#firsts.set(key, { file, sum });
    return sum;
  }

  /** Its name may come to mean another file. */
  async remove(file: string): Promise<void> {
    for (const [key, first] of this.#firsts) if (first.file === file) this.#firsts.delete(key);
    await fs.rm(file, { force: true });
  }
}
