// A set of molecules: structures from a file or an archive and, optionally, a table of their properties.

import path from "node:path";
import { MOLECULE_TYPE } from "../../engine/graph/data.js";
import type { Archive } from "../archives/archive.js";
import type { ImportContext, ImportedGraph, InputFile } from "../context.js";
import { readEntries } from "../molecules/entry.js";
import { joinProperties } from "../molecules/join.js";
import { readNpzEntries } from "../molecules/npz.js";
import { addAtomisation } from "../molecules/qm9.js";
import type { Entry } from "../molecules/record.js";
import { bondlessWarnings, writeStructures } from "../molecules/structures.js";
import { moleculeValues } from "../molecules/values.js";
import { counted, listed, quoted, refusal } from "../refusals.js";
import { StringTable, storeIds } from "../store/string-table.js";
import { RowLedger } from "../tables/faults.js";
import type { Fault } from "../tables/row.js";

const STRUCTURE_FILE = /\.(sdf?|mol|xyz|extxyz)(\.gz)?$/i;
const TABLE_FILE = /\.[ct]sv(\.gz)?$/i;

/** Gives each entry an id of its own: a repeated title becomes "title#2", and so on. */
function assignIds({ warnings }: ImportContext, file: InputFile, entries: Entry[]): StringTable {
  const ids = new StringTable();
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
    const bytes = Buffer.from(entry.id);
    ids.intern(bytes, 0, bytes.length);
  }
  if (renamed.length > 0)
    warnings.push(`${file.name}: titles repeat, so some ids are numbered: ${listed(renamed, 3)}.`);
  const untitled = entries.filter((entry) => entry.untitled).map(({ id }) => id);
  if (untitled.length > 0) warnings.push(`${file.name}: molecules without a title are called ${listed(untitled, 3)}.`);
  return ids;
}

export async function importMolecules(
  context: ImportContext,
  file: InputFile,
  entries: Entry[],
  properties?: InputFile,
): Promise<ImportedGraph> {
  const { draft, warnings } = context;
  const ledger = new RowLedger(context, file.name);
  const reject = ({ id, file: source, line }: Entry, fault: Fault): void => {
    const item = { value: id, ...fault, file: source, line, detail: `Molecule ${quoted(id)}: ${fault.detail}` };
    ledger.invalid(item);
  };
  for (const entry of entries) if (entry.fault) reject(entry, { detail: entry.fault });
  const readable = entries.filter(({ molecule }) => molecule);
  if (context.options.invalidRows !== "skip") ledger.close();
  const joined = properties && readable.length > 0 ? await joinProperties(context, properties, entries) : undefined;
  const unit = addAtomisation(readable);

  const values = await moleculeValues(context, file, readable, joined?.words);
  const kept = readable.filter((entry) => {
    const fault = values.add(entry);
    if (fault) reject(entry, fault);
    else ledger.keep();
    return !fault;
  });
  const files = [ledger.close(), ...(joined ? [joined.report] : [])];
  if (kept.length === 0) {
    throw refusal("empty-dataset", {
      file: file.name,
      detail: "No molecule in it can be read. Send SDF or XYZ records.",
    });
  }
  if (unit)
    warnings.push(`${file.name} has QM9's columns, so U0_atom, U_atom, H_atom and G_atom are added, in ${unit}.`);
  const ids = storeIds(draft, assignIds(context, file, kept));
  const { stored: structures, report: molecules } = writeStructures(draft, kept);
  context.warnings.push(...bondlessWarnings(kept));
  if (molecules.withoutGeometry > 0) {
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

/** Imports an archive's molecules, if it has any. Its only table stands in for `properties`. */
export async function importPackedMolecules(
  context: ImportContext,
  archive: Archive,
  properties?: InputFile,
): Promise<ImportedGraph | undefined> {
  const arrays = readNpzEntries(archive, context.warnings);
  if (arrays) return importMolecules(context, archive.file, arrays, properties);
  const structures = archive.matching(STRUCTURE_FILE);
  const tables = archive.matching(TABLE_FILE);
  if (structures.length === 0) return undefined;
  const entries: Entry[] = [];
  for (const member of structures) {
    const found = await readEntries(member);
    if (found.length === 1 && found[0].untitled) {
      found[0] = { ...found[0], id: path.posix.basename(member.name).replace(STRUCTURE_FILE, ""), untitled: false };
    }
    for (const entry of found) entries.push(entry);
  }
  const table = properties ?? (tables.length === 1 ? tables[0] : undefined);
  const unused = tables.filter((other) => other !== table).map(({ name }) => name);
  if (unused.length > 0) {
    context.warnings.push(
      `${archive.file.name}: left out ${listed(unused)}. To join a table, send it as "properties".`,
    );
  }
  return importMolecules(context, archive.file, entries, table);
}
