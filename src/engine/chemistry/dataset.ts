// The standard forms of a stored dataset. They are made once, and kept in a folder inside the dataset's.
import path from "node:path";
import type { GraphData, Structures } from "../graph/data.js";
import { storedMolecules } from "../graph/stored-molecules.js";
import { formAt, type PackedForms, packForms, readForms, writeForms } from "./packed-forms.js";
import type { StandardMolecule } from "./standard-molecule.js";
import { standardize, standardizeAll } from "./standardize-all.js";
import type { MapOptions } from "./threads.js";

/** Its number rises whenever any molecule's form changes. */
const FOLDER = "standard-forms-1";
/** Bounds the memory of forms that are not yet packed, and what an interrupted job loses. */
const ROWS_PER_FILE = 1 << 16;

export type StandardAt = (row: number) => StandardMolecule;

const known = new WeakMap<Structures, StandardAt>();

async function makeForms(
  structures: Structures,
  start: number,
  end: number,
  options: MapOptions,
): Promise<PackedForms> {
  const moleculeAt = storedMolecules({ structures });
  const molecules = Array.from({ length: end - start }, (_, i) => moleculeAt(start + i));
  const forms = await standardizeAll(
    molecules.map((molecule) => molecule.smiles ?? molecule),
    options,
  );
  // A SMILES was read at upload, but may run out of time on a slower machine. Its atoms were stored too.
  for (const [i, form] of forms.entries())
    if (typeof form === "string") forms[i] = await standardize({ ...molecules[i], smiles: undefined });
  return packForms(forms as StandardMolecule[]);
}

export async function standardMolecules(
  { structures }: Pick<GraphData, "structures">,
  options: MapOptions = {},
): Promise<StandardAt> {
  if (!structures) throw new Error("The dataset holds no molecules.");
  const found = known.get(structures);
  if (found) return found;
  const { atomStarts } = structures;
  const count = atomStarts.length - 1;
  const packs: PackedForms[] = [];
  for (let start = 0; start < count; start += ROWS_PER_FILE) {
    const file = "file" in atomStarts && path.join(path.dirname(atomStarts.file), FOLDER, `${packs.length}.bin`);
    let packed = file && readForms(file);
    if (!packed) {
      const onProgress = (done: number): void => options.onProgress?.(start + done, count);
      packed = await makeForms(structures, start, Math.min(count, start + ROWS_PER_FILE), { ...options, onProgress });
      if (file) writeForms(file, packed);
    }
    packs.push(packed);
  }
  const standardAt: StandardAt = (row) => formAt(packs[Math.floor(row / ROWS_PER_FILE)], row % ROWS_PER_FILE);
  known.set(structures, standardAt);
  return standardAt;
}
