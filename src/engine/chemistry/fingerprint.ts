import { hash } from "../random.js";
import { allBonds, widenLabels } from "./neighborhoods.js";
import { type AtomFeature, atomCode, atomCount, type StandardMolecule } from "./standard-molecule.js";

const INVARIANTS: AtomFeature[] = ["element", "degree", "charge", "hydrogens"];

export interface SparseCounts {
  /** Rising. */
  indices: Int32Array;
  counts: Float32Array;
}

/** A Morgan fingerprint (Rogers and Hahn, 2010): each atom counts once at each radius, hashed into `size` places. */
export function morganCounts(molecule: StandardMolecule, { radius = 2, size = 2048 } = {}): SparseCounts {
  let labels: Uint32Array = new Uint32Array(atomCount(molecule)).map((_, atom) => {
    const inRing = Math.sign(atomCode(molecule, atom, "ringSize"));
    return INVARIANTS.reduce((label, feature) => hash(label, atomCode(molecule, atom, feature)), hash(1, inRing));
  });
  const bonds = allBonds(molecule);
  const counts = new Map<number, number>();
  for (let round = 0; round <= radius; round++) {
    if (round > 0) labels = widenLabels(molecule, bonds, labels);
    for (const label of labels) counts.set(label % size, (counts.get(label % size) ?? 0) + 1);
  }
  const indices = Int32Array.from(counts.keys()).sort();
  return { indices, counts: Float32Array.from(indices, (index) => counts.get(index) ?? 0) };
}
