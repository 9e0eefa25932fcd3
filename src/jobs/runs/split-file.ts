// A job's split, as the CSV that the API serves.
import path from "node:path";
import { SPLIT_FILE } from "./context.js";
import { csvLine, LineFile } from "./text-file.js";

export function writeSplit(outputFolder: string, table: Iterable<string[]>): void {
  const lines = new LineFile(path.join(outputFolder, SPLIT_FILE));
  for (const row of table) lines.add(csvLine(row));
  lines.close();
}
