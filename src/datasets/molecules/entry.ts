import type { ImportContext, InputFile } from "../context.js";
import type { Table } from "../tables/table.js";
import { holdsRecords, readMolecules } from "./read.js";
import type { Entry } from "./record.js";
import { readSmilesEntries } from "./smiles-entries.js";
import { openSmilesTable } from "./smiles-table.js";

/** A file that has been read. */
export interface MoleculeFile {
  file: InputFile;
  entries: Entry[];
  /** Of SMILES. */
  table?: Table;
  /** The table's columns of words. */
  words?: string[];
}

/** Of SDF or XYZ. */
export async function readEntries(file: InputFile): Promise<Entry[]> {
  const entries: Entry[] = [];
  for await (const record of readMolecules(file)) entries.push({ ...record, file: file.name });
  return entries;
}

export async function readMoleculeFile(context: ImportContext, file: InputFile): Promise<MoleculeFile> {
  if (await holdsRecords(file)) return { file, entries: await readEntries(file) };
  const opened = await openSmilesTable(context, file);
  return { file, table: opened.table, ...(await readSmilesEntries(context, opened)) };
}
