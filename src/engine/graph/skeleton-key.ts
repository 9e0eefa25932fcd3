// Recognises a molecule without the toolkit, whatever its pose, atom order, hydrogens, charges or Kekulé form.

import { hash, mix } from "../random.js";
import { AROMATIC, type Molecule } from "./molecule.js";

const HYDROGEN = 1;
const CARBON = 6;
const MOST_ROUNDS = 16;

/** For each atom: if it is a carbon, its bonds' orders beyond the first. Other atoms' differ between tautomers. */
function unsaturation({ elements, bonds }: Molecule): Int32Array {
  const degrees = new Int32Array(elements.length);
  const extra = new Int32Array(elements.length);
  let hasOrders = false;
  let hasHydrogens = false;
  for (let at = 0; at < bonds.length; at += 3) {
    const order = bonds[at + 2];
    hasOrders ||= order > 1;
    for (let end = at; end < at + 2; end++) {
      const atom = bonds[end];
      degrees[atom]++;
      hasHydrogens ||= elements[atom] === CARBON && elements[bonds[2 * at + 1 - end]] === HYDROGEN;
      extra[atom] = order === AROMATIC ? Math.max(extra[atom], 1) : extra[atom] + order - 1;
    }
  }
  // Bonds that were inferred from distances have no orders, and the hydrogens tell instead.
  return extra.map((count, atom) =>
    elements[atom] !== CARBON ? 0 : hasOrders || !hasHydrogens ? count : 4 - degrees[atom],
  );
}

/** A Weisfeiler-Lehman hash of the atoms other than hydrogen. Stereoisomers share it, as do a few other isomers. */
export function skeletonKey(molecule: Molecule): number {
  const { elements, bonds } = molecule;
  const keepsAll = elements.every((element) => element === HYDROGEN);
  const isKept = (atom: number): boolean => keepsAll || elements[atom] !== HYDROGEN;
  const labels = unsaturation(molecule).map((count, atom) => hash(elements[atom] << 8, count));
  const around = new Int32Array(labels.length);
  const rounds = Math.min(MOST_ROUNDS, elements.filter((_, atom) => isKept(atom)).length);
  for (let round = 0; round < rounds; round++) {
    around.fill(0);
    for (let at = 0; at < bonds.length; at += 3) {
      if (!isKept(bonds[at]) || !isKept(bonds[at + 1])) continue;
      around[bonds[at]] += mix(labels[bonds[at + 1]]);
      around[bonds[at + 1]] += mix(labels[bonds[at]]);
    }
    for (let atom = 0; atom < labels.length; atom++) labels[atom] = hash(labels[atom], around[atom]);
  }
  const total = (salt: number): number =>
    labels.reduce((sum, label, atom) => (isKept(atom) ? (sum + hash(label, salt)) | 0 : sum), 0) >>> 0;
  return (total(0) >>> 11) * 2 ** 32 + total(1);
}
