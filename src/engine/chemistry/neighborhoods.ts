import { hash, mix } from "../random.js";
import { bondCode, type StandardMolecule } from "./standard-molecule.js";

/** One round of Morgan's algorithm: each atom's label takes in its neighbours' along these bonds, in any order. */
export function widenLabels(molecule: StandardMolecule, bonds: Iterable<number>, labels: Uint32Array): Uint32Array {
  const sums = new Uint32Array(labels.length);
  for (const bond of bonds) {
    const from = molecule.bonds[3 * bond];
    const to = molecule.bonds[3 * bond + 1];
    const order = bondCode(molecule, bond, "order");
    sums[from] += hash(labels[to], order);
    sums[to] += hash(labels[from], order);
  }
  return labels.map((label, atom) => hash(mix(label), sums[atom]));
}

export const allBonds = ({ bonds }: StandardMolecule): number[] =>
  Array.from({ length: bonds.length / 3 }, (_, i) => i);
