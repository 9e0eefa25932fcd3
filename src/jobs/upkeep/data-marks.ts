// The small files at the top of a data directory that say whether it may be used.
import fs from "node:fs";
import path from "node:path";
import { newerRelease } from "../../db/schema.js";
import { type DataFolder, namesIn, sync } from "./data-folder.js";

/** The version of the layout. A release that changes it writes the number to FORMAT_FILE; without that file it is 1. */
const FORMAT = 1;
const FORMAT_FILE = "format";

/** Present from a restore's first write to its last. */
export const RESTORING_FILE = "restoring";

export function assertKnownFormat({ root }: DataFolder): void {
  const file = path.join(root, FORMAT_FILE);
  const format = fs.existsSync(file) ? fs.readFileSync(file, "utf8").trim() : FORMAT;
  if (Number(format) !== FORMAT) throw newerRelease(`The data directory ${root}`, `it has format ${format}`);
}

export function assertUsable(data: DataFolder): void {
  assertKnownFormat(data);
  if (fs.existsSync(path.join(data.root, RESTORING_FILE))) {
    throw new Error(`A restore into ${data.root} has not finished. Wait for it, or run "nodewise restore" again.`);
  }
}

/** For a restore, which has checked the directory itself and may be filling an embedded database there. */
export async function writeMarkerFile({ root }: DataFolder, name: string): Promise<void> {
  await fs.promises.writeFile(
    path.join(root, name),
    "Marks the data directory of one nodewise database. Keep this file.\n",
  );
  await sync(path.join(root, name), root);
}

/**
 * The first process on a Postgres database marks its data directory, and every later one must find that mark. It takes
 * no embedded database's directory, whose uploads and scratch files it would sweep away as strays.
 */
export async function writeMarker(data: DataFolder, name: string): Promise<void> {
  if (fs.existsSync(data.database())) {
    throw new Error(
      `${data.root} is the data directory of an embedded database: it has the folder ${path.basename(data.database())}. ` +
        "Unset DATABASE_URL, or set NODEWISE_DATA_DIR to another folder. To move its data to Postgres, " +
        'run "nodewise backup" without DATABASE_URL, and then "nodewise restore" into a new database and a new folder.',
    );
  }
  await writeMarkerFile(data, name);
}

/** An embedded database would take the uploads and scratch files there for strays, and sweep them away. */
export async function assertNotOfPostgres(data: DataFolder): Promise<void> {
  const marker = (await namesIn(data.root)).find((name) => /^database-[\da-f-]{36}$/.test(name));
  if (!marker || fs.existsSync(data.database())) return;
  throw new Error(
    `${data.root} is the data directory of a Postgres database: it has the file ${marker}. ` +
      "Set DATABASE_URL to that database, or NODEWISE_DATA_DIR to another folder.",
  );
}

export async function assertMarked({ root }: DataFolder, marker: string): Promise<void> {
  if ((await namesIn(root)).includes(marker)) return;
  throw new Error(
    `${root} is not the data directory of the database at DATABASE_URL: it lacks the file ${marker}. ` +
      "Set NODEWISE_DATA_DIR to the directory that the other servers and workers share, and check that it is mounted.",
  );
}
