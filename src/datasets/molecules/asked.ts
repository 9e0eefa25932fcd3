// The molecules of a file that is sent to be scored. Its properties are not read.
import path from "node:path";
import type { FileMolecule } from "../../engine/tasks/predictor.js";
import type { InputFile } from "../context.js";
import { holdsRecords, readMolecules } from "./read.js";
import { openSmilesTable } from "./smiles-table.js";

/** It keeps one more than `most`. The file's folder takes any working files. */
export async function readAskedMolecules(file: InputFile, most: number): Promise<FileMolecule[]> {
  const found: FileMolecule[] = [];
  if (await holdsRecords(file)) {
    for await (const record of readMolecules(file)) if (found.push(record) > most) break;
    return found;
  }
  const context = { options: {}, scratch: path.dirname(file.path), warnings: [] };
  const { table, smiles, id } = await openSmilesTable(context, file);
  const isFull = (): boolean => found.length > most;
  await table.rows(
    (row) => {
      if (isFull()) return;
      const { line } = row;
      const text = row.text(smiles).trim();
      const name = (id !== undefined && row.text(id).trim()) || text || `line ${line}`;
      found.push({ id: name, line, ...(text ? { smiles: text } : { fault: "The row has no SMILES. Give it one." }) });
    },
    ({ line, detail }) => isFull() || found.push({ id: `line ${line}`, line, fault: detail }),
    isFull,
  );
  return found;
}
