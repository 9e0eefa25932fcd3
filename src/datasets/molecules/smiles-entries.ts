// The rows of a table of SMILES as molecules, each in its standard form.
import { asMolecule } from "../../engine/chemistry/as-molecule.js";
import { standardizeAll } from "../../engine/chemistry/standardize-all.js";
import type { MoleculesReport } from "../../spec/report.js";
import type { ImportContext } from "../context.js";
import { counted, listed, quoted } from "../refusals.js";
import { readRows } from "./join.js";
import type { Entry } from "./record.js";
import type { SmilesTable } from "./smiles-table.js";

export async function readSmilesEntries(
  context: ImportContext,
  { table, smiles, id }: SmilesTable,
): Promise<{ entries: Entry[]; words: string[] }> {
  const { names, file } = table;
  const columns = [...names.entries()].filter(([cell]) => cell !== smiles && cell !== id && !table.isUnnamed(cell));
  const properties = new Set(columns.map(([, name]) => name));
  const { rows, words } = await readRows(context, table, (name) => properties.has(name));
  const texts = rows.map(({ cells }) => cells?.[smiles] ?? "");
  const standards = await standardizeAll(texts);
  const entries = rows.map(({ line, cells, fault }, row): Entry => {
    const text = texts[row];
    const standard = standards[row];
    const entry = { id: (id !== undefined && cells?.[id]) || text, file: file.name, line, values: {} };
    if (!cells) return { ...entry, rowFault: fault };
    if (typeof standard === "string") {
      const detail = text
        ? `The SMILES ${quoted(text)} cannot be read. ${standard}`
        : "The row has no SMILES. Give it one.";
      return { ...entry, rowFault: { line, column: names[smiles], value: text, detail } };
    }
    return {
      ...entry,
      values: Object.fromEntries(columns.map(([cell, name]) => [name, cells[cell]])),
      molecule: { ...asMolecule(standard), smiles: text },
      parent: { smiles: standard.smiles, droppedFragments: standard.droppedFragments },
    };
  });
  return { entries, words };
}

/** What standardising found among the molecules that came as SMILES. */
export function parentFindings(entries: Entry[], warnings: string[]): Pick<MoleculesReport, "stripped" | "duplicates"> {
  const firstIds = new Map<string, string>();
  const stripped: string[] = [];
  const repeats: { id: string; first: string }[] = [];
  for (const { id, parent } of entries) {
    if (!parent) continue;
    if (parent.droppedFragments > 0) stripped.push(id);
    const first = firstIds.get(parent.smiles);
    if (first === undefined) firstIds.set(parent.smiles, id);
    else repeats.push({ id, first });
  }
  if (stripped.length > 0) {
    warnings.push(
      `Counter-ions, solvents and other small fragments are left out of ${counted(stripped.length, "molecule")}: ${listed(stripped, 3)}.`,
    );
  }
  if (repeats.length > 0) {
    const [{ id, first }] = repeats;
    warnings.push(
      `An earlier structure is repeated by ${counted(repeats.length, "molecule")}, as ${quoted(first)} is by ${quoted(id)}. Every row is kept.`,
    );
  }
  return firstIds.size > 0 ? { stripped: stripped.length, duplicates: repeats.length } : {};
}
