// The two ways in which a model reads a molecule: as it was given, or in its standard form.

import { asMolecule } from "../../chemistry/as-molecule.js";
import { H } from "../../chemistry/connection-table.js";
import type { StandardMolecule } from "../../chemistry/standard-molecule.js";
import type { Molecule } from "../../graph/molecule.js";

export interface ReadMolecule extends Molecule {
  /** For a model that reads it. */
  standard?: StandardMolecule;
}

export type ReadAt = (row: number) => ReadMolecule;

/** Offsets count atoms, so these are the standard form's, with every hydrogen, however the molecule was spelt. */
export const readStandard = (standard: StandardMolecule): ReadMolecule => ({
  ...asMolecule(standard, { hydrogens: true }),
  standard,
});

/** For a model that reads atoms as given. A SMILES has its hydrogens if the model's `elements` do. */
export const readSmiles = (standard: StandardMolecule, elements: number[]): Molecule =>
  asMolecule(standard, { hydrogens: elements.includes(H) });

export function standardOf({ standard }: ReadMolecule): StandardMolecule {
  if (!standard) throw new Error("The model reads the standard form of a molecule, and was not given it.");
  return standard;
}
