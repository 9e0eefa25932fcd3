// The files that a command line names.
import fs from "node:fs";
import path from "node:path";
import { UsageError } from "./settings.js";

export function checkFile(file: string): void {
  if (!fs.existsSync(file)) throw new UsageError(`There is no file ${file}.`);
  const stats = fs.statSync(file);
  if (stats.isDirectory()) throw new UsageError(`${file} is a folder. Name its files, or pack it as zip or tar.`);
  if (!stats.isFile()) throw new UsageError(`${file} is a pipe or a device. Save its content to a file first.`);
  try {
    fs.accessSync(file, fs.constants.R_OK);
  } catch {
    throw new UsageError(`${file} cannot be read. Check its permissions.`);
  }
}

/** It is read only as it is sent. */
export async function openFile(file: string): Promise<File> {
  return new File([await fs.openAsBlob(file)], path.basename(file));
}
