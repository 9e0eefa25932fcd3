import type { InputFile } from "../context.js";
import { type MoleculeRecord, readMolecules } from "./read.js";

/** A record, and the file it came from. Records of arrays have no line. */
export interface Entry extends Omit<MoleculeRecord, "line"> {
  file: string;
  line?: number;
}

export async function readEntries(file: InputFile): Promise<Entry[]> {
  const entries: Entry[] = [];
  for await (const record of readMolecules(file)) entries.push({ ...record, file: file.name });
  return entries;
}
