// A set of molecules: SMILES or structures, from files or an archive, and, optionally, a table of their properties.

import path from "node:path";
import { MOLECULE_TYPE } from "../../engine/graph/data.js";
import type { Archive } from "../archives/archive.js";
import { type BaseMolecules, joinMolecules } from "../base/append-molecules.js";
import type { ImportContext, ImportedGraph, InputFile } from "../context.js";
import { addConformers } from "../molecules/conformers.js";
import { type MoleculeFile, readMoleculeFile } from "../molecules/entry.js";
import { joinProperties } from "../molecules/join.js";
import { readNpzEntries } from "../molecules/npz.js";
import { addAtomisation } from "../molecules/qm9.js";
import type { Entry } from "../molecules/record.js";
import { parentFindings } from "../molecules/smiles-entries.js";
import { holdsSmiles } from "../molecules/smiles-table.js";
import { bondlessWarnings, writeStructures } from "../molecules/structures.js";
import { moleculeValues } from "../molecules/values.js";
import { counted, listed, quoted, refusal } from "../refusals.js";
import { StringTable, storeIds } from "../store/string-table.js";
import { RowLedger } from "../tables/faults.js";
import type { Fault } from "../tables/row.js";

const STRUCTURE_FILE = /\.(sdf?|mol|xyz|extxyz|smi|smiles)(\.gz|\.bz2)?$/i;
const TABLE_FILE = /\.[ct]sv(\.gz)?$/i;
const ANY_TABLE_FILE = /\.([ct]sv|txt|parquet|jsonl|ndjson|xlsx)(\.gz|\.bz2)?$/i;

/** Gives each entry an id of its own: a repeated title becomes "title#2", and so on. */
function numberRepeats({ warnings }: ImportContext, file: InputFile, entries: Entry[]): void {
  const titles = new Set(entries.map(({ id }) => id));
  const copies = new Map<string, number>();
  const renamed: string[] = [];
  for (const entry of entries) {
    const title = entry.id;
    let copy = copies.get(title) ?? 1;
    if (copies.has(title)) {
      while (titles.has(entry.id)) entry.id = `${title}#${++copy}`;
      renamed.push(entry.id);
    }
    copies.set(title, copy);
  }
  if (renamed.length > 0)
    warnings.push(`${file.name}: titles repeat, so some ids are numbered: ${listed(renamed, 3)}.`);
}

function assignIds(context: ImportContext, file: InputFile, entries: Entry[]): StringTable {
  const { warnings } = context;
  numberRepeats(context, file, entries);
  const ids = new StringTable();
  for (const { id } of entries) {
    const bytes = Buffer.from(id);
    ids.intern(bytes, 0, bytes.length);
  }
  const untitled = entries.filter((entry) => entry.untitled).map(({ id }) => id);
  if (untitled.length > 0) warnings.push(`${file.name}: molecules without a title are called ${listed(untitled, 3)}.`);
  return ids;
}

/** The entries of all the files. Those without a title are numbered through, and take no id of the base. */
function numberedThrough(sources: MoleculeFile[], base?: BaseMolecules): Entry[] {
  const entries = sources.flatMap((source) => source.entries);
  if (sources.length === 1 && !base) return entries;
  const numbers = base?.entries.map(({ id }) => Number(/^molecule-(\d+)$/.exec(id)?.[1] ?? 0)) ?? [];
  const before = numbers.reduce((most, number) => Math.max(most, number), numbers.length);
  for (const [place, entry] of entries.entries()) if (entry.untitled) entry.id = `molecule-${before + place + 1}`;
  return entries;
}

