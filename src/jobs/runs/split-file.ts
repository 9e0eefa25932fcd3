// A job's split, as the CSV that the API serves.
import fs from "node:fs";
import path from "node:path";
import { SPLIT_FILE } from "./context.js";
import { csvLine, LineFile } from "./text-file.js";

export function writeSplit(outputFolder: string, table: Iterable<string[]>): void {
  const file = path.join(outputFolder, SPLIT_FILE);
  // A job that is cancelled meanwhile must not serve half of it.
  const lines = new LineFile(`${file}.partial`);
  for (const row of table) lines.add(csvLine(row));
  lines.close();
  fs.renameSync(`${file}.partial`, file);
}
