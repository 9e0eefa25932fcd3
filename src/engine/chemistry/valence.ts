import type { Atom } from "./connection-table.js";

/** The elements that take hydrogens, by how many outer electrons they have. */
const GROUPS = { 3: [5], 4: [6, 14, 32], 5: [7, 15, 33], 6: [8, 16, 34, 52], 7: [9, 17, 35, 53] };
const OUTER_ELECTRONS = new Map(
  Object.entries(GROUPS).flatMap(([electrons, elements]) => elements.map((element) => [element, Number(electrons)])),
);
const NEON = 10;

/** Less its charge. Metals and noble gases have no answer. */
export function outerElectrons({ element, charge }: Pick<Atom, "element" | "charge">): number | undefined {
  const electrons = OUTER_ELECTRONS.get(element);
  return electrons && electrons - charge;
}

/** From the third row on, each lone pair can become two more bonds. */
export const canExpand = (atom: Atom): boolean => atom.element > NEON && (outerElectrons(atom) ?? 0) > 4;

/** How many bonds the atom lacks to its next usual valence. It is negative when it has too many. */
export function spareValence(atom: Atom, bondOrders: number): number {
  const electrons = outerElectrons(atom);
  if (electrons === undefined) return 0;
  const used = bondOrders + atom.hydrogens + atom.radicals;
  let valence = Math.max(0, Math.min(electrons, 8 - electrons));
  while (valence < used && valence < electrons && canExpand(atom)) valence += 2;
  return valence - used;
}
