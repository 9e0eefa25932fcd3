// How alike two molecules are, as a kernel: by their Morgan fingerprints, by their descriptors, and by both.

import { Spread } from "../graph/columns/spread.js";
import { morganCounts } from "./fingerprint.js";
import { DESCRIPTORS, type StandardMolecule } from "./standard-molecule.js";

const FINGERPRINT = { radius: 2, size: 1 << 14 };
const WIDTH = DESCRIPTORS.length;

/** For a molecule, its similarity to each of `known`, from 0 to 1. */
export function similarityTo(known: StandardMolecule[]): (molecule: StandardMolecule) => Float32Array {
  /** By a fingerprint's place: each known molecule that has it, followed by its count. */
  const holders = Array.from({ length: FINGERPRINT.size }, (): number[] => []);
  const totals = new Float32Array(known.length);
  const spreads = DESCRIPTORS.map(() => new Spread());
  for (const [i, molecule] of known.entries()) {
    const { indices, counts } = morganCounts(molecule, FINGERPRINT);
    for (const [k, index] of indices.entries()) {
      holders[index].push(i, counts[k]);
      totals[i] += counts[k];
    }
    for (const [d, value] of molecule.descriptors.entries()) spreads[d].add(value);
  }
  // Two molecules then lie at a mean squared distance of about 1.
  const scales = spreads.map(({ squares, count }) => (squares > 0 ? Math.sqrt(count / squares / (2 * WIDTH)) : 0));
  const placeOf = ({ descriptors }: StandardMolecule): Float32Array => descriptors.map((value, d) => value * scales[d]);
  const places = new Float32Array(known.length * WIDTH);
  for (const [i, molecule] of known.entries()) places.set(placeOf(molecule), i * WIDTH);

  return (molecule) => {
    const { indices, counts } = morganCounts(molecule, FINGERPRINT);
    const row = new Float32Array(known.length);
    let total = 0;
    for (const [k, index] of indices.entries()) {
      const list = holders[index];
      const count = counts[k];
      for (let at = 0; at < list.length; at += 2) row[list[at]] += Math.min(count, list[at + 1]);
      total += count;
    }
    const place = placeOf(molecule);
    for (let i = 0; i < row.length; i++) {
      const tanimoto = row[i] / (total + totals[i] - row[i] || 1);
      let distance = 0;
      for (let d = 0; d < WIDTH; d++) {
        const gap = place[d] - places[i * WIDTH + d];
        distance += gap * gap;
      }
      const nearness = 1 / (1 + distance);
      row[i] = (tanimoto + nearness + tanimoto * nearness) / 3;
    }
    return row;
  };
}
