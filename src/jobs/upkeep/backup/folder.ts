// A backup is a folder: backup.json, tables/NAME.jsonl, data/ as in a data directory, and SHA256SUMS over all of them.
import { createHash } from "node:crypto";
import fs from "node:fs";
import path from "node:path";
import { pipeline } from "node:stream/promises";
import type { SavedDatabase } from "../../../db/backup/load.js";
import { assertKnownMigrations, newerRelease } from "../../../db/schema.js";
import { sync } from "../data-folder.js";
import { digestOnce } from "./shared-files.js";

export const FORMAT = 1;
export const CONTENTS_FILE = "backup.json";
export const SUMS_FILE = "SHA256SUMS";
export const DATA = "data";
export const tableFile = (table: string): string => `tables/${encodeURIComponent(table)}.jsonl`;

export interface Contents extends SavedDatabase {
  format: number;
  /** The release that wrote it. */
  version: string;
  createdAt: string;
  /** The number of lines in SHA256SUMS, so that a list cut short is noticed. */
  files: number;
  /** What was copied although it was damaged. */
  damage: string[];
}

/** By path in the backup. */
export type Sums = Map<string, string>;
type Chunks = AsyncIterable<Buffer | string> | Iterable<string>;

export const chunksOf = (file: string): fs.ReadStream => fs.createReadStream(file, { highWaterMark: 1 << 20 });

/** Writes a file to disk, and gives its SHA-256. `chunks` is called when there is somewhere to put them. */
export async function writeHashed(file: string, chunks: () => Chunks, signal?: AbortSignal): Promise<string> {
  const hash = createHash("sha256");
  async function* hashed(): AsyncGenerator<Buffer | string> {
    for await (const chunk of chunks()) {
      hash.update(chunk);
      yield chunk;
    }
  }
  await fs.promises.mkdir(path.dirname(file), { recursive: true });
  await pipeline(hashed, fs.createWriteStream(file), { signal });
  await sync(file);
  return hash.digest("hex");
}

/** Makes the names of `files`, and of the folders above them up to `root`, durable. */
export async function syncNames(root: string, files: Iterable<string>): Promise<void> {
  const folders = new Set(["."]);
  for (const file of files) for (let at = path.dirname(file); !folders.has(at); at = path.dirname(at)) folders.add(at);
  for (const folder of folders) await sync(path.join(root, folder));
}

export const damagedBackup = (folder: string, why: string): Error =>
  new Error(
    `The backup in ${folder} is damaged: ${why}. Nothing was restored. Use another copy of it, or another backup.`,
  );

function readContents(folder: string): Contents {
  const file = path.join(folder, CONTENTS_FILE);
  if (!fs.existsSync(file)) {
    throw new Error(
      `${folder} is not a backup: it has no ${CONTENTS_FILE}. Name a folder that "nodewise backup" made.`,
    );
  }
  try {
    return { ...JSON.parse(fs.readFileSync(file, "utf8")) };
  } catch (error) {
    throw damagedBackup(folder, `${CONTENTS_FILE} cannot be read (${(error as Error).message})`);
  }
}

/** Reads every byte, and refuses a backup that is damaged or from a newer release. */
export async function checkBackup(folder: string, signal?: AbortSignal): Promise<{ contents: Contents; sums: Sums }> {
  const contents = readContents(folder);
  if (contents.format > FORMAT) throw newerRelease(`The backup in ${folder}`, `it has format ${contents.format}`);
  const unreadable =
    (name: string) =>
    (error: NodeJS.ErrnoException): never => {
      signal?.throwIfAborted();
      throw damagedBackup(
        folder,
        `${name} ${error.code === "ENOENT" ? "is missing" : `cannot be read (${error.message})`}`,
      );
    };
  const list = await fs.promises.readFile(path.join(folder, SUMS_FILE), "utf8").catch(unreadable(SUMS_FILE));
  const sums: Sums = new Map([...list.matchAll(/^(\w{64}) {2}(.+)$/gm)].map(([, sum, name]) => [name, sum]));
  const digest = digestOnce(signal);
  for (const [name, sum] of sums) {
    if (name.split("/").some((step) => ["", ".", ".."].includes(step))) {
      throw damagedBackup(folder, `${SUMS_FILE} names ${name}, which is no path inside it`);
    }
    const found = await digest(path.join(folder, name)).catch(unreadable(name));
    if (found !== sum) throw damagedBackup(folder, `${name} does not match its checksum`);
  }
  if (!sums.has(CONTENTS_FILE) || sums.size !== contents.files) throw damagedBackup(folder, `${SUMS_FILE} lacks lines`);
  assertKnownMigrations(`The backup in ${folder}`, contents.migrations);
  return { contents, sums };
}
