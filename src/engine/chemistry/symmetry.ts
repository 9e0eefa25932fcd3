import { hash } from "../random.js";
import { atomCode, atomCount, bondCode, type StandardMolecule } from "./standard-molecule.js";

/**
 * A label for each atom, which symmetric atoms share: Morgan's algorithm, run until it tells no more atoms apart. Charges
 * and bond orders are left to the hydrogens to imply, so that the two oxygens of a nitro group are alike.
 */
export function symmetryLabels(molecule: StandardMolecule): Uint32Array {
  const { bonds } = molecule;
  let labels = new Uint32Array(atomCount(molecule)).map((_, atom) =>
    (["element", "hydrogens", "ringSize", "chirality"] as const).reduce(
      (label, feature) => hash(label, atomCode(molecule, atom, feature)),
      1,
    ),
  );
  for (let distinct = 0; new Set(labels).size > distinct; ) {
    distinct = new Set(labels).size;
    const sums = new Uint32Array(labels.length);
    for (let at = 0; at < bonds.length; at += 3) {
      const stereo = bondCode(molecule, at / 3, "stereo");
      sums[bonds[at]] += hash(labels[bonds[at + 1]], stereo);
      sums[bonds[at + 1]] += hash(labels[bonds[at]], stereo);
    }
    labels = labels.map((label, atom) => hash(label, sums[atom]));
  }
  return labels;
}
