// Atom and bond features. None reads which Kekulé form an aromatic ring was given in.
import { type Bond, bondsByAtom, C, type ConnectionTable, N, O, orderSum, otherEnd, P, S } from "./connection-table.js";
import { LARGE_RING, ringSizes } from "./rings.js";
import {
  ATOM_COLUMN,
  ATOM_FEATURES,
  ATOM_WIDTH,
  BOND_COLUMN,
  BOND_WIDTH,
  NEUTRAL,
  type StandardMolecule,
} from "./standard-molecule.js";
import { outerElectrons } from "./valence.js";

const isMultiple = ({ order, aromatic }: Bond): boolean => order > 1 || aromatic;
const clamp = (value: number, codes: number): number => Math.max(0, Math.min(value, codes - 1));

/** What each atom's surroundings make of it. */
class Environments {
  readonly around: Bond[][];
  readonly neighbors: number[][];
  private readonly multipleBonds: number[];
  /** The C, S or P of a carbonyl, sulfonyl or phosphoryl group, or of a thio form. */
  private readonly isOxo: boolean[];

  constructor(private readonly table: ConnectionTable) {
    const { atoms } = table;
    this.around = bondsByAtom(table);
    this.neighbors = this.around.map((bonds, atom) => bonds.map((bond) => otherEnd(bond, atom)));
    this.multipleBonds = this.around.map((bonds) => bonds.filter(isMultiple).length);
    this.isOxo = this.around.map(
      (bonds, atom) =>
        [C, S, P].includes(atoms[atom].element) &&
        bonds.some((bond) => bond.order === 2 && !bond.aromatic && [O, S].includes(this.element(otherEnd(bond, atom)))),
    );
  }

  /** A bond between a multiple bond and another, or a lone pair, is conjugated, and so are those multiple bonds. */
  conjugatedBonds(): Set<Bond> {
    const conjugated = new Set(this.table.bonds.filter(({ aromatic }) => aromatic));
    for (const [atom, bonds] of this.around.entries()) {
      if (this.multipleBonds[atom] === 0 || !this.canConjugate(atom)) continue;
      for (const multiple of bonds.filter(isMultiple)) {
        for (const next of bonds) {
          if (next !== multiple && this.canConjugate(otherEnd(next, atom))) conjugated.add(multiple).add(next);
        }
      }
    }
    return conjugated;
  }

  /** By its count of neighbours and lone pairs. A conjugated lone pair is in a p orbital. */
  hybridization(atom: number, conjugated: Set<Bond>): number {
    if (outerElectrons(this.table.atoms[atom]) === undefined) return 0;
    if (this.table.atoms[atom].aromatic) return 2;
    const orbitals = this.connections(atom) + Math.ceil(this.unsharedElectrons(atom) / 2);
    if (orbitals === 4 && this.around[atom].some((bond) => conjugated.has(bond))) return 2;
    return orbitals >= 2 && orbitals <= 6 ? orbitals - 1 : 0;
  }

  /** An oxygen outside an aromatic ring, or a nitrogen whose lone pair is its own. */
  isAcceptor(atom: number): boolean {
    const { element, charge, aromatic } = this.table.atoms[atom];
    if (charge > 0) return false;
    if (element !== N) return element === O && !aromatic;
    if (aromatic) return this.connections(atom) === 2;
    return this.multipleBonds[atom] > 0 || this.neighbors[atom].every((other) => this.multipleBonds[other] === 0);
  }

  /** The OH of an oxo acid, and the NH of a tetrazole or an acyl sulfonamide. */
  isAcidic(atom: number): boolean {
    const { element, hydrogens, aromatic } = this.table.atoms[atom];
    if (hydrogens === 0) return false;
    const oxo = this.neighbors[atom].filter((other) => this.isOxo[other]);
    if (element !== N) return (element === O || element === S) && oxo.length > 0;
    if (!aromatic) return oxo.length === 2 && oxo.some((other) => this.element(other) === S);
    const nitrogens = new Set([atom]);
    for (const member of nitrogens) {
      if (nitrogens.size >= 4) return true;
      for (const bond of this.around[member]) {
        if (bond.aromatic && this.element(otherEnd(bond, member)) === N) nitrogens.add(otherEnd(bond, member));
      }
    }
    return false;
  }

