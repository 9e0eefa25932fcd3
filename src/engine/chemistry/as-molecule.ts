import type { Molecule } from "../graph/molecule.js";
import { H } from "./connection-table.js";
import { atomCode, atomCount, NEUTRAL, type StandardMolecule } from "./standard-molecule.js";

/** A standard form as a record, with Kekulé bonds and no positions. `hydrogens` adds those as atoms, after the rest. */
export function asMolecule(standard: StandardMolecule, { hydrogens = false } = {}): Molecule {
  const elements = Array.from(standard.givenAtoms, (_, atom) => atomCode(standard, atom, "element"));
  const charges = elements.map((_, atom) => atomCode(standard, atom, "charge") - NEUTRAL);
  const bonds = [...standard.bonds];
  for (let atom = 0; hydrogens && atom < atomCount(standard); atom++) {
    for (let left = atomCode(standard, atom, "hydrogens"); left > 0; left--) {
      bonds.push(atom, elements.length, 1);
      elements.push(H);
      charges.push(0);
    }
  }
  return {
    elements: Uint8Array.from(elements),
    positions: new Float32Array(3 * elements.length),
    bonds: Int32Array.from(bonds),
    charges: Int32Array.from(charges),
    ...(standard.sanitized && { smiles: standard.smiles }),
  };
}
