// Merely starting Postgres rewrites some of its files, so what a folder holds is judged from outside, before that.
import fs from "node:fs";
import path from "node:path";
import { assertKnownMigrations, MIGRATION_NAMES, newerRelease } from "./schema.js";

/** The major version of the Postgres in PGlite, which opens the files of no other. */
export const EMBEDDED_POSTGRES = 19;

const stampFile = (folder: string): string => path.join(folder, "migrations.txt");
const wordsIn = (file: string): string[] => (fs.existsSync(file) && fs.readFileSync(file, "utf8").match(/\w+/g)) || [];

export function assertOpenable(folder: string): void {
  const what = `The embedded database in ${folder}`;
  assertKnownMigrations(what, wordsIn(stampFile(folder)));
  const [major] = wordsIn(path.join(folder, "data", "PG_VERSION")).map(Number);
  const sign = `its files are those of Postgres ${major}, and this release's PGlite reads ${EMBEDDED_POSTGRES}`;
  if (major > EMBEDDED_POSTGRES) throw newerRelease(what, sign);
  if (major < EMBEDDED_POSTGRES) {
    const wayOut = 'Run "nodewise backup" with the release that wrote it, and "nodewise restore" with this one.';
    throw new Error(`${what} cannot be opened: ${sign}. Nothing was changed. ${wayOut}`);
  }
}

/** Notes that the schema is this release's. If the note is lost, the database's own table still tells. */
export function stampSchema(folder: string): void {
  const file = stampFile(folder);
  if (wordsIn(file).length === MIGRATION_NAMES.length) return;
  fs.writeFileSync(`${file}.new`, `${MIGRATION_NAMES.join("\n")}\n`);
  fs.renameSync(`${file}.new`, file);
}