  /** An aliphatic amine, or the imine of an amidine or guanidine that nothing draws electrons from. */
  isBasic(atom: number): boolean {
    const { element, charge, aromatic } = this.table.atoms[atom];
    if (element !== N || charge !== 0 || aromatic) return false;
    if (this.multipleBonds[atom] === 0)
      return this.neighbors[atom].every((other) => this.element(other) === C && this.multipleBonds[other] === 0);
    const double = this.around[atom].find(({ order }) => order === 2);
    if (!double || this.connections(otherEnd(double, atom)) > 3) return false;
    const nitrogens = this.neighbors[otherEnd(double, atom)].filter((other) => this.element(other) === N);
    const isPlainCarbon = (other: number): boolean =>
      this.element(other) === C && !this.isOxo[other] && this.connections(other) > 2;
    return nitrogens.length > 1 && nitrogens.every((nitrogen) => this.neighbors[nitrogen].every(isPlainCarbon));
  }

  private element(atom: number): number {
    return this.table.atoms[atom].element;
  }

  private connections(atom: number): number {
    return this.around[atom].length + this.table.atoms[atom].hydrogens;
  }

  private unsharedElectrons(atom: number): number {
    const shared = orderSum(this.around[atom]) + this.table.atoms[atom].hydrogens;
    return Math.max(0, (outerElectrons(this.table.atoms[atom]) ?? 0) - shared);
  }

  private canConjugate(atom: number): boolean {
    const element = this.element(atom);
    if (this.connections(atom) > 3 || (element > O && element !== S)) return false;
    if (element === S) return this.connections(atom) === 1;
    return this.multipleBonds[atom] > 0 || this.unsharedElectrons(atom) > 0;
  }
}

const CHIRALITY_CODES: Record<string, number> = { R: 1, r: 1, S: 2, s: 2 };

export function featureCodes(table: ConnectionTable): Pick<StandardMolecule, "atomCodes" | "bondCodes"> {
  const environments = new Environments(table);
  const rings = ringSizes(environments.around);
  const conjugated = environments.conjugatedBonds();
  const atomCodes = new Uint8Array(table.atoms.length * ATOM_WIDTH);
  for (const [atom, { element, charge, hydrogens, aromatic, cip }] of table.atoms.entries()) {
    const bonds = environments.around[atom];
    const ring = bonds.reduce((least, bond) => Math.min(least, rings.get(bond) ?? least), LARGE_RING + 1);
    const at = atom * ATOM_WIDTH;
    atomCodes[at + ATOM_COLUMN.element] = element;
    atomCodes[at + ATOM_COLUMN.degree] = clamp(bonds.length, ATOM_FEATURES.degree);
    atomCodes[at + ATOM_COLUMN.charge] = clamp(charge + NEUTRAL, ATOM_FEATURES.charge);
    atomCodes[at + ATOM_COLUMN.hydrogens] = clamp(hydrogens, ATOM_FEATURES.hydrogens);
    atomCodes[at + ATOM_COLUMN.aromatic] = Number(aromatic);
    atomCodes[at + ATOM_COLUMN.ringSize] = ring > LARGE_RING ? 0 : ring - 2;
    atomCodes[at + ATOM_COLUMN.hybridization] = environments.hybridization(atom, conjugated);
    atomCodes[at + ATOM_COLUMN.chirality] = cip ? (CHIRALITY_CODES[cip] ?? 0) : 0;
    atomCodes[at + ATOM_COLUMN.donor] = Number(hydrogens > 0 && (element === N || element === O));
    atomCodes[at + ATOM_COLUMN.acceptor] = Number(environments.isAcceptor(atom));
    atomCodes[at + ATOM_COLUMN.acidic] = Number(environments.isAcidic(atom));
    atomCodes[at + ATOM_COLUMN.basic] = Number(environments.isBasic(atom));
  }
  const bondCodes = new Uint8Array(table.bonds.length * BOND_WIDTH);
  for (const [index, bond] of table.bonds.entries()) {
    const at = index * BOND_WIDTH;
    bondCodes[at + BOND_COLUMN.order] = bond.aromatic ? 3 : clamp(bond.order - 1, 3);
    bondCodes[at + BOND_COLUMN.conjugated] = Number(conjugated.has(bond));
    bondCodes[at + BOND_COLUMN.inRing] = Number(rings.has(bond));
    // RDKit names the neighbours of highest priority, so that cis is Z.
    bondCodes[at + BOND_COLUMN.stereo] = bond.stereo ? 1 + Number(bond.stereo.cis) : 0;
  }
  return { atomCodes, bondCodes };
}
