// Distance geometry from random coordinates (Spellmeyer et al., 1997). Restraints are met in four dimensions, the fourth
// is squeezed out, and torsions refine the result. The work is bounded by counts of steps, so no clock changes an answer.

import { keyOf, uniform } from "../../random.js";
import { minimize } from "./minimize.js";
import { type Restraints, restraintsOf } from "./restraints.js";
import { AXES, armLength, dihedralCosine, strain, type Terms, tripleProduct } from "./strain.js";
import type { StereoGraph } from "./topology.js";

const ATTEMPTS = 10;
/** Unless one is relaxed, the least strained of this many sound attempts is kept. */
const COMPARED = 4;
/** A relaxed structure has less strain than this for each atom. */
const RELAXED = 0.006;
/** A sound structure's bonds are within this share of their lengths. */
const BOND_TOLERANCE = 0.15;
/** And no two of its atoms are nearer than this share of the distance at which they repel each other. */
const LEAST_CONTACT = 0.55;

function relax(restraints: Restraints, atoms: number, key: number): { point: Float64Array; strain: number } {
  const { bonds, angles, rotamers, contacts, stereocenters, planes, torsions } = restraints;
  const width = 4 * Math.cbrt(atoms);
  const point = Float64Array.from({ length: AXES * atoms }, (_, i) => width * (uniform(key, i) - 0.5));
  const run = (terms: Terms, iterations: number): number =>
    minimize((at, gradient) => strain(terms, at, gradient), point, iterations);
  const rough = { distances: [...bonds, ...angles, ...rotamers], volumes: stereocenters, torsions: [] };
  run({ ...rough, contacts: [], flatten: 0.002 }, 100);
  run({ ...rough, contacts, flatten: 0.02 }, 50);
  run({ ...rough, contacts, flatten: 0.5 }, 50);
  for (let i = AXES - 1; i < point.length; i += AXES) point[i] = 0;
  const fine = { distances: [...bonds, ...angles], volumes: [...stereocenters, ...planes], torsions };
  return { point, strain: run({ ...fine, contacts, flatten: 0 }, 150) };
}

function isSound({ sides }: StereoGraph, { bonds, contacts, stereocenters }: Restraints, point: Float64Array): boolean {
  return (
    bonds.every(({ a, b, length }) => Math.abs(armLength(point, a, b) / length - 1) < BOND_TOLERANCE) &&
    contacts.every(({ a, b, length }) => armLength(point, a, b) > LEAST_CONTACT * length) &&
    stereocenters.every((volume) => tripleProduct(point, volume) > volume.least / 2) &&
    sides.every((side) => (side.cis ? 1 : -1) * dihedralCosine(point, side) > 0.5)
  );
}

/** [atoms, 3] in ångström, or nothing if no attempt gave a sound structure. The same graph always gives the same. */
export function embed(graph: StereoGraph): Float32Array | undefined {
  const atoms = graph.elements.length;
  const restraints = restraintsOf(graph);
  const sound: ReturnType<typeof relax>[] = [];
  for (let attempt = 0; attempt < ATTEMPTS && sound.length < COMPARED; attempt++) {
    const found = relax(restraints, atoms, keyOf(0, "conformer", attempt));
    if (!isSound(graph, restraints, found.point)) continue;
    sound.push(found);
    if (found.strain < RELAXED * atoms) break;
  }
  const [best] = sound.sort((first, second) => first.strain - second.strain);
  return best && Float32Array.from(best.point.filter((_, i) => i % AXES < 3));
}
