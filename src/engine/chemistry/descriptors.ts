// Numbers that describe a whole molecule. RDKit computes all of its own at once, which takes several times as long as
// reading the molecule, so logP and the polar surface are OpenChemLib's, and the rest are counts.
import type * as OpenChemLib from "openchemlib";
import { C, type ConnectionTable, fragmentsOf, H, HALOGENS, N, O } from "./connection-table.js";
import {
  ATOM_COLUMN,
  ATOM_WIDTH,
  type AtomFeature,
  BOND_COLUMN,
  BOND_WIDTH,
  DESCRIPTORS,
  type Descriptor,
  type StandardMolecule,
} from "./standard-molecule.js";

export type Ocl = typeof OpenChemLib;
type Codes = Pick<StandardMolecule, "atomCodes" | "bondCodes">;
type Estimates = Record<"logP" | "polarSurface", number>;

const SP3 = 3;

function estimates(ocl: Ocl, { atoms, bonds }: ConnectionTable): Estimates {
  const { Molecule, MoleculeProperties } = ocl;
  const molecule = new Molecule(atoms.length, bonds.length);
  for (const { element, charge, radicals } of atoms) {
    const atom = molecule.addAtom(element);
    if (charge) molecule.setAtomCharge(atom, charge);
    if (radicals)
      molecule.setAtomRadical(atom, radicals > 1 ? Molecule.cAtomRadicalStateT : Molecule.cAtomRadicalStateD);
  }
  for (const { from, to, order } of bonds) molecule.setBondOrder(molecule.addBond(from, to), Math.min(order, 3));
  const properties = new MoleculeProperties(molecule);
  return { logP: properties.logP, polarSurface: properties.polarSurfaceArea };
}

/** Single bonds outside rings that move some heavy atom. An amide's does not turn. */
function rotatableBonds({ atoms, bonds }: ConnectionTable, { atomCodes, bondCodes }: Codes): number {
  const isLinear = new Uint8Array(atoms.length);
  const isCarbonyl = new Uint8Array(atoms.length);
  for (const { from, to, order } of bonds) {
    if (order === 3) isLinear[from] = isLinear[to] = 1;
    if (order === 2 && atoms[from].element === C && atoms[to].element === O) isCarbonyl[from] = 1;
    if (order === 2 && atoms[to].element === C && atoms[from].element === O) isCarbonyl[to] = 1;
  }
  const turns = (atom: number, other: number): boolean =>
    atomCodes[atom * ATOM_WIDTH + ATOM_COLUMN.degree] > 1 &&
    !isLinear[atom] &&
    !(isCarbonyl[atom] && atoms[other].element === N);
  return bonds.filter(
    ({ from, to, order }, bond) =>
      order === 1 && !bondCodes[bond * BOND_WIDTH + BOND_COLUMN.inRing] && turns(from, to) && turns(to, from),
  ).length;
}

const ringCount = (table: ConnectionTable): number =>
  table.bonds.length - table.atoms.length + fragmentsOf(table).length;

/** By `DESCRIPTORS`. Without `estimated`, logP and the polar surface are 0. */
export function descriptorsOf(ocl: Ocl, table: ConnectionTable, codes: Codes, estimated: boolean): Float32Array {
  const { atoms, bonds } = table;
  const code = (atom: number, feature: AtomFeature): number =>
    codes.atomCodes[atom * ATOM_WIDTH + ATOM_COLUMN[feature]];
  const flagged = (feature: AtomFeature): number => atoms.filter((_, atom) => code(atom, feature) > 0).length;
  const among = (elements: number[]): number => atoms.filter(({ element }) => elements.includes(element)).length;
  const sp3Carbons = atoms.filter(({ element }, atom) => element === C && code(atom, "hybridization") === SP3);
  const masses = ocl.Molecule.cRoundedMass;
  const values: Record<Descriptor, number> = {
    ...(estimated ? estimates(ocl, table) : { logP: 0, polarSurface: 0 }),
    weight: atoms.reduce((sum, { element, hydrogens }) => sum + masses[element] + hydrogens, 0),
    heavyAtoms: atoms.length - among([H]),
    donors: flagged("donor"),
    acceptors: flagged("acceptor"),
    rotatableBonds: rotatableBonds(table, codes),
    rings: bonds.length - atoms.length + 1,
    aromaticRings: ringCount({ atoms, bonds: bonds.filter(({ aromatic }) => aromatic) }),
    sp3Share: sp3Carbons.length / Math.max(1, among([C])),
    charge: atoms.reduce((sum, { charge }) => sum + charge, 0),
    acidicGroups: flagged("acidic"),
    basicGroups: flagged("basic"),
    nitrogensAndOxygens: among([N, O]),
    halogens: among(HALOGENS),
    stereocenters: flagged("chirality"),
  };
  return Float32Array.from(DESCRIPTORS, (name) => values[name]);
}
