// Random chains of C, N and O with their hydrogens. Bonds are stretched at random, so the target needs coordinates.

import { covalentRadius } from "../../engine/graph/elements.js";
import type { Molecule } from "../../engine/graph/molecule.js";
import { below, keyOf, uniform } from "../../engine/random.js";
import type { ImportContext, ImportedGraph } from "../context.js";
import { importMolecules } from "../formats/molecules.js";
import type { Entry } from "../molecules/record.js";

const SEED = 1;
const MOLECULES = 1000;
const FILE = "demo-molecules";
const HEAVY = [6, 6, 6, 7, 8];
const VALENCES: Record<number, number> = { 6: 4, 7: 3, 8: 2 };
/** A tetrahedron's corners. Each next atom of a chain uses their opposites, as in diamond. */
const CORNERS = [
  [1, 1, 1],
  [1, -1, -1],
  [-1, 1, -1],
  [-1, -1, 1],
];
const STRETCH = 0.15;

function chain(index: number): Molecule {
  const key = keyOf(SEED, "molecule", index);
  let draws = 0;
  const pick = (count: number): number => below(key, draws++, count);
  const elements = [6];
  const positions = [0, 0, 0];
  const bonds = [] as number[];
  const attach = (to: number, element: number, corner: number, side: number): number => {
    const stretch = 1 + STRETCH * (2 * uniform(key, draws++) - 1);
    const step = (side * stretch * (covalentRadius(elements[to]) + covalentRadius(element))) / Math.sqrt(3);
    positions.push(...CORNERS[corner].map((sign, k) => positions[3 * to + k] + sign * step));
    bonds.push(to, elements.length, 1);
    return elements.push(element) - 1;
  };
  const length = 2 + pick(3);
  for (let link = 0, atom = 0, back = -1; link < length; link++) {
    const side = link % 2 === 0 ? 1 : -1;
    const free = [0, 1, 2, 3].filter((corner) => corner !== back);
    const take = (): number => free.splice(pick(free.length), 1)[0];
    const isLast = link === length - 1;
    const hydrogens = VALENCES[elements[atom]] - Number(link > 0) - Number(!isLast);
    for (let i = 0; i < hydrogens; i++) attach(atom, 1, take(), side);
    if (isLast) break;
    back = take();
    atom = attach(atom, HEAVY[pick(HEAVY.length)], back, side);
  }
  return {
    elements: Uint8Array.from(elements),
    positions: Float32Array.from(positions),
    bonds: Int32Array.from(bonds),
  };
}

function longestBond({ positions: p, bonds }: Molecule): number {
  let longest = 0;
  for (let at = 0; at < bonds.length; at += 3) {
    longest = Math.max(longest, Math.hypot(...[0, 1, 2].map((k) => p[3 * bonds[at] + k] - p[3 * bonds[at + 1] + k])));
  }
  return longest;
}

export function importDemoMolecules(context: ImportContext): Promise<ImportedGraph> {
  const entries = Array.from({ length: MOLECULES }, (_, index): Entry => {
    const molecule = chain(index);
    const values = { longest_bond: longestBond(molecule).toFixed(4), split: ["test", "val"][index % 10] ?? "train" };
    return { id: `mol-${index}`, file: FILE, molecule, values };
  });
  const options = { ...context.options, properties: { label: "longest_bond", ...context.options.properties } };
  return importMolecules({ ...context, options }, [{ file: { name: FILE, path: "" }, entries }]);
}
