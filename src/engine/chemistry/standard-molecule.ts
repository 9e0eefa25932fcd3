// The one form that every spelling of a molecule comes to. Models are trained on these codes, so none may change its
// meaning or its place.

/** For each column of `atomCodes`, how many codes it has. A flag has two. */
export const ATOM_FEATURES = {
  /** The atomic number. */
  element: 119,
  /** Neighbours other than hydrogens, up to 6. */
  degree: 7,
  /** The formal charge, from −3 to 3, plus `NEUTRAL`. */
  charge: 7,
  /** Up to 6. */
  hydrogens: 7,
  aromatic: 2,
  /** Of its smallest ring: 0 for none, 1 to 6 for 3 to 8 atoms, and 7 for more. */
  ringSize: 8,
  /** Other, sp, sp², sp³, sp³d, sp³d². */
  hybridization: 6,
  /** None or unknown, R or r, S or s. */
  chirality: 3,
  donor: 2,
  acceptor: 2,
  /** It mostly loses a proton at pH 7. */
  acidic: 2,
  /** It mostly gains one. */
  basic: 2,
} as const;

/** Likewise for `bondCodes`. */
export const BOND_FEATURES = {
  /** Single, double, triple, aromatic. */
  order: 4,
  conjugated: 2,
  inRing: 2,
  /** None or unknown, E, Z. */
  stereo: 3,
} as const;

export const DESCRIPTORS = [
  "weight",
  "heavyAtoms",
  "logP",
  "polarSurface",
  "donors",
  "acceptors",
  "rotatableBonds",
  "rings",
  "aromaticRings",
  "sp3Share",
  "charge",
  "acidicGroups",
  "basicGroups",
  "nitrogensAndOxygens",
  "halogens",
  "stereocenters",
] as const;

export type AtomFeature = keyof typeof ATOM_FEATURES;
export type BondFeature = keyof typeof BOND_FEATURES;
export type Descriptor = (typeof DESCRIPTORS)[number];

const columnsOf = <Name extends string>(features: Record<Name, number>): Record<Name, number> =>
  Object.fromEntries(Object.keys(features).map((name, column) => [name, column])) as Record<Name, number>;

export const ATOM_COLUMN = columnsOf(ATOM_FEATURES);
export const BOND_COLUMN = columnsOf(BOND_FEATURES);
export const ATOM_WIDTH = Object.keys(ATOM_FEATURES).length;
export const BOND_WIDTH = Object.keys(BOND_FEATURES).length;
/** The code of an atom without charge. */
export const NEUTRAL = 3;

/** The parent structure, with its hydrogens as counts and its atoms in the order of `smiles`. */
export interface StandardMolecule {
  /** Canonical, with stereo. It is empty for a record that is too large for the toolkit, such as a protein. */
  smiles: string;
  /** [atoms, ATOM_WIDTH] */
  atomCodes: Uint8Array;
  /** [bonds, 3], sorted: the lower atom, the higher, and the order in a Kekulé form. */
  bonds: Int32Array;
  /** [bonds, BOND_WIDTH] */
  bondCodes: Uint8Array;
  /** By `DESCRIPTORS`: finite, and not scaled. */
  descriptors: Float32Array;
  /** For each atom, its index from 0 in the SMILES or record that was given. */
  givenAtoms: Int32Array;
  /** How many counter-ions, solvents and other fragments were left out. */
  droppedFragments: number;
  /** False for a record that breaks the rules of valence, or is too large to check, and was taken as it is. */
  sanitized: boolean;
}

export const atomCount = ({ givenAtoms }: StandardMolecule): number => givenAtoms.length;

export const atomCode = ({ atomCodes }: StandardMolecule, atom: number, feature: AtomFeature): number =>
  atomCodes[atom * ATOM_WIDTH + ATOM_COLUMN[feature]];

export const bondCode = ({ bondCodes }: StandardMolecule, bond: number, feature: BondFeature): number =>
  bondCodes[bond * BOND_WIDTH + BOND_COLUMN[feature]];
