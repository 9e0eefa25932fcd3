// Bond orders and charges that are the same for every resonance form in which a structure can be written.
// It needs no toolkit, and no rule of aromaticity: in 3D, the bonds' lengths say the rest.

import { AROMATIC, type Molecule } from "./molecule.js";

const HYDROGEN = 1;
const CARBON = 6;

/** Sets of atoms that can be joined. */
export class AtomSets {
  private readonly parents: Int32Array;

  constructor(atoms: number) {
    this.parents = new Int32Array(atoms).map((_, atom) => atom);
  }

  find(atom: number): number {
    const { parents } = this;
    let at = atom;
    while (parents[at] !== at) {
      parents[at] = parents[parents[at]];
      at = parents[at];
    }
    return at;
  }

  join(a: number, b: number): void {
    this.parents[this.find(a)] = this.find(b);
  }
}

interface Atoms {
  degrees: Int32Array;
  /** 1 for an atom that can be part of a π system. */
  conjugable: Uint8Array;
}

function describeAtoms({ elements, bonds, charges, radicals }: Molecule): Atoms {
  const degrees = new Int32Array(elements.length);
  const conjugable = new Uint8Array(elements.length);
  for (let at = 0; at < bonds.length; at += 3) {
    for (let end = at; end < at + 2; end++) {
      degrees[bonds[end]]++;
      if (bonds[at + 2] > 1) conjugable[bonds[end]] = 1;
    }
  }
  for (let atom = 0; atom < elements.length; atom++) {
    const element = elements[atom];
    const hasOrbital = element === CARBON ? charges?.[atom] || radicals?.[atom] : element !== HYDROGEN;
    if (hasOrbital && degrees[atom] <= 3) conjugable[atom] = 1;
  }
  return { degrees, conjugable };
}

/** Marks the bonds of every ring whose atoms can all be conjugated. Each bond outside a spanning forest closes one. */
function markRings(bonds: Int32Array, { conjugable }: Atoms): void {
  const atoms = conjugable.length;
  const around: number[][] = new Array(atoms);
  for (let at = 0; at < bonds.length; at += 3) {
    if (!conjugable[bonds[at]] || !conjugable[bonds[at + 1]]) continue;
    for (let end = at; end < at + 2; end++) around[bonds[end]] = [...(around[bonds[end]] ?? []), at];
  }
  const depths = new Int32Array(atoms);
  const parentBonds = new Int32Array(atoms).fill(-1);
  const across = (at: number, atom: number): number => bonds[at] + bonds[at + 1] - atom;
  const close = (at: number): void => {
    let a = bonds[at];
    let b = bonds[at + 1];
    bonds[at + 2] = AROMATIC;
    while (a !== b) {
      const deeper = depths[a] >= depths[b] ? a : b;
      bonds[parentBonds[deeper] + 2] = AROMATIC;
      if (deeper === a) a = across(parentBonds[a], a);
      else b = across(parentBonds[b], b);
    }
  };
  for (let root = 0; root < atoms; root++) {
    if (!around[root] || depths[root] > 0) continue;
    depths[root] = 1;
    const queue = [root];
    for (const atom of queue) {
      for (const at of around[atom]) {
        const next = across(at, atom);
        if (depths[next] === 0) {
          depths[next] = depths[atom] + 1;
          parentBonds[next] = at;
          queue.push(next);
        } else if (at !== parentBonds[atom]) close(at);
      }
    }
  }
}

/** Marks the bonds from one atom to several ends of one element, if any is double: a nitro group, or a carboxylate. */
function markTwinEnds(bonds: Int32Array, elements: Uint8Array, { degrees }: Atoms): void {
  const groups = new Map<number, number[]>();
  for (let at = 0; at < bonds.length; at += 3) {
    const end = degrees[bonds[at]] === 1 ? bonds[at] : bonds[at + 1];
    if (degrees[end] !== 1 || elements[end] <= CARBON) continue;
    const key = 256 * (bonds[at] + bonds[at + 1] - end) + elements[end];
    groups.set(key, [...(groups.get(key) ?? []), at]);
  }
  for (const group of groups.values()) {
    if (group.length > 1 && group.some((at) => bonds[at + 2] > 1)) for (const at of group) bonds[at + 2] = AROMATIC;
  }
}

/** The molecule's bonds, with those whose order depends on the resonance form marked as aromatic. */
export function delocalizedBonds(molecule: Molecule): Int32Array {
  const bonds = molecule.bonds.slice();
  const atoms = describeAtoms(molecule);
  markRings(bonds, atoms);
  markTwinEnds(bonds, molecule.elements, atoms);
  return bonds;
}

/** [atoms]: each π system's charge, in equal shares. Nothing if all are zero, as a nitro group's are. */
export function delocalizedCharges(molecule: Molecule): Float32Array | undefined {
  const { elements, bonds, charges } = molecule;
  if (!charges?.some((charge) => charge !== 0)) return undefined;
  const { degrees, conjugable } = describeAtoms(molecule);
  const systems = new AtomSets(elements.length);
  // An oxide's charges cancel, whatever the atom that bears it.
  const isOxide = (end: number, center: number): boolean =>
    degrees[end] === 1 && elements[end] > CARBON && elements[center] > CARBON;
  for (let at = 0; at < bonds.length; at += 3) {
    const [a, b] = bonds.subarray(at, at + 2);
    if ((conjugable[a] && conjugable[b]) || isOxide(a, b) || isOxide(b, a)) systems.join(a, b);
  }
  const totals = new Int32Array(elements.length);
  const sizes = new Int32Array(elements.length);
  for (const [atom, charge] of charges.entries()) {
    totals[systems.find(atom)] += charge;
    sizes[systems.find(atom)]++;
  }
  if (totals.every((total) => total === 0)) return undefined;
  return Float32Array.from(elements, (_, atom) => totals[systems.find(atom)] / sizes[systems.find(atom)]);
}
