import type { InputFile } from "../context.js";
import { readMolecules } from "./read.js";
import type { Entry } from "./record.js";

export async function readEntries(file: InputFile): Promise<Entry[]> {
  const entries: Entry[] = [];
  for await (const record of readMolecules(file)) entries.push({ ...record, file: file.name });
  return entries;
}