export async function importMolecules(
  context: ImportContext,
  sources: MoleculeFile[],
  properties?: InputFile,
  base?: BaseMolecules,
): Promise<ImportedGraph> {
  const { draft, warnings } = context;
  const file = { ...sources[0].file, name: sources.map((source) => source.file.name).join(", ") };
  const entries = numberedThrough(sources, base);
  const ledgers = sources.map((source) => new RowLedger(context, source.file.name));
  const ledgerOf = new Map(sources.flatMap((source, i) => source.entries.map((entry) => [entry, ledgers[i]] as const)));
  const reject = (entry: Entry, fault: Fault): void => {
    const { id, file: source, line } = entry;
    const item = { value: id, ...fault, file: source, line, detail: `Molecule ${quoted(id)}: ${fault.detail}` };
    (ledgerOf.get(entry) ?? ledgers[0]).invalid(item);
  };
  for (const entry of entries) {
    if (entry.fault) reject(entry, { detail: entry.fault });
    if (entry.rowFault) ledgerOf.get(entry)?.invalid(entry.rowFault);
  }
  const readable = entries.filter(({ molecule }) => molecule);
  if (context.options.invalidRows !== "skip") for (const ledger of ledgers) ledger.close();
  const joined = properties && readable.length > 0 ? await joinProperties(context, properties, entries) : undefined;
  // A SMILES leaves its hydrogens out, whose energies would be missed.
  const unit = sources.some(({ table }) => table) ? undefined : addAtomisation(readable);

  const words = [...sources, joined].flatMap((source) => source?.words ?? []);
  if (base) numberRepeats(context, file, readable);
  const whole = base && joinMolecules(context, base, readable, file.name);
  const all = whole?.entries ?? readable;
  // The cells of a table and of a base are by now spelled plainly.
  const isPlain = base || sources.every(({ table }) => table);
  const options = {
    ...context.options,
    ...(isPlain && { decimal: "." as const }),
    ...(whole && { properties: whole.roles }),
  };
  const values = await moleculeValues({ ...context, options }, file, all, words);
  const unembedded = await addConformers(context, all);
  const kept = all.flatMap((entry) => {
    const fault = unembedded.get(entry) ?? values.add(entry);
    if (!fault) {
      ledgerOf.get(entry)?.keep();
      return entry;
    }
    reject(entry, fault);
    // A row that is skipped leaves the stored molecule as it was.
    return entry.replaced && !values.add(entry.replaced) ? entry.replaced : [];
  });
  const files = [...ledgers.map((ledger, i) => ledger.close(sources[i].table)), ...(joined ? [joined.report] : [])];
  if (kept.length === 0) {
    throw refusal("empty-dataset", {
      file: file.name,
      detail: "No molecule in it can be read. Send a table of SMILES, or SDF or XYZ records.",
    });
  }
  if (unit)
    warnings.push(`${file.name} has QM9's columns, so U0_atom, U_atom, H_atom and G_atom are added, in ${unit}.`);
  const ids = storeIds(draft, assignIds(context, file, kept));
  const { stored: structures, report: molecules } = writeStructures(draft, kept);
  context.warnings.push(...bondlessWarnings(kept));
  Object.assign(molecules, parentFindings(kept, warnings));
  if (molecules.withoutGeometry > 0 && !kept.every(({ molecule }) => molecule?.smiles)) {
    warnings.push(
      `${file.name} has ${counted(molecules.withoutGeometry, "molecule")} without a 3D structure, which only ` +
        `bond-graph models take. The first is ${molecules.firstWithoutGeometry}.`,
    );
  }
  const { stored, report: columns, label, split } = values.finish();
  const nodes = { name: MOLECULE_TYPE, count: kept.length };
  return {
    graph: { nodeTypes: [{ ...nodes, ...stored, split: split?.codes, ids }], relations: [], structures },
    report: { nodeTypes: [{ ...nodes, label, split: split?.sizes, columns }], relations: [], files, molecules },
  };
}

/** A file that holds one record without a title names it. */
function namedByFile(source: MoleculeFile): MoleculeFile {
  const { file, entries } = source;
  if (entries.length !== 1 || !entries[0].untitled) return source;
  const id = path.posix.basename(file.name).replace(STRUCTURE_FILE, "");
  return { ...source, entries: [{ ...entries[0], id, untitled: false }] };
}

export async function readMoleculeFiles(context: ImportContext, files: InputFile[]): Promise<MoleculeFile[]> {
  const sources: MoleculeFile[] = [];
  for (const file of files) sources.push(await readMoleculeFile(context, file));
  return files.length > 1 ? sources.map(namedByFile) : sources;
}

/** An archive's molecules, if it has any. Beside structures, its only table stands in for `properties`. */
export async function readPackedMolecules(
  context: ImportContext,
  archive: Archive,
  properties?: InputFile,
): Promise<{ sources: MoleculeFile[]; properties?: InputFile } | undefined> {
  const arrays = readNpzEntries(archive, context.warnings);
  if (arrays) return { sources: [{ file: archive.file, entries: arrays }], properties };
  const structures = archive.matching(STRUCTURE_FILE);
  const members = [...structures];
  if (structures.length === 0) {
    for (const table of archive.matching(ANY_TABLE_FILE)) if (await holdsSmiles(context, table)) members.push(table);
  }
  if (members.length === 0) return undefined;
  const read = (await readMoleculeFiles(context, members)).map(namedByFile);
  // An archive may hold a file for each molecule, so its records are accounted for together.
  const records = read.flatMap(({ table, entries }) => (table ? [] : entries));
  const sources = read.filter(({ table }) => table);
  if (sources.length < read.length) sources.unshift({ file: archive.file, entries: records });
  const tables = archive.matching(TABLE_FILE).filter(({ name }) => !members.some((member) => member.name === name));
  const table = properties ?? (tables.length === 1 && structures.length > 0 ? tables[0] : undefined);
  const unused = tables.filter((other) => other !== table).map(({ name }) => name);
  if (unused.length > 0) {
    context.warnings.push(
      `${archive.file.name}: left out ${listed(unused)}. To join a table, send it as "properties".`,
    );
  }
  return { sources, properties: table };
}
