// Whether a structure has left its hydrogens out, and the same structure without them.

import { AROMATIC, type Molecule } from "./molecule.js";

const HYDROGEN = 1;
const CARBON = 6;
/** Of C, N, O and S. Other elements have too many valences to tell. */
const VALENCES: Record<number, number> = { 6: 4, 7: 3, 8: 2, 16: 2 };
/** The cosine of 135°. */
const BENT = -Math.SQRT1_2;

export const hasHydrogens = ({ elements }: Molecule): boolean => elements.includes(HYDROGEN);

/** Bonds that are inferred from a skeleton's short distances fill its valences, but a carbon with two is then straight. */
function hasBentCarbon({ elements, positions, bonds, charges, radicals }: Molecule): boolean {
  const arms = Array.from(elements, (): number[][] => []);
  for (let at = 0; at < bonds.length; at += 3) {
    const arm = [0, 1, 2].map((k) => positions[3 * bonds[at + 1] + k] - positions[3 * bonds[at] + k]);
    const unit = arm.map((value) => value / Math.hypot(...arm));
    arms[bonds[at]].push(unit);
    arms[bonds[at + 1]].push(unit.map((value) => -value));
  }
  return arms.some(([first, second, third], atom) => {
    if (elements[atom] !== CARBON || !second || third || charges?.[atom] || radicals?.[atom]) return false;
    return first.reduce((cosine, value, k) => cosine + value * second[k], 0) > BENT;
  });
}

/** A structure with any hydrogen, or of one atom, is taken as it is. */
export const lacksHydrogens = (molecule: Molecule): boolean =>
  molecule.elements.length > 1 && !hasHydrogens(molecule) && hasFreeValence(molecule);

/** The atoms of CO₂ and C₆F₆ have none. */
export function hasFreeValence(molecule: Molecule): boolean {
  const { elements, bonds, charges, radicals } = molecule;
  const free = Array.from(elements, (element, atom) => {
    const charge = charges?.[atom] ?? 0;
    return (
      (VALENCES[element] ?? Number.NaN) + (element === CARBON ? -Math.abs(charge) : charge) - (radicals?.[atom] ?? 0)
    );
  });
  for (let at = 0; at < bonds.length; at += 3) {
    const order = bonds[at + 2] === AROMATIC ? 1.5 : bonds[at + 2];
    free[bonds[at]] -= order;
    free[bonds[at + 1]] -= order;
  }
  // Without its charges, a nitro group or CO has an atom with a bond too many beside one with a bond too few.
  for (let at = 0; at < bonds.length; at += 3) {
    const [a, b, order] = bonds.subarray(at, at + 3);
    const [over, under] = free[a] < free[b] ? [a, b] : [b, a];
    if (order === AROMATIC || !(free[over] <= -1 && free[under] >= 1) || elements[over] > 8) continue;
    if (elements[under] === CARBON && order === 1) continue;
    free[over]++;
    free[under]--;
  }
  return free.some((valences) => valences >= 1) || hasBentCarbon(molecule);
}

/** A molecule of hydrogens alone keeps them. */
export function withoutHydrogens(molecule: Molecule): Molecule {
  const { elements, positions, bonds, charges } = molecule;
  const kept = [...elements.keys()].filter((atom) => elements[atom] !== HYDROGEN);
  if (kept.length === 0 || kept.length === elements.length) return molecule;
  const places = new Int32Array(elements.length).fill(-1);
  for (const [place, atom] of kept.entries()) places[atom] = place;
  const keptBonds: number[] = [];
  for (let at = 0; at < bonds.length; at += 3) {
    const a = places[bonds[at]];
    const b = places[bonds[at + 1]];
    if (a >= 0 && b >= 0) keptBonds.push(a, b, bonds[at + 2]);
  }
  return {
    elements: Uint8Array.from(kept, (atom) => elements[atom]),
    positions: Float32Array.from(kept.flatMap((atom) => [...positions.subarray(3 * atom, 3 * atom + 3)])),
    bonds: Int32Array.from(keptBonds),
    ...(charges && { charges: Int32Array.from(kept, (atom) => charges[atom]) }),
  };
}
