import { type ConnectionTable, fragmentsOf, subtable } from "./connection-table.js";
import { descriptorsOf, type Ocl } from "./descriptors.js";
import {
  ATOM_WIDTH,
  atomCode,
  BOND_WIDTH,
  bondCode,
  DESCRIPTORS,
  NEUTRAL,
  type StandardMolecule,
} from "./standard-molecule.js";

const AROMATIC_CODE = 3;
const RINGS = DESCRIPTORS.indexOf("rings");

function tableOf(molecule: StandardMolecule): ConnectionTable {
  const { givenAtoms, bonds } = molecule;
  return {
    atoms: Array.from(givenAtoms, (given, atom) => ({
      element: atomCode(molecule, atom, "element"),
      charge: atomCode(molecule, atom, "charge") - NEUTRAL,
      hydrogens: atomCode(molecule, atom, "hydrogens"),
      radicals: 0,
      aromatic: atomCode(molecule, atom, "aromatic") > 0,
      given,
    })),
    bonds: Array.from({ length: bonds.length / 3 }, (_, bond) => ({
      from: bonds[3 * bond],
      to: bonds[3 * bond + 1],
      order: bonds[3 * bond + 2],
      aromatic: bondCode(molecule, bond, "order") === AROMATIC_CODE,
    })),
  };
}

/** The molecule's descriptors without some atoms. Counts lose their share; logP and the polar surface are estimated afresh. */
export function maskedDescriptors(ocl: Ocl, molecule: StandardMolecule): (mask: number[]) => Float32Array {
  const table = tableOf(molecule);
  function ofRest(mask: number[]): Float32Array {
    const masked = new Set(mask);
    const isCut = table.bonds.map(({ from, to }) => masked.has(from) || masked.has(to));
    const kept = [...table.atoms.keys()].filter((atom) => !masked.has(atom));
    const rest = subtable(table, kept);
    const codes = {
      atomCodes: molecule.atomCodes.filter((_, i) => !masked.has(Math.floor(i / ATOM_WIDTH))),
      bondCodes: molecule.bondCodes.filter((_, i) => !isCut[Math.floor(i / BOND_WIDTH)]),
    };
    const descriptors = descriptorsOf(ocl, rest, codes, molecule.smiles !== "" && kept.length > 0);
    // They were counted as in one fragment.
    descriptors[RINGS] += fragmentsOf(rest).length - 1;
    return descriptors;
  }
  // The standard form keeps no radicals, whose part in the estimates cancels in this difference.
  const whole = ofRest([]);
  return (mask) =>
    mask.length === 0
      ? molecule.descriptors
      : ofRest(mask).map((value, d) => molecule.descriptors[d] + (value - whole[d]));
}
