// Keys that say which molecules belong together. They are hashes of the graph, and read no stereo.
import { hash } from "../random.js";
import { allBonds, widenLabels } from "./neighborhoods.js";
import { type AtomFeature, atomCode, atomCount, bondCode, type StandardMolecule } from "./standard-molecule.js";

const DOUBLE = 1;
/** After this many rounds, a label has taken in all of any but a very long molecule. */
const MOST_ROUNDS = 24;

function keyOf(molecule: StandardMolecule, atoms: number[], bonds: number[], features: AtomFeature[]): string {
  let labels: Uint32Array = new Uint32Array(atomCount(molecule)).map((_, atom) =>
    features.reduce((label, feature) => hash(label, atomCode(molecule, atom, feature)), 1),
  );
  for (let round = 0; round < Math.min(atoms.length, MOST_ROUNDS); round++)
    labels = widenLabels(molecule, bonds, labels);
  const sum = (salt: number): string => atoms.reduce((total, atom) => total + hash(labels[atom], salt), 0).toString(36);
  return `${sum(0)}-${sum(1)}`;
}

/** Equal for duplicates, conformers, salts and stereoisomers of a compound. */
export const constitutionKey = (molecule: StandardMolecule): string =>
  keyOf(molecule, [...molecule.givenAtoms.keys()], allBonds(molecule), ["element", "ringSize", "charge", "hydrogens"]);

/** The atoms of the Bemis-Murcko scaffold: rings, the chains between them, and what is doubly bonded to either. */
export function scaffoldAtoms(molecule: StandardMolecule): number[] {
  const { bonds } = molecule;
  const neighbors = Array.from(molecule.givenAtoms, (): number[] => []);
  for (let at = 0; at < bonds.length; at += 3) {
    neighbors[bonds[at]].push(bonds[at + 1]);
    neighbors[bonds[at + 1]].push(bonds[at]);
  }
  const degrees = neighbors.map(({ length }) => length);
  const pruned = [...degrees.keys()].filter((atom) => degrees[atom] < 2);
  for (const atom of pruned) for (const next of neighbors[atom]) if (--degrees[next] === 1) pruned.push(next);
  const sideChains = new Set(pruned);
  const attached = allBonds(molecule)
    .filter((bond) => bondCode(molecule, bond, "order") === DOUBLE)
    .map((bond) => [bonds[3 * bond], bonds[3 * bond + 1]])
    .filter((ends) => ends.some((atom) => !sideChains.has(atom)));
  for (const atom of attached.flat()) sideChains.delete(atom);
  return [...degrees.keys()].filter((atom) => !sideChains.has(atom));
}

/** Equal for equal scaffolds. A molecule without a ring is its own, or all such would be one group. */
export function scaffoldKey(molecule: StandardMolecule): string {
  const atoms = scaffoldAtoms(molecule);
  if (atoms.length === 0) return constitutionKey(molecule);
  const kept = new Set(atoms);
  const { bonds } = molecule;
  const within = allBonds(molecule).filter((bond) => kept.has(bonds[3 * bond]) && kept.has(bonds[3 * bond + 1]));
  return keyOf(molecule, atoms, within, ["element", "ringSize"]);
}
