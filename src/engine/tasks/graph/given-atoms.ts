// From the atoms that a model reads back to those that the user gave.

import { H } from "../../chemistry/connection-table.js";
import { atomCode, type StandardMolecule } from "../../chemistry/standard-molecule.js";
import { standardize } from "../../chemistry/standardize-all.js";
import { symmetryLabels } from "../../chemistry/symmetry.js";
import { elementSymbol } from "../../graph/elements.js";
import type { Molecule } from "../../graph/molecule.js";
import type { ReadMolecule } from "./reading.js";

export interface GivenAtom {
  /** In what the user gave. */
  index: number;
  element: string;
  /** The atom and its hydrogens, in the molecule as the model reads it. */
  mask: number[];
}

function groupBy(atoms: number[], keyOf: (atom: number) => number): Map<number, number[]> {
  const groups = new Map<number, number[]>();
  for (const atom of atoms) {
    const group = groups.get(keyOf(atom)) ?? [];
    group.push(atom);
    groups.set(keyOf(atom), group);
  }
  return groups;
}

/** For each atom: itself, or the atom that bears it if it is a hydrogen with one bond. */
function bearersOf({ elements, bonds }: Molecule): Int32Array {
  const degrees = new Int32Array(elements.length);
  for (const [at, atom] of bonds.entries()) if (at % 3 < 2) degrees[atom]++;
  const isBorne = (atom: number): boolean => elements[atom] === H && degrees[atom] === 1;
  const bearers = degrees.map((_, atom) => atom);
  for (let at = 0; at < bonds.length; at += 3) {
    const lower = Math.min(bonds[at], bonds[at + 1]);
    const higher = Math.max(bonds[at], bonds[at + 1]);
    if (isBorne(higher)) bearers[higher] = lower;
    else if (isBorne(lower)) bearers[lower] = higher;
  }
  return bearers;
}

/** The standard form, if the model reads the atoms in its order, as it does those of a SMILES or a made conformer. */
async function orderingForm(given: string | Molecule, read: ReadMolecule): Promise<StandardMolecule | undefined> {
  if (read.standard) return read.standard;
  if (typeof given !== "string" && !given.smiles && read.source !== "generated") return undefined;
  const form = await standardize(given);
  if (typeof form === "string") throw new Error(`A molecule could not be read a second time. ${form}`);
  return form;
}

/** The atoms in sets of symmetric ones. In a record that is read as it was given, each atom is a set. */
export async function symmetricAtoms(given: string | Molecule, read: ReadMolecule): Promise<GivenAtom[][]> {
  const form = await orderingForm(given, read);
  const labels = form && symmetryLabels(form);
  const elements = form
    ? Array.from(form.givenAtoms, (_, atom) => atomCode(form, atom, "element"))
    : (given as Molecule).elements;
  const readsHydrogens = read.elements.includes(H);
  // For each atom that is read, but for added hydrogens: its place among `elements`.
  const places = [...elements.keys()].filter((place) => readsHydrogens || elements[place] !== H);
  const bearers = bearersOf(read);
  const masks = groupBy([...bearers.keys()], (atom) => bearers[atom]);
  const sets = groupBy(
    [...places.keys()].filter((atom) => masks.has(atom)),
    (atom) => labels?.[places[atom]] ?? atom,
  );
  return Array.from(sets.values(), (atoms) =>
    atoms.map((atom) => ({
      index: form?.givenAtoms[places[atom]] ?? places[atom],
      element: elementSymbol(read.elements[atom]),
      mask: masks.get(atom) ?? [],
    })),
  );
}
