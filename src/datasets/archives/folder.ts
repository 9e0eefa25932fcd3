// Files of the operator's import directory, which are read where they lie.
import fs from "node:fs/promises";
import path from "node:path";
import { Problem, unworkable } from "../../spec/problem.js";
import { quoted, refusal } from "../refusals.js";
import type { Archive } from "./archive.js";

/** The real path of `name`, if it exists and, with every link followed, lies in `folder`. */
async function within(folder: string, name: string): Promise<string | undefined> {
  const root = await fs.realpath(folder);
  const isInside = (file: string): boolean => path.relative(root, file).split(path.sep)[0] !== "..";
  if (path.isAbsolute(name) || path.normalize(name).split(path.sep)[0] === "..") return undefined;
  const real = await fs.realpath(path.join(root, name)).catch(() => undefined);
  return real !== undefined && isInside(real) ? real : undefined;
}

const isReadable = (file: string): Promise<boolean> =>
  fs.access(file, fs.constants.R_OK).then(
    () => true,
    () => false,
  );

/** Where the file for a part lies. The refusal is the same whether or not something exists outside `directory`. */
export async function locateLocal(directory: string | undefined, part: string, name: string): Promise<string> {
  if (directory === undefined) {
    const detail =
      "Importing local files is off. Upload them, or set NODEWISE_IMPORT_DIR on the server and its workers.";
    throw new Problem(403, "local-import-off", detail);
  }
  const refuse = (fault: string): Error => unworkable("invalid-path", `/files/${part}`, `${quoted(name)} ${fault}`);
  const real = await within(directory, name);
  if (!real) throw refuse("is not in the import directory. Give a relative path that stays inside it, links included.");
  const stats = await fs.stat(real);
  if (!stats.isFile() && !(stats.isDirectory() && part === "archive")) {
    throw refuse('is not a plain file. Name one; only "archive" may be a folder.');
  }
  if (!(await isReadable(real))) throw refuse("cannot be read by the server's user. Change its permissions.");
  return real;
}

/** Makes an unpacked folder's files the archive's entries. Hidden ones are passed over. */
export async function listFolder(archive: Archive, prefix = ""): Promise<void> {
  const { name: file, path: root } = archive.file;
  for (const entry of await fs.readdir(path.join(root, prefix), { withFileTypes: true })) {
    if (entry.name.startsWith(".")) continue;
    const name = prefix + entry.name;
    archive.admit(name, 0);
    const real = await within(root, name);
    if (!real || !(await isReadable(real)) || !(entry.isDirectory() || (await fs.stat(real)).isFile())) {
      const detail = `${quoted(name)} is not a readable file, or a link to one within the folder. Replace or remove it.`;
      throw refusal("invalid-path", { file, value: name, detail });
    }
    if (entry.isDirectory()) await listFolder(archive, `${name}/`);
    else archive.adopt(name, real);
  }
}
