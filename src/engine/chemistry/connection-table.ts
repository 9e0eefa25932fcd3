// A molecule while it is being worked on: atoms and bonds as objects that can be edited.

export const H = 1;
export const B = 5;
export const C = 6;
export const N = 7;
export const O = 8;
export const P = 15;
export const S = 16;
export const HALOGENS = [9, 17, 35, 53];

export interface Atom {
  element: number;
  charge: number;
  /** Those that are not atoms of the table. */
  hydrogens: number;
  radicals: number;
  aromatic: boolean;
  /** Its index in what the user gave. */
  given: number;
  /** Which way its bonds turn, in the table's order and with a hydrogen last, as seen from the first. */
  clockwise?: boolean;
  /** R, S, r or s. */
  cip?: string;
}

export interface Bond {
  from: number;
  to: number;
  /** In a Kekulé form. */
  order: number;
  aromatic: boolean;
  /** `from` gives both electrons. */
  dative?: boolean;
  /** Whether these neighbours, of `from` and of `to`, are on one side of a double bond. */
  stereo?: { cis: boolean; neighbors: number[] };
}

export interface ConnectionTable {
  atoms: Atom[];
  bonds: Bond[];
}

export const otherEnd = ({ from, to }: Bond, atom: number): number => (from === atom ? to : from);

/** For each atom, its bonds in the table's order. */
export function bondsByAtom({ atoms, bonds }: ConnectionTable): Bond[][] {
  const around = atoms.map((): Bond[] => []);
  for (const bond of bonds) {
    around[bond.from].push(bond);
    around[bond.to].push(bond);
  }
  return around;
}

export const orderSum = (bonds: Bond[]): number => bonds.reduce((sum, { order }) => sum + order, 0);

/** These atoms, in this order, and the bonds between them. */
export function subtable({ atoms, bonds }: ConnectionTable, kept: number[]): ConnectionTable {
  const place = new Int32Array(atoms.length).fill(-1);
  for (const [i, atom] of kept.entries()) place[atom] = i;
  const moved = ({ from, to, order, aromatic, dative, stereo }: Bond): Bond => ({
    from: place[from],
    to: place[to],
    order,
    aromatic,
    dative,
    stereo: stereo && { cis: stereo.cis, neighbors: stereo.neighbors.map((atom) => place[atom]) },
  });
  return {
    atoms: kept.map((atom) => atoms[atom]),
    bonds: bonds.filter(({ from, to }) => place[from] >= 0 && place[to] >= 0).map(moved),
  };
}

/** The atoms of each connected part. */
export function fragmentsOf(table: ConnectionTable): number[][] {
  const around = bondsByAtom(table);
  const seen = new Uint8Array(around.length);
  const fragments: number[][] = [];
  for (const start of around.keys()) {
    if (seen[start]) continue;
    seen[start] = 1;
    const fragment = [start];
    for (const atom of fragment) {
      for (const bond of around[atom]) {
        const next = otherEnd(bond, atom);
        if (!seen[next]) fragment.push(next);
        seen[next] = 1;
      }
    }
    fragments.push(fragment);
  }
  return fragments;
}
