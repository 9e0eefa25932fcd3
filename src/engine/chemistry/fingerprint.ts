import { hash } from "../random.js";
import { allBonds, widenLabels } from "./neighborhoods.js";
import { type AtomFeature, atomCode, atomCount, type StandardMolecule } from "./standard-molecule.js";

const INVARIANTS: AtomFeature[] = ["element", "degree", "charge", "hydrogens"];

export interface SparseCounts {
  /** Rising. */
  indices: Int32Array;
  counts: Float32Array;
}

/** These atoms and their neighbours. */
function withNeighbors({ bonds }: StandardMolecule, atoms: Set<number>): Set<number> {
  const wider = new Set(atoms);
  for (let at = 0; at < bonds.length; at += 3) {
    if (atoms.has(bonds[at]) || atoms.has(bonds[at + 1])) wider.add(bonds[at]).add(bonds[at + 1]);
  }
  return wider;
}

/**
 * A Morgan fingerprint (Rogers and Hahn, 2010): each atom counts once at each radius, hashed into `size` places. The
 * substructures that hold an atom of `mask` are left out.
 */
export function morganCounts(
  molecule: StandardMolecule,
  { radius = 2, size = 2048, mask }: { radius?: number; size?: number; mask?: number[] } = {},
): SparseCounts {
  let reached = mask && new Set(mask);
  let labels: Uint32Array = new Uint32Array(atomCount(molecule)).map((_, atom) => {
    const inRing = Math.sign(atomCode(molecule, atom, "ringSize"));
    return INVARIANTS.reduce((label, feature) => hash(label, atomCode(molecule, atom, feature)), hash(1, inRing));
  });
  const bonds = allBonds(molecule);
  const counts = new Map<number, number>();
  for (let round = 0; round <= radius; round++) {
    if (round > 0) labels = widenLabels(molecule, bonds, labels);
    if (round > 0 && reached) reached = withNeighbors(molecule, reached);
    for (let atom = 0; atom < labels.length; atom++) {
      const place = labels[atom] % size;
      if (!reached?.has(atom)) counts.set(place, (counts.get(place) ?? 0) + 1);
    }
  }
  const indices = Int32Array.from(counts.keys()).sort();
  return { indices, counts: Float32Array.from(indices, (index) => counts.get(index) ?? 0) };
}
